/* The panels. Each is a table of columns and a function that adds a series' total to a row. */
#pragma once

#include "panel/table.h"

typedef struct Filling Filling; /* a table being filled: see panel/filling.h */

typedef enum {
    PANEL_PER_TASK = 1 << 0,    /* rows are per process, unless the query groups otherwise */
    PANEL_NO_TASKS = 1 << 1,    /* rows are never per process */
    PANEL_ON_DEMAND = 1 << 2,   /* not a tab, nor part of "all": it details something else */
    PANEL_OPTIONAL = 1 << 3,    /* a tab, and part of "all", only when the trace feeds it */
    PANEL_NEEDS_TASKS = 1 << 4, /* makes sense only for chosen threads */
} PanelFlag;

struct Panel {
    const char *name;  /* for --report */
    const char *title; /* for its tab */
    const char *help;
    unsigned flags;
    const Column *columns; /* after those that say whose row it is */
    unsigned column_count;
    const char *sort; /* a column's key; NULL for the first figure */

    Features needs;
    Features or_else;        /* any of these will do instead */
    const char *record_with; /* the command that would record them */

    FactKinds facts;     /* each total of these goes to add() */
    FactKinds sparkline; /* those of them that a row's sparkline shows */
    FactKinds latencies; /* those that make up its histogram, percentiles and worst cases */
    FactKinds waits;     /* spans that are among its worst cases too */

    void (*prepare)(Filling *filling); /* may add columns; optional */
    Row *(*add)(Filling *filling, Series series, const Total *total); /* NULL to skip the series */
    void (*finish)(Filling *filling);                                 /* optional */
    void (*finish_row)(Filling *filling, Row *row);                   /* optional */
};

/* In the order of the tabs, then NULL. */
extern const Panel *const panels[];

const Panel *panel_named(const char *name);

/* Whether the trace has the events that the panel needs. */
bool panel_is_fed(const Panel *panel, const Catalog *catalog);

/* The panel's table, in its default order. */
Table *panel_fill(const Panel *panel, Analysis *analysis, const Query *query);

/*
 * The `limit` longest latencies behind one row of a panel, or behind all rows when `row` is NULL.
 * Of `row`, only the subject and key are read. Each result is about a thread, and has `worst` set.
 */
Table *panel_worst(const Panel *panel, Analysis *analysis, const Query *query, const Row *row,
                   unsigned limit);
