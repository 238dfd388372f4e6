#include "panel/filling.h"

enum { WAIT, WAITS, PREEMPTIONS = 5, MIGRATIONS };

static const Column columns[] = {
    {"wait_ns", "WAIT", COLUMN_DURATION, COLUMN_MAIN, "time runnable, but not on a CPU", 0},
    {"waits", "WAITS", COLUMN_COUNT, COLUMN_EXTRA, "the waits that ended in the range", 0},
    LATENCY_COLUMNS("_wait_ns", "wait"),
    {"preemptions", "PREEMPT", COLUMN_COUNT, 0, "times taken off a CPU while runnable", 0},
    {"migrations", "MIGR", COLUMN_COUNT, 0, "moves to another CPU", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_row(filling, series.thread, 0, 0, 0);
    int column = series.kind == FACT_RUNNABLE     ? WAIT
                 : series.kind == FACT_WAIT       ? WAITS
                 : series.kind == FACT_PREEMPTION ? PREEMPTIONS
                                                  : MIGRATIONS;
    if (row)
        CELL(filling, row, column).number += column == WAIT ? total->sum : total->count;
    return row;
}

/* Without wakeups, only the waits that follow a preemption are seen. */
static void finish_row(Filling *filling, Row *row)
{
    if (filling_features(filling, row) & HAS_WAKEUPS)
        return;
    for (int column = WAIT; column < PREEMPTIONS; column++)
        CELL(filling, row, column).number = UNKNOWN;
}

const Panel sched_panel = {
    .name = "sched",
    .title = "Sched",
    .help = "who waited for a CPU",
    .flags = PANEL_PER_TASK,
    COLUMNS(columns),
    .needs = HAS_SWITCHES,
    .record_with = "lttng enable-event -k 'sched_switch,sched_wak*,sched_migrate_task'",
    .facts =
        FACTS(FACT_RUNNABLE) | FACTS(FACT_WAIT) | FACTS(FACT_PREEMPTION) | FACTS(FACT_MIGRATION),
    .sparkline = FACTS(FACT_RUNNABLE),
    .latencies = FACTS(FACT_WAIT),
    .add = add,
    .finish_row = finish_row,
};
