#include "panel/transfers.h"

static const Column columns[] = {TRANSFER_COLUMNS(0)};

static Row *add(Filling *filling, Series series, const Total *total)
{
    return transfers_add(filling, filling_row(filling, series.thread, 0, 0, 0), series, total);
}

const Panel iotop_panel = {
    .name = "iotop",
    .title = "I/O",
    .help = "who read and wrote, through any descriptor",
    .flags = PANEL_PER_TASK,
    COLUMNS(columns),
    .sort = "total_bytes",
    .needs = HAS_TRANSFERS,
    .record_with = RECORD_CALLS,
    .facts = TRANSFER_FACTS,
    .sparkline = TRANSFER_FACTS,
    .add = add,
    .finish_row = transfers_finish_row,
};
