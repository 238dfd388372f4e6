/* What a panel's functions work with. */
#pragma once

#include "panel/panel.h"

struct Filling {
    const Panel *panel;
    Table *table;
    Analysis *analysis;
    const Catalog *catalog;
    History *history;
    Range range;
    int64_t duration;  /* the base of percentages and rates */
    Grouping grouping; /* GROUP_DEFAULT when rows are not per task */
    Selection *selection;
    void *data; /* the panel's own; freed with g_free() */

    guint own;                /* the place of the panel's first column */
    KeySet keys;              /* of the rows */
    uint32_t *rows_by_series; /* their places, plus one */
    uint32_t last_row;
};

/*
 * The row for a thread and a key of the panel's choice; NULL when the query leaves the thread out.
 * A new row's figures are 0. Only a panel with PANEL_NO_TASKS uses the second form.
 */
Row *filling_row(Filling *filling, uint32_t thread, uint32_t a, uint32_t b, uint32_t c);
Row *filling_host_row(Filling *filling, uint32_t host, uint32_t a, uint32_t b, uint32_t c);

/* The thread's row with a key of zeros, if it has one already. */
Row *filling_existing_row(Filling *filling, uint32_t thread);

/* A cell, by its place among the panel's own columns. */
#define CELL(filling, row, column) ((row)->cells[(filling)->own + (column)])

#define COLUMNS(array) .columns = (array), .column_count = G_N_ELEMENTS(array)

/* For prepare(): adds a column after the others. */
void filling_add_column(Filling *filling, Column column);

/* A copy that lasts as long as the table. */
const char *filling_keep(Filling *filling, const char *text);

#define filling_text(filling, name) catalog_text((filling)->catalog, name)

bool filling_is_idle(const Filling *filling, uint32_t thread);
Features filling_features(const Filling *filling, const Row *row);

/* `amount * scale / whole`, rounded; UNKNOWN if the amount is, or the whole is 0. */
int64_t scaled_ratio(int64_t amount, int64_t scale, int64_t whole);

#define percent_of(amount, whole) scaled_ratio(amount, 100 * 1000, whole)
#define byte_rate(filling, bytes) scaled_ratio(bytes, SECOND, (filling)->duration)
#define count_rate(filling, count) scaled_ratio(count, 1000 * SECOND, (filling)->duration)

/* Makes [end - length, end) the row's worst case if it is the longest yet. */
void row_note_case(Row *row, Time end, int64_t length);

/* The three columns that every panel with latencies has. */
#define LATENCY_COLUMNS(suffix, what)                                                              \
    {"median" suffix,                                                                              \
     "MEDIAN",                                                                                     \
     COLUMN_DURATION,                                                                              \
     COLUMN_MEDIAN,                                                                                \
     "the median " what ", within 3.2%",                                                           \
     0},                                                                                           \
        {"p99" suffix,                                                                             \
         "P99",                                                                                    \
         COLUMN_DURATION,                                                                          \
         COLUMN_P99,                                                                               \
         "the 99th percentile " what ", within 3.2%",                                              \
         0},                                                                                       \
    {                                                                                              \
        "max" suffix, "MAX", COLUMN_DURATION, COLUMN_MAX, "the longest " what, 0                   \
    }

/* For the files of this folder that fill tables. */
void filling_begin(Filling *filling, const Panel *panel, Analysis *analysis, const Query *query);
void filling_add_totals(Filling *filling);
Row *filling_row_of_series(const Filling *filling, uint32_t series);
Table *filling_end(Filling *filling);

/* subjects.c */
void subject_add_columns(Filling *filling);
void subject_describe(Filling *filling, Row *row, uint32_t thread);
void subject_finish(Filling *filling);
