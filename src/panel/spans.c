#include "panel/filling.h"

enum { NAME, COUNT, UNENDED, TIME, WORST_TID = 7, WORST_BEGAN, WORST_ENDED };

static const Column columns[] = {
    {"name", "SPAN", COLUMN_TEXT, COLUMN_IDENTITY, "its events, as given to --span", 0},
    {"count", "COUNT", COLUMN_COUNT, COLUMN_MAIN, "those that ended in the range", 0},
    {"unended", "OPEN", COLUMN_COUNT, 0, "those that began in it and were not seen to end", 0},
    {"total_ns", "TIME", COLUMN_DURATION, COLUMN_MAIN, "from beginning to end", 0},
    LATENCY_COLUMNS("_ns", "span"),
    {"worst_tid", "WORST TID", COLUMN_ID, COLUMN_EXTRA, "the thread that began the longest", 0},
    {"worst_began", "BEGAN", COLUMN_MOMENT, COLUMN_EXTRA, "when the longest began", 0},
    {"worst_ended", "ENDED", COLUMN_MOMENT, COLUMN_EXTRA, "when it ended", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    const Catalog *catalog = filling->catalog;
    Row *row = filling_row(filling, series.thread, series.a, 0, 0);
    if (!row)
        return NULL;
    CELL(filling, row, NAME).text = filling_text(filling, series.a);
    CELL(filling, row, series.kind == FACT_SPAN ? COUNT : UNENDED).number += total->count;
    CELL(filling, row, TIME).number += total->sum;
    if (series.kind == FACT_SPAN && total->max > row->worst.to - row->worst.from) {
        int32_t tid = catalog_thread(catalog, catalog_real_thread(catalog, series.thread))->tid;
        CELL(filling, row, WORST_TID).number = tid < 0 ? UNKNOWN : tid;
        CELL(filling, row, WORST_BEGAN).number = total->max_time - total->max;
        CELL(filling, row, WORST_ENDED).number = total->max_time;
    }
    return row;
}

static void finish_row(Filling *filling, Row *row)
{
    if (!CELL(filling, row, COUNT).number)
        CELL(filling, row, TIME).number = UNKNOWN;
}

const Panel spans_panel = {
    .name = "spans",
    .title = "Spans",
    .help = "the time between the events that --span names",
    .flags = PANEL_OPTIONAL,
    COLUMNS(columns),
    .sort = "total_ns",
    .needs = HAS_SPANS,
    .record_with = "lttngtop --span BEGIN,END[,KEY] TRACE, with two of the trace's events",
    .facts = FACTS(FACT_SPAN) | FACTS(FACT_SPAN_UNENDED),
    .sparkline = FACTS(FACT_SPAN),
    .latencies = FACTS(FACT_SPAN),
    .add = add,
    .finish_row = finish_row,
};
