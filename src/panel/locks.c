#include "panel/frames.h"

enum { MUTEX, ADDRESS, LOCKS, CONTENDED, WAIT, HOLD = 8, MAX_HOLD, HOLDER, HOLDER_TID };

static const Column columns[] = {
    {"mutex", "MUTEX", COLUMN_PATH, COLUMN_IDENTITY, "its variable's name, or else its address", 0},
    {"address", "ADDRESS", COLUMN_TEXT, COLUMN_EXTRA, "its address in the process", 0},
    {"locks", "LOCKS", COLUMN_COUNT, COLUMN_MAIN, "times that it was acquired", 0},
    {"contended", "BUSY", COLUMN_COUNT, 0, "requests that had to wait for another thread", 0},
    {"wait_ns", "WAIT", COLUMN_DURATION, COLUMN_MAIN, "from each request until it was granted", 0},
    LATENCY_COLUMNS("_wait_ns", "wait"),
    {"hold_ns", "HELD", COLUMN_DURATION, COLUMN_MAIN, "from each lock until its unlock", 0},
    {"max_hold_ns", "MAX HELD", COLUMN_DURATION, COLUMN_EXTRA, "the longest of those", 0},
    {"holder", "HOLDER", COLUMN_TEXT, COLUMN_EXTRA, "who held it last in the longest wait", 0},
    {"holder_tid", "HOLDER TID", COLUMN_ID, COLUMN_EXTRA, "that thread's id", 0},
};

static void describe(Filling *filling, Row *row, uint32_t frame)
{
    g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x",
                                               catalog_frame(filling->catalog, frame)->address);
    const char *symbol = frame_symbol(filling->analysis, frame);
    CELL(filling, row, ADDRESS).text = filling_keep(filling, address);
    CELL(filling, row, MUTEX).text = symbol ? symbol : CELL(filling, row, ADDRESS).text;
    CELL(filling, row, CONTENDED).number = CELL(filling, row, WAIT).number = UNKNOWN;
    CELL(filling, row, HOLD).number = CELL(filling, row, MAX_HOLD).number = UNKNOWN;
}

static void add_to(Cell *cell, int64_t amount)
{
    cell->number = MAX(cell->number, 0) + amount;
}

static void add_waits(Filling *filling, Row *row, uint32_t holder, const Total *total)
{
    add_to(&CELL(filling, row, CONTENDED), holder ? total->count : 0);
    add_to(&CELL(filling, row, WAIT), total->sum);
    if (total->max <= row->worst.to - row->worst.from)
        return;
    const Thread *thread = catalog_thread(filling->catalog, holder);
    CELL(filling, row, HOLDER).text =
        catalog_thread_name(filling->catalog, holder, filling->range.to);
    CELL(filling, row, HOLDER_TID).number = thread->tid < 0 ? UNKNOWN : thread->tid;
    row->link = holder ? (Subject){GROUP_THREAD, thread->host, holder} : (Subject){0};
}

static Row *add(Filling *filling, Series series, const Total *total)
{
    Key key = frame_function(filling->catalog, series.a);
    Row *row = filling_row(filling, series.thread, key.word[0], key.word[1], key.word[2]);
    if (!row)
        return NULL;
    if (!CELL(filling, row, MUTEX).text)
        describe(filling, row, series.a);
    if (series.kind == FACT_LOCK_WAIT) {
        add_waits(filling, row, series.b, total);
    } else if (series.kind == FACT_LOCK_HOLD) {
        add_to(&CELL(filling, row, HOLD), total->sum);
        CELL(filling, row, MAX_HOLD).number = MAX(CELL(filling, row, MAX_HOLD).number, total->max);
    } else {
        CELL(filling, row, LOCKS).number += total->count;
        if (series.b)
            add_waits(filling, row, 0, &(Total){0});
    }
    return row;
}

const Panel locks_panel = {
    .name = "locks",
    .title = "Locks",
    .help = "pthread mutexes: the time waiting for each, and holding it",
    .flags = PANEL_PER_TASK | PANEL_OPTIONAL,
    COLUMNS(columns),
    .sort = "wait_ns",
    .needs = HAS_LOCKS,
    .record_with = "lttngtop --ust=locks -- PROGRAM",
    .facts = FACTS(FACT_LOCK) | FACTS(FACT_LOCK_WAIT) | FACTS(FACT_LOCK_HOLD),
    .sparkline = FACTS(FACT_LOCK_WAIT),
    .latencies = FACTS(FACT_LOCK_WAIT),
    .add = add,
};
