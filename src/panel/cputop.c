#include "panel/filling.h"

enum { PERCENT, TIME, WAIT, SWITCHES };

static const Column columns[] = {
    {"cpu_percent", "CPU%", COLUMN_PERCENT, COLUMN_MAIN, "its share of the range; 100% is one CPU",
     0},
    {"cpu_ns", "TIME", COLUMN_DURATION, COLUMN_MAIN, "time on a CPU, interrupts included", 0},
    {"wait_ns", "WAIT", COLUMN_DURATION, 0, "time runnable, but not on a CPU", 0},
    {"switches", "SWITCHES", COLUMN_COUNT, 0, "times put on a CPU", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_is_idle(filling, series.thread)
                   ? NULL
                   : filling_row(filling, series.thread, 0, 0, 0);
    if (row && series.kind == FACT_SWITCH)
        CELL(filling, row, SWITCHES).number += total->count;
    else if (row)
        CELL(filling, row, TIME).number += total->sum;
    return row;
}

/* Waiting alone earns no row here: the sched panel has those. */
static void finish(Filling *filling)
{
    g_autoptr(GArray) totals =
        history_totals(filling->history, filling->range, FACTS(FACT_RUNNABLE));
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Row *row =
            filling_existing_row(filling, catalog_series(filling->catalog, total->series).thread);
        if (row)
            CELL(filling, row, WAIT).number += total->sum;
    }
}

static void finish_row(Filling *filling, Row *row)
{
    CELL(filling, row, PERCENT).number =
        percent_of(CELL(filling, row, TIME).number, filling->duration);
    if (!(filling_features(filling, row) & HAS_WAKEUPS))
        CELL(filling, row, WAIT).number = UNKNOWN;
}

const Panel cputop_panel = {
    .name = "cputop",
    .title = "CPU",
    .help = "who used the CPUs",
    .flags = PANEL_PER_TASK,
    COLUMNS(columns),
    .needs = HAS_SWITCHES,
    .record_with = "lttng enable-event -k sched_switch",
    .facts = FACTS(FACT_RUN) | FACTS(FACT_SWITCH),
    .sparkline = FACTS(FACT_RUN),
    .add = add,
    .finish = finish,
    .finish_row = finish_row,
};
