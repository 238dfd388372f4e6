/* A block counts for the thread that allocated it, and a call for the thread that made it. */
#include "panel/filling.h"

enum { ALLOCATIONS, FREES, BYTES, LIVE, PEAK, UNFREED, UNFREED_BLOCKS, FAILURES, FIRST_CALL };

#define CALL_COLUMN(name, title)                                                                   \
    {                                                                                              \
        name, title, COLUMN_COUNT, COLUMN_EXTRA, "calls of " name, "calls"                         \
    }

static const Column columns[] = {
    {"allocations", "ALLOCS", COLUMN_COUNT, COLUMN_MAIN, "calls of malloc, realloc and their kin",
     0},
    {"frees", "FREES", COLUMN_COUNT, 0, "calls of free", 0},
    {"allocated_bytes", "ALLOCATED", COLUMN_BYTES, COLUMN_MAIN, "what those calls gave", 0},
    {"live_bytes", "LIVE", COLUMN_BYTES, 0,
     "allocated in the trace, and still held at the end of the range or of the process", 0},
    {"peak_bytes", "PEAK", COLUMN_BYTES, COLUMN_MAIN, "the most that the process held in the range",
     0},
    {"unfreed_bytes", "UNFREED", COLUMN_BYTES, 0,
     "allocated in the range, and never freed in the trace", 0},
    {"unfreed_blocks", "BLOCKS", COLUMN_COUNT, COLUMN_EXTRA, "the blocks that make that up", 0},
    {"failures", "FAILED", COLUMN_COUNT, COLUMN_EXTRA, "allocations that gave no memory", 0},
    CALL_COLUMN("malloc", "MALLOC"),
    CALL_COLUMN("calloc", "CALLOC"),
    CALL_COLUMN("realloc", "REALLOC"),
    CALL_COLUMN("memalign", "MEMALIGN"),
    CALL_COLUMN("posix_memalign", "POSIX_MEMALIGN"),
    CALL_COLUMN("free", "FREE"),
};

#define CHANGES (FACTS(FACT_ALLOCATION) | FACTS(FACT_RELEASE))

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_row(filling, series.thread, 0, 0, 0);
    if (series.kind == FACT_RELEASE && series.b) /* the owner needs a row too */
        filling_row(filling, series.b, 0, 0, 0);
    if (!row)
        return NULL;
    if (series.kind == FACT_ALLOCATION) {
        CELL(filling, row, ALLOCATIONS).number += total->count;
        CELL(filling, row, FIRST_CALL + series.a).number += total->count;
        CELL(filling, row, FAILURES).number += series.b ? total->count : 0;
        CELL(filling, row, BYTES).number += total->sum;
    } else if (series.kind == FACT_RELEASE && series.a == HEAP_FREE) {
        CELL(filling, row, FREES).number += total->count;
        CELL(filling, row, FIRST_CALL + HEAP_FREE).number += total->count;
    } else if (series.kind == FACT_HEAP) {
        CELL(filling, row, PEAK).number = MAX(CELL(filling, row, PEAK).number, total->max);
    } else if (series.kind == FACT_UNFREED) {
        CELL(filling, row, UNFREED).number += total->sum;
        CELL(filling, row, UNFREED_BLOCKS).number += total->count;
    }
    return row;
}

static Row *owner_of(Filling *filling, Series series)
{
    uint32_t owner = series.kind == FACT_RELEASE ? series.b : series.thread;
    return owner ? filling_existing_row(filling, owner) : NULL;
}

static void add_to_live(Filling *filling, Range range)
{
    g_autoptr(GArray) totals = history_totals(filling->history, range, CHANGES);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Series series = catalog_series(filling->catalog, total->series);
        Row *row = owner_of(filling, series);
        if (row)
            CELL(filling, row, LIVE).number +=
                series.kind == FACT_RELEASE ? -total->sum : total->sum;
    }
}

static double *released_bins(uint32_t series, void *filling)
{
    const Row *row = owner_of(filling, catalog_series(((Filling *)filling)->catalog, series));
    return row ? row->bins : NULL;
}

/* The bins hold what was allocated in each, and become what was live at the end of each. */
static void draw_live_bytes(Filling *filling, unsigned bins)
{
    const Table *table = filling->table;
    for (guint i = 0; i < table->rows->len; i++) {
        Row *row = table_row(table, i);
        row->bins = row->bins ? row->bins : g_new0(double, bins);
        for (unsigned bin = 0; bin < bins; bin++)
            row->bins[bin] = -row->bins[bin];
    }
    history_bins(filling->history, filling->range, FACTS(FACT_RELEASE), bins, released_bins,
                 filling);
    for (guint i = 0; i < table->rows->len; i++) {
        Row *row = table_row(table, i);
        double live = (double)CELL(filling, row, LIVE).number;
        for (unsigned bin = 0; bin < bins; bin++) {
            live -= row->bins[bin];
            row->bins[bin] = MAX(live, 0);
        }
    }
}

/* Lost events may have freed any block. */
static void withdraw_doubtful(Filling *filling)
{
    for (int whole = 0; whole < 2; whole++) {
        Range range = {TIME_MIN, whole ? TIME_MAX : filling->range.to};
        g_autoptr(GArray) totals =
            history_totals(filling->history, range, FACTS(FACT_HEAP_UNKNOWN));
        for (guint i = 0; i < totals->len; i++) {
            Row *row = owner_of(
                filling, catalog_series(filling->catalog, g_array_index(totals, Total, i).series));
            if (row && whole) {
                CELL(filling, row, UNFREED).number = UNKNOWN;
                CELL(filling, row, UNFREED_BLOCKS).number = UNKNOWN;
            } else if (row) {
                CELL(filling, row, LIVE).number = CELL(filling, row, PEAK).number = UNKNOWN;
                g_clear_pointer(&row->bins, g_free);
            }
        }
    }
}

static void finish(Filling *filling)
{
    const Table *table = filling->table;
    add_to_live(filling, (Range){TIME_MIN, filling->range.from});
    for (guint i = 0; i < table->rows->len; i++) {
        Row *row = table_row(table, i);
        Cell *peak = &CELL(filling, row, PEAK);
        peak->number = filling->grouping == GROUP_PROCESS
                           ? MAX(peak->number, CELL(filling, row, LIVE).number)
                           : UNKNOWN;
    }
    if (table->query.bins)
        draw_live_bytes(filling, table->query.bins);
    add_to_live(filling, filling->range);
    withdraw_doubtful(filling);
}

const Panel malloc_panel = {
    .name = "malloc",
    .title = "Malloc",
    .help = "the heap: calls, live bytes, the peak, and what was never freed",
    .flags = PANEL_PER_TASK | PANEL_OPTIONAL,
    COLUMNS(columns),
    .sort = "allocated_bytes",
    .needs = HAS_MALLOC,
    .record_with = "lttngtop --ust=malloc -- PROGRAM",
    .facts = CHANGES | FACTS(FACT_HEAP) | FACTS(FACT_UNFREED),
    .sparkline = FACTS(FACT_ALLOCATION),
    .add = add,
    .finish = finish,
};
