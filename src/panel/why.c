/* Splits the chosen threads' lifetimes by what they did, or waited for. */
#include "panel/filling.h"
#include "panel/overview.h"

enum { STATE, TIME, PERCENT, SYSCALL, TARGET, BY, BY_TID };

static const Column columns[] = {
    {"state", "STATE", COLUMN_TEXT, COLUMN_IDENTITY, "running, runnable, blocked, or unknown", 0},
    {"ns", "TIME", COLUMN_DURATION, COLUMN_MAIN,
     "time in it; the rows add up to the lifetime in the range", 0},
    {"percent", "SHARE%", COLUMN_PERCENT, 0, "its share of that lifetime", 0},
    {"syscall", "CALL", COLUMN_TEXT, COLUMN_IDENTITY, "the system call that it was blocked in", 0},
    {"target", "ON", COLUMN_PATH, COLUMN_IDENTITY, "that call's file, socket or mutex", 0},
    {"by", "BY", COLUMN_TEXT, COLUMN_IDENTITY,
     "who held the CPU or the mutex, or the thread or interrupt that woke it", 0},
    {"by_tid", "BY TID", COLUMN_ID, 0, "that thread's id; 0 for the idle one", 0},
};

typedef enum { RUNNING, RUNNABLE, BLOCKED, UNTOLD } State;
static const char *const states[] = {"running", "runnable", "blocked", "unknown"};

enum { SLICES_AT_A_TIME = 200 * 1000 };

typedef struct {
    Name call, path;
    uint32_t by; /* as a waker */
} Cause;

/* The softirq is the waker, and the packet's sender is whom to follow. */
static void describe_sender(Filling *filling, Row *row, uint32_t id)
{
    const Thread *sender = catalog_thread(filling->catalog, id);
    const char *name = catalog_thread_name(filling->catalog, id, filling->range.to);
    g_autofree char *text =
        g_strdup_printf("softirq NET_RX, sent by %s (%d)", name ? name : "?", sender->tid);
    CELL(filling, row, BY).text = filling_keep(filling, text);
    row->link = (Subject){GROUP_THREAD, sender->host, id};
}

static void describe_other(Filling *filling, Row *row, uint32_t by)
{
    const Catalog *catalog = filling->catalog;
    if (by & WAKER_IS_NAME) {
        CELL(filling, row, BY).text = filling_text(filling, by & ~WAKER_IS_NAME);
    } else if (by & WAKER_IS_SENDER) {
        describe_sender(filling, row, by & ~WAKER_IS_SENDER);
    } else if (filling_is_idle(filling, by)) {
        CELL(filling, row, BY).text = "idle CPU";
        CELL(filling, row, BY_TID).number = 0;
    } else if (by) {
        const Thread *thread = catalog_thread(catalog, by);
        CELL(filling, row, BY).text = catalog_thread_name(catalog, by, filling->range.to);
        CELL(filling, row, BY_TID).number = thread->tid < 0 ? UNKNOWN : thread->tid;
        row->link = (Subject){GROUP_THREAD, thread->host, by};
    }
}

static Row *charge(Filling *filling, uint32_t thread, State state, Cause cause, int64_t ns)
{
    const Catalog *catalog = filling->catalog;
    bool by_idle = false; /* the idle threads of all CPUs share a row */
    if (!(cause.by & (WAKER_IS_NAME | WAKER_IS_SENDER))) {
        cause.by = catalog_real_thread(catalog, cause.by);
        cause.by = catalog_thread(catalog, cause.by)->flags & THREAD_NOBODY ? 0 : cause.by;
        by_idle = filling_is_idle(filling, cause.by);
    }
    Row *row = filling_is_idle(filling, thread)
                   ? NULL
                   : filling_row(filling, thread, cause.call << 2 | state, cause.path,
                                 by_idle ? WAKER_IS_NAME : cause.by);
    if (!row)
        return NULL;
    if (!CELL(filling, row, STATE).text) {
        CELL(filling, row, STATE).text = states[state];
        CELL(filling, row, SYSCALL).text = filling_text(filling, cause.call);
        CELL(filling, row, TARGET).text = filling_text(filling, cause.path);
        describe_other(filling, row, cause.by);
    }
    CELL(filling, row, TIME).number += ns;
    ((int64_t *)filling->data)[catalog_real_thread(catalog, thread)] += ns;
    return row;
}

/* The panel's data is each thread's time so far. */
static void prepare(Filling *filling)
{
    filling->data = g_new0(int64_t, filling->catalog->threads->len);
}

static Row *add(Filling *filling, Series series, const Total *total)
{
    if (series.kind == FACT_RUN)
        return charge(filling, series.thread, RUNNING, (Cause){0}, total->sum);
    Name path =
        catalog_target(filling->catalog, catalog_real_target(filling->catalog, series.b))->path;
    return charge(filling, series.thread, BLOCKED, (Cause){series.a, path, series.c}, total->sum);
}

typedef struct {
    uint32_t cpu, thread;
    Time from, to;
} Stretch;

typedef struct {
    Filling *filling;
    GArray *slices, *waits; /* of Stretch */
} Window;

static void collect(const Fact *fact, void *data)
{
    Window *window = data;
    Series series = catalog_series(window->filling->catalog, fact->series);
    Stretch stretch = {series.a, series.thread, fact->time - fact->value, fact->time};
    if (series.kind == FACT_RUN)
        g_array_append_val(window->slices, stretch);
    else if (selection_has_thread(window->filling->selection, series.thread))
        g_array_append_val(window->waits, stretch);
}

static int compare_stretches(gconstpointer first, gconstpointer second)
{
    const Stretch *a = first, *b = second;
    return a->cpu != b->cpu ? (a->cpu > b->cpu) - (a->cpu < b->cpu)
                            : (a->to > b->to) - (a->to < b->to);
}

