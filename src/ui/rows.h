/* A table's rows as the items of a view: their order, their columns, and whom they are about. */
#pragma once

#include "ui/view.h"

/* Adds a section: sorts the table as the user chose, and adds the rows that pass the filter. */
void rows_list(Ui *ui, View *view, Table *table, const char *name);

bool row_matches(const Table *table, const Row *row, const Match *match);

/* For a ViewType. */
bool rows_match(const Item *item, const Match *match);
Task rows_task(const Ui *ui, const View *view, const Item *item);

/* By its column's key. NULL and UNKNOWN when the table has no such column. */
const char *row_text(const Table *table, const Row *row, const char *key);
int64_t row_number(const Table *table, const Row *row, const char *key);

/* What tells the row from the others, as safe text that the caller frees. */
char *row_label(const Ui *ui, const Item *item);

bool column_is_shown(const Ui *ui, const Section *section, const Column *column);

/* The section under the cursor, else the first; NULL when the view has none. */
Section *view_section(View *view);

/* Sorts by a column, in its natural direction, or the other way if it already sorts by it. */
void rows_sort_by(Ui *ui, View *view, const Section *section, int column);

/* Writes the settings, and says so if it cannot. */
void rows_keep_settings(Ui *ui);
