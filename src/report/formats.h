/* A file for each Format. */
#pragma once

#include "report/export.h"

void export_text(FILE *out, const Page *page);
void export_csv(FILE *out, const Page *page);
void export_folded(FILE *out, const Page *page);
void export_json(FILE *out, const Page *page);

static inline guint page_rows(const Page *page, const Table *table)
{
    return page->limit ? MIN(page->limit, table->rows->len) : table->rows->len;
}

/* Sorted rows lie all over memory, so this also asks for one that will soon be needed. */
static inline const Row *row_in_turn(const Table *table, guint index)
{
    const char *later = table->rows->pdata[MIN(index + 8, table->rows->len - 1)];
    for (size_t at = 0; at < table->columns->len * sizeof(Cell); at += 64)
        __builtin_prefetch(later + sizeof(Row) + at);
    return table_row(table, index);
}

/* A known number, in full: as JSON and CSV have it. Times are in RFC 3339, without quotes. */
void export_number(GString *out, const Column *column, int64_t number);

/* Quoted, in ASCII, with U+FFFD for what is not UTF-8; null for NULL. */
void json_append_string(GString *out, const char *text);

/* Writes the text and empties it. */
void export_flush(FILE *out, GString *text);