static void add_to_sparkline(const Filling *filling, Row *row, Range part)
{
    unsigned bins = filling->table->query.bins;
    row->bins = row->bins ? row->bins : g_new0(double, bins);
    int last = MIN(bin_of_time(filling->range, bins, part.to - 1), (int)bins - 1);
    for (int bin = MAX(bin_of_time(filling->range, bins, part.from), 0); bin <= last; bin++)
        row->bins[bin] += (double)range_overlap(part, bin_start(filling->range, bins, bin),
                                                bin_start(filling->range, bins, bin + 1));
}

/* Charges the `ns` of a wait that end at `end`. */
static void charge_wait(Filling *filling, const Stretch *wait, uint32_t holder, Time end,
                        int64_t ns)
{
    Row *row = ns > 0 ? charge(filling, wait->thread, RUNNABLE, (Cause){.by = holder}, ns) : NULL;
    if (row)
        row_note_case(row, end, ns);
    if (row && filling->table->query.bins)
        add_to_sparkline(filling, row, (Range){end - ns, end});
}

static void blame_holders(Filling *filling, const Stretch *wait, const GArray *all)
{
    const Stretch *slices = (const Stretch *)all->data,
                  start = {.cpu = wait->cpu, .to = wait->from};
    guint at = 0;
    for (guint high = all->len; at < high;) {
        guint middle = (at + high) / 2;
        if (compare_stretches(&slices[middle], &start) <= 0)
            at = middle + 1;
        else
            high = middle;
    }
    int64_t left = wait->to - wait->from;
    for (; at < all->len && slices[at].cpu == wait->cpu && slices[at].from < wait->to; at++) {
        int64_t ns = range_overlap((Range){wait->from, wait->to}, slices[at].from, slices[at].to);
        charge_wait(filling, wait, slices[at].thread, MIN(wait->to, slices[at].to), MIN(ns, left));
        left -= MIN(ns, left);
    }
    charge_wait(filling, wait, 0, wait->to, left);
}

/* Who held the CPU is found by laying the waits over the slices, a part of the range at a time. */
static void add_waits(Filling *filling, Range range)
{
    g_autoptr(GArray) totals =
        history_totals(filling->history, filling->range, FACTS(FACT_RUN) | FACTS(FACT_RUNNABLE));
    int64_t slices = 0;
    bool waited = false;
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Series series = catalog_series(filling->catalog, total->series);
        slices += total->count;
        waited |=
            series.kind == FACT_RUNNABLE && selection_has_thread(filling->selection, series.thread);
    }
    g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(Stretch));
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(Stretch));
    int64_t step = (range.to - range.from) / (slices / SLICES_AT_A_TIME + 1) + 1;
    for (Time from = range.from; waited && from < range.to; from += step) {
        Window window = {filling, g_array_set_size(run, 0), g_array_set_size(waits, 0)};
        history_scan(filling->history, (Range){from, MIN(from + step, range.to)},
                     FACTS(FACT_RUN) | FACTS(FACT_RUNNABLE), collect, &window);
        if (waits->len)
            g_array_sort(run, compare_stretches);
        for (guint i = 0; i < waits->len; i++)
            blame_holders(filling, &g_array_index(waits, Stretch, i), run);
    }
}

static void add_the_rest(Filling *filling, Range range)
{
    const Catalog *catalog = filling->catalog;
    for (guint id = 1; id < catalog->threads->len; id++) {
        const Thread *thread = catalog_thread(catalog, id);
        Time end = analysis_is_live(filling->analysis) ? analysis_range(filling->analysis).to - 1
                                                       : catalog_host(catalog, thread->host)->end;
        int64_t rest = range_overlap(range, thread->birth, MIN(thread->death, end)) -
                       ((int64_t *)filling->data)[id];
        if (rest > 0 && !(thread->flags & THREAD_NOBODY))
            charge(filling, id, UNTOLD, (Cause){0}, rest);
    }
}

static void set_shares(Filling *filling)
{
    const Table *table = filling->table;
    KeySet subjects;
    keyset_init(&subjects);
    g_autofree int64_t *lifetimes = g_new0(int64_t, table->rows->len + 1);
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < table->rows->len; i++) {
            Row *row = table_row(table, i);
            int64_t *lifetime =
                &lifetimes[keyset_number(&subjects, (Key){{row->subject.host, row->subject.id}})];
            *lifetime += pass ? 0 : CELL(filling, row, TIME).number;
            CELL(filling, row, PERCENT).number =
                percent_of(CELL(filling, row, TIME).number, *lifetime);
        }
    }
    keyset_clear(&subjects);
}

static void finish(Filling *filling)
{
    Range read = analysis_range(filling->analysis);
    Range range = {MAX(read.from, filling->range.from), MIN(read.to, filling->range.to)};
    add_waits(filling, range);
    add_the_rest(filling, range);
    set_shares(filling);
}

const Panel why_panel = {
    .name = "why",
    .title = "Why",
    .help = "where the chosen threads' time went, and who they waited for",
    .flags = PANEL_PER_TASK | PANEL_NEEDS_TASKS,
    COLUMNS(columns),
    .needs = HAS_SWITCHES,
    .or_else = HAS_LOCKS,
    .record_with = "lttng enable-event -k 'sched_*,irq_*'\nlttng enable-event -k --syscall --all",
    .facts = FACTS(FACT_RUN) | FACTS(FACT_BLOCKED),
    .sparkline = FACTS(FACT_RUN) | FACTS(FACT_BLOCKED),
    .waits = FACTS(FACT_BLOCKED),
    .prepare = prepare,
    .add = add,
    .finish = finish,
};
