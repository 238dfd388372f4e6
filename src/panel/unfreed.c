/* The blocks behind the malloc panel's "unfreed", by size and by who asked for them. */
#include "panel/frames.h"

enum { FUNCTION, SIZE, BLOCKS, BYTES, FIRST };

static const Column columns[] = {
    {"function", "FUNCTION", COLUMN_TEXT, COLUMN_IDENTITY,
     "the instrumented function that they were allocated in", 0},
    {"size", "SIZE", COLUMN_BYTES, COLUMN_IDENTITY, "of each block", 0},
    {"blocks", "BLOCKS", COLUMN_COUNT, COLUMN_MAIN, "allocated in the range and never freed", 0},
    {"bytes", "BYTES", COLUMN_BYTES, COLUMN_MAIN, "in all of them", 0},
    {"first", "FIRST", COLUMN_MOMENT, 0, "when the first was allocated", 0},
};

static void prepare(Filling *filling)
{
    filling->data = frames_by_name(filling->analysis);
}

static void add_block(const Fact *fact, void *data)
{
    Filling *filling = data;
    Series series = catalog_series(filling->catalog, fact->series);
    uint32_t function = ((const uint32_t *)filling->data)[series.a];
    Row *row =
        filling_row(filling, series.thread, function, (uint32_t)fact->value, fact->value >> 32);
    if (!row)
        return;
    if (CELL(filling, row, BLOCKS).number++ == 0) {
        CELL(filling, row, FUNCTION).text = function ? frame_name(filling, function) : NULL;
        CELL(filling, row, SIZE).number = fact->value;
        CELL(filling, row, FIRST).number = fact->time;
    }
    CELL(filling, row, BYTES).number += fact->value;
    CELL(filling, row, FIRST).number = MIN(CELL(filling, row, FIRST).number, fact->time);
}

static void finish(Filling *filling)
{
    history_scan(filling->history, filling->range, FACTS(FACT_UNFREED), add_block, filling);
}

const Panel unfreed_panel = {
    .name = "unfreed",
    .title = "Unfreed",
    .help = "blocks that were never freed, by function and size",
    .flags = PANEL_PER_TASK | PANEL_ON_DEMAND,
    COLUMNS(columns),
    .sort = "bytes",
    .needs = HAS_MALLOC,
    .record_with = "lttngtop --ust=malloc,functions -- PROGRAM",
    .prepare = prepare,
    .finish = finish,
};
