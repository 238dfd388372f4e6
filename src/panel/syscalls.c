#include "base/errnos.h"
#include "panel/transfers.h"

enum { NAME, CALLS, ERRORS, TIME, ERRNOS = 7 };

static const Column columns[] = {
    {"name", "CALL", COLUMN_TEXT, COLUMN_IDENTITY, "the system call", 0},
    {"calls", "CALLS", COLUMN_COUNT, COLUMN_MAIN,
     "those that returned in the range, or began in it and never did", 0},
    {"errors", "ERRORS", COLUMN_COUNT, 0, "those that failed", 0},
    {"total_ns", "TIME", COLUMN_DURATION, COLUMN_MAIN, "from entry to return, sleep included", 0},
    LATENCY_COLUMNS("_ns", "call"),
    {"errnos", "ERRNOS", COLUMN_TALLY, 0, "how they failed", 0},
};

typedef struct {
    Row *row;
    uint32_t number;
    int64_t count;
} Failures;

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_row(filling, series.thread, series.a, 0, 0);
    if (row) {
        CELL(filling, row, NAME).text = filling_text(filling, series.a);
        CELL(filling, row, CALLS).number += total->count;
        CELL(filling, row, ERRORS).number += series.b ? total->count : 0;
        CELL(filling, row, TIME).number += total->sum;
    }
    return row;
}

static int compare_failures(gconstpointer first, gconstpointer second)
{
    const Failures *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (int)a->number - (int)b->number;
}

/* Lists each row's errors, the commonest first. */
static void finish(Filling *filling)
{
    g_autoptr(GArray) totals = history_totals(filling->history, filling->range, FACTS(FACT_CALL));
    g_autoptr(GArray) failures = g_array_new(FALSE, FALSE, sizeof(Failures));
    KeySet seen;
    keyset_init(&seen);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Failures one = {filling_row_of_series(filling, total->series),
                        catalog_series(filling->catalog, total->series).b, 0};
        if (!one.row || !one.number)
            continue;
        uint32_t place =
            keyset_number(&seen, (Key){{filling->rows_by_series[total->series], one.number}});
        if (place == failures->len)
            g_array_append_val(failures, one);
        g_array_index(failures, Failures, place).count += total->count;
    }
    keyset_clear(&seen);
    g_array_sort(failures, compare_failures);
    for (guint i = 0; i < failures->len; i++) {
        const Failures *one = &g_array_index(failures, Failures, i);
        const char **list = &CELL(filling, one->row, ERRNOS).text;
        g_autofree char *longer =
            g_strdup_printf("%s%s%s=%" G_GINT64_FORMAT, *list ? *list : "", *list ? " " : "",
                            errno_name((int)one->number).text, one->count);
        *list = filling_keep(filling, longer);
    }
}

static void finish_row(Filling *filling, Row *row)
{
    if (!CELL(filling, row, ERRNOS).text)
        CELL(filling, row, ERRNOS).text = "";
    if (CELL(filling, row, CALLS).number && !row->histogram.total)
        CELL(filling, row, TIME).number = UNKNOWN;
}

const Panel syscalls_panel = {
    .name = "syscalls",
    .title = "Syscalls",
    .help = "system calls: how many, how long, and how they failed",
    COLUMNS(columns),
    .sort = "total_ns",
    .needs = HAS_CALLS,
    .record_with = RECORD_CALLS,
    .facts = FACTS(FACT_CALL) | FACTS(FACT_CALL_UNENDED),
    .sparkline = FACTS(FACT_CALL),
    .latencies = FACTS(FACT_CALL),
    .add = add,
    .finish = finish,
    .finish_row = finish_row,
};
