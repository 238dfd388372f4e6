/*
 * A filled panel: columns and rows of figures, ready to sort, draw or export.
 * A finished table needs nothing more of its analysis, except that it stays open,
 * so it can be handed to another thread.
 */
#pragma once

#include "panel/query.h"

typedef enum {
    COLUMN_TEXT,
    COLUMN_PATH,  /* text whose end matters most */
    COLUMN_TALLY, /* text such as "ENOENT=7 EBADF=2", an object in JSON */
    COLUMN_ID,
    COLUMN_MOMENT, /* a Time */
    COLUMN_COUNT,
    COLUMN_DURATION,
    COLUMN_BYTES,
    COLUMN_BYTE_RATE, /* a second */
    COLUMN_RATE,      /* thousandths a second */
    COLUMN_PERCENT,   /* thousandths of a percent */
} ColumnType;

typedef enum {
    COLUMN_EXTRA = 1 << 0,    /* in CSV and JSON; in text and on screen only when chosen */
    COLUMN_IDENTITY = 1 << 1, /* says what the row is about; rows that agree in these compare */
    COLUMN_INNER_ID = 1 << 2, /* vpid and vtid, which stand in for pid and tid on request */
    COLUMN_OUTER_ID = 1 << 3,
    COLUMN_CHANGE = 1 << 4, /* a difference from the baseline, shown with its sign */
    COLUMN_MAIN = 1 << 5,   /* gets such a difference */
    COLUMN_SPARSE = 1 << 6, /* JSON leaves it out where it is unknown */
    COLUMN_MEDIAN = 1 << 7, /* these three are worked out from the panel's latencies */
    COLUMN_P99 = 1 << 8,
    COLUMN_MAX = 1 << 9,
} ColumnFlag;

typedef struct {
    const char *key;   /* in JSON, CSV and --sort */
    const char *title; /* on screen */
    ColumnType type;
    unsigned flags;
    const char *help;
    const char *object; /* JSON nests it in an object of this name; usually NULL */
} Column;

/* Text is raw from the trace, or NULL when unknown. A number is UNKNOWN when unknown. */
typedef union {
    int64_t number;
    const char *text;
} Cell;

typedef struct {
    Subject subject;  /* its host is set even when it is about nobody */
    uint32_t a, b, c; /* the panel's own key. With the subject, it is the same in every range */
    Subject process;  /* the process of a thread's row, or a process's own */
    Subject parent;   /* the parent of that process */
    Subject link;     /* whom the row points at: a waker, the holder of a CPU or a lock */
    Range worst;      /* its longest latency or wait; empty when it has none */
    Histogram histogram;
    double *bins;   /* the sparkline: Query.bins values, or NULL */
    unsigned depth; /* in a tree */
    Cell cells[];   /* by column */
} Row;

typedef struct Panel Panel;

typedef struct {
    const Panel *panel;
    Query query;
    GArray *columns;     /* of Column, in the order to show them */
    GPtrArray *rows;     /* of Row */
    const char *missing; /* when the trace lacks its events: lines that say how to record them */
    int sort_column;
    bool descending;
    GStringChunk *strings;
} Table;

Table *table_new(const Panel *panel, const Query *query);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

#define table_column(table, index) (&g_array_index((table)->columns, Column, index))
#define table_row(table, index) ((Row *)g_ptr_array_index((table)->rows, index))

static inline bool column_is_text(const Column *column)
{
    return column->type <= COLUMN_TALLY;
}

/* Figures sort downward at first; text, ids and times upward. */
static inline bool column_is_figure(const Column *column)
{
    return column->type >= COLUMN_COUNT;
}

/* A row of unknown cells, which is not in the table yet. */
Row *table_new_row(const Table *table);

/* By key or title, in any case; -1 when there is none. */
int table_find_column(const Table *table, const char *name);

/* Unknown cells go last. */
void table_sort(Table *table, int column, bool descending);

/* Puts children below their parents, keeps siblings in their present order, and sets depths. */
void table_sort_tree(Table *table);

/*
 * Adds a COLUMN_CHANGE after each COLUMN_MAIN, and rows for what only the baseline has.
 * Rows match by subject; with `other_trace`, where ids mean nothing, by their names.
 */
void table_compare(Table *table, const Table *baseline, bool other_trace);

/* Appends a cell as people read it, safe for a terminal. */
void cell_append(GString *out, const Column *column, Cell cell);
