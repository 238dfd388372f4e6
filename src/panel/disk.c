#include "panel/filling.h"

enum { DEVICE, REQUESTS, READ, WRITTEN, TIME, READS = 8, WRITES, ERRORS };

static const Column columns[] = {
    {"device", "DEVICE", COLUMN_TEXT, COLUMN_IDENTITY, "its name, or its major and minor number",
     0},
    {"requests", "REQUESTS", COLUMN_COUNT, COLUMN_MAIN,
     "those seen issued that completed in the range, flushes too", 0},
    {"read_bytes", "READ", COLUMN_BYTES, 0, "bytes read", 0},
    {"write_bytes", "WRITTEN", COLUMN_BYTES, 0, "bytes written", 0},
    {"total_ns", "TIME", COLUMN_DURATION, COLUMN_MAIN, "from issue to completion", 0},
    LATENCY_COLUMNS("_ns", "request"),
    {"reads", "READS", COLUMN_COUNT, COLUMN_EXTRA, "requests that read", 0},
    {"writes", "WRITES", COLUMN_COUNT, COLUMN_EXTRA, "requests that wrote", 0},
    {"errors", "ERRORS", COLUMN_COUNT, COLUMN_EXTRA, "requests that failed", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_row(filling, series.thread, series.a, 0, 0);
    if (!row)
        return NULL;
    CELL(filling, row, DEVICE).text =
        filling_text(filling, catalog_device(filling->catalog, series.a)->name);
    if (series.kind == FACT_DISK) {
        CELL(filling, row, REQUESTS).number += total->count;
        CELL(filling, row, TIME).number += total->sum;
        CELL(filling, row, ERRORS).number += series.c ? total->count : 0;
    }
    if (series.b == DISK_OTHER)
        return row;
    if (series.kind == FACT_DISK)
        CELL(filling, row, series.b == DISK_READ ? READS : WRITES).number += total->count;
    else
        CELL(filling, row, series.b == DISK_READ ? READ : WRITTEN).number += total->sum;
    return row;
}

const Panel disk_panel = {
    .name = "disk",
    .title = "Disk",
    .help = "requests to block devices",
    COLUMNS(columns),
    .sort = "total_ns",
    .needs = HAS_DISK,
    .record_with = "lttng enable-event -k 'block_rq_*,lttng_statedump_block_device'",
    .facts = FACTS(FACT_DISK) | FACTS(FACT_DISK_BYTES),
    .sparkline = FACTS(FACT_DISK_BYTES),
    .latencies = FACTS(FACT_DISK),
    .add = add,
};
