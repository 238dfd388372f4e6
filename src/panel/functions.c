#include "panel/frames.h"

enum { NAME, CALLS, SELF, TOTAL, MEDIAN, P99, LONGEST, BINARY, ADDRESS };

static const Column columns[] = {
    {"name", "FUNCTION", COLUMN_TEXT, COLUMN_IDENTITY, "its name, or else its address", 0},
    {"calls", "CALLS", COLUMN_COUNT, COLUMN_MAIN, "times that it was entered", 0},
    {"self_ns", "SELF", COLUMN_DURATION, COLUMN_MAIN,
     "time in it but not in the traced functions that it called, sleep included", 0},
    {"total_ns", "TOTAL", COLUMN_DURATION, 0,
     "time in it and in all that it called; recursion counts once", 0},
    LATENCY_COLUMNS("_ns", "call"),
    {"binary", "BINARY", COLUMN_PATH, COLUMN_EXTRA, "the program or library that holds it", 0},
    {"address", "ADDRESS", COLUMN_TEXT, COLUMN_EXTRA,
     "its address: in that binary, if that is known", 0},
};

/* Names need the room more. */
static void prepare(Filling *filling)
{
    table_column(filling->table, filling->own + MEDIAN)->flags |= COLUMN_EXTRA;
    table_column(filling->table, filling->own + P99)->flags |= COLUMN_EXTRA;
}

/* A row's times are unknown until a call of its has been timed. */
static Row *row_of(Filling *filling, uint32_t thread, uint32_t id, bool timed)
{
    Key key = frame_function(filling->catalog, id);
    Row *row = filling_row(filling, thread, key.word[0], key.word[1], key.word[2]);
    if (row && !CELL(filling, row, NAME).text) {
        const Frame *frame = catalog_frame(filling->catalog, id);
        g_autofree char *address =
            g_strdup_printf("0x%" G_GINT64_MODIFIER "x", frame->address - frame->base);
        CELL(filling, row, NAME).text = frame_name(filling, id);
        CELL(filling, row, BINARY).text = filling_text(filling, frame->binary);
        CELL(filling, row, ADDRESS).text = filling_keep(filling, address);
        CELL(filling, row, SELF).number = CELL(filling, row, TOTAL).number = UNKNOWN;
    }
    if (row && timed && CELL(filling, row, SELF).number == UNKNOWN)
        CELL(filling, row, SELF).number = CELL(filling, row, TOTAL).number = 0;
    return row;
}

static Row *add(Filling *filling, Series series, const Total *total)
{
    if (series.kind == FACT_FUNCTION_END && !series.b)
        return NULL;
    Row *row = row_of(filling, series.thread, series.a, series.kind == FACT_FUNCTION || series.b);
    if (row && series.kind == FACT_FUNCTION_CALL)
        CELL(filling, row, CALLS).number += total->count;
    return row;
}

static void add_times(Filling *filling, uint32_t thread, uint32_t frame, int64_t self_ns,
                      int64_t total_ns)
{
    Row *row = row_of(filling, thread, frame, true);
    CELL(filling, row, SELF).number += self_ns;
    CELL(filling, row, TOTAL).number +=
        catalog_frame(filling->catalog, frame)->recursive ? 0 : total_ns;
}

static void finish(Filling *filling)
{
    frames_add_up(filling, add_times);
}

const Panel functions_panel = {
    .name = "functions",
    .title = "Functions",
    .help = "instrumented functions: their calls, and the time in them",
    .flags = PANEL_PER_TASK | PANEL_OPTIONAL,
    COLUMNS(columns),
    .sort = "self_ns",
    .needs = HAS_FUNCTIONS,
    .record_with = RECORD_FUNCTIONS,
    .facts = FACTS(FACT_FUNCTION) | FACTS(FACT_FUNCTION_CALL) | FACTS(FACT_FUNCTION_END),
    .sparkline = FACTS(FACT_FUNCTION),
    .latencies = FACTS(FACT_FUNCTION_END),
    .prepare = prepare,
    .add = add,
    .finish = finish,
};
