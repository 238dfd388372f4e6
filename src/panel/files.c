#include "panel/transfers.h"

enum { PATH, KIND };

static const Column columns[] = {
    {"path", "PATH", COLUMN_PATH, COLUMN_IDENTITY, "the file, socket or pipe", 0},
    {"kind", "KIND", COLUMN_TEXT, COLUMN_IDENTITY | COLUMN_EXTRA, "file, socket, pipe or other", 0},
    TRANSFER_COLUMNS(COLUMN_EXTRA),
};

static const char *const kinds[] = {[TARGET_OTHER] = "other",
                                    [TARGET_FILE] = "file",
                                    [TARGET_SOCKET] = "socket",
                                    [TARGET_PIPE] = "pipe"};

static Row *add(Filling *filling, Series series, const Total *total)
{
    const Target *target =
        catalog_target(filling->catalog, catalog_real_target(filling->catalog, series.a));
    Row *row = filling_row(filling, series.thread, target->path, target->kind, 0);
    if (row) {
        CELL(filling, row, PATH).text = filling_text(filling, target->path);
        CELL(filling, row, KIND).text = kinds[target->kind];
    }
    return transfers_add(filling, row, series, total);
}

const Panel files_panel = {
    .name = "files",
    .title = "Files",
    .help = "the files, sockets and pipes that each process read and wrote",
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
