#include "panel/counts.h"

static const Column columns[] = {
    {"name", "EVENT", COLUMN_TEXT, COLUMN_IDENTITY, "as the trace calls it", 0},
    {"count", "COUNT", COLUMN_COUNT, COLUMN_MAIN, "how many", 0},
    {"rate", "RATE/S", COLUMN_RATE, 0, "how many a second", 0},
};

const Panel events_panel = {
    .name = "events",
    .title = "Counts",
    .help = "events, counted by type",
    COLUMNS(columns),
    .facts = FACTS(FACT_EVENT),
    .sparkline = FACTS(FACT_EVENT),
    .add = counts_add,
    .finish_row = counts_finish_row,
};
