#include "panel/counts.h"

static const Column columns[] = {
    {"name", "PROBE", COLUMN_TEXT, COLUMN_IDENTITY, "the probe", 0},
    {"hits", "HITS", COLUMN_COUNT, COLUMN_MAIN, "times that it fired while this one ran", 0},
    {"rate", "RATE/S", COLUMN_RATE, 0, "hits a second", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    return series.b == EVENT_PROBE ? counts_add(filling, series, total) : NULL;
}

const Panel kprobes_panel = {
    .name = "kprobes",
    .title = "Kprobes",
    .help = "hits of kprobes, by process",
    .flags = PANEL_PER_TASK | PANEL_OPTIONAL,
    COLUMNS(columns),
    .needs = HAS_PROBES,
    .record_with = "lttng enable-event -k --probe SYMBOL NAME",
    .facts = FACTS(FACT_EVENT),
    .sparkline = FACTS(FACT_EVENT),
    .add = add,
    .finish_row = counts_finish_row,
};
