#include "base/levels.h"
#include "panel/counts.h"

enum { NAME, PROVIDER = 3, LEVEL, LEVEL_NUMBER };

static const Column columns[] = {
    {"name", "TRACEPOINT", COLUMN_PATH, COLUMN_IDENTITY, "its provider and name", 0},
    {"count", "COUNT", COLUMN_COUNT, COLUMN_MAIN, "times that it fired", 0},
    {"rate", "RATE/S", COLUMN_RATE, 0, "how many a second", 0},
    {"provider", "PROVIDER", COLUMN_TEXT, COLUMN_EXTRA, "its provider alone", 0},
    {"level", "LEVEL", COLUMN_TEXT, 0, "its log level", 0},
    {"log_level", "SEVERITY", COLUMN_ID, COLUMN_EXTRA, "the same, from 0, emerg, to 14, debug", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = series.b == EVENT_USER ? counts_add(filling, series, total) : NULL;
    if (row && level_name((int)series.c)) {
        CELL(filling, row, LEVEL).text = level_name((int)series.c);
        CELL(filling, row, LEVEL_NUMBER).number = series.c;
    }
    return row;
}

static void finish_row(Filling *filling, Row *row)
{
    const char *name = CELL(filling, row, NAME).text, *colon = name ? strchr(name, ':') : NULL;
    if (colon)
        CELL(filling, row, PROVIDER).text =
            g_string_chunk_insert_len(filling->table->strings, name, colon - name);
    counts_finish_row(filling, row);
}

const Panel tracepoints_panel = {
    .name = "tracepoints",
    .title = "Tracepoints",
    .help = "applications' tracepoints, by process",
    .flags = PANEL_PER_TASK | PANEL_OPTIONAL,
    COLUMNS(columns),
    .needs = HAS_TRACEPOINTS,
    .record_with = "lttngtop --ust -- PROGRAM",
    .facts = FACTS(FACT_EVENT),
    .sparkline = FACTS(FACT_EVENT),
    .add = add,
    .finish_row = finish_row,
};
