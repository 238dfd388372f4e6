#include "base/text.h"
#include "panel/filling.h"

#define RECORD_WITH                                                                                \
    "lttng add-context -k -t perf:cpu:cycles -t perf:cpu:page-fault\nlttng enable-event -k "       \
    "sched_switch"

static Name counter_at(const Catalog *catalog, guint index)
{
    return g_array_index(catalog->counters, Name, index);
}

static const char *without(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : text;
}

/* Each step is longer than the one before: cycles, cpu_cycles, perf_cpu_cycles. */
static const char *shortened(const char *context, int step)
{
    const char *scoped = without(context, "perf_");
    const char *bare = without(scoped, g_str_has_prefix(scoped, "cpu_") ? "cpu_" : "thread_");
    return step == 0 ? bare : step == 1 ? scoped : context;
}

static const char *key_of(const Catalog *catalog, guint index)
{
    const char *context = catalog_text(catalog, counter_at(catalog, index));
    int step = 0;
    for (guint other = 0; other < catalog->counters->len && step < 2; other++) {
        const char *rival = catalog_text(catalog, counter_at(catalog, other));
        if (other != index && strcmp(shortened(rival, step), shortened(context, step)) == 0) {
            step++;
            other = (guint)-1;
        }
    }
    return shortened(context, step);
}

static void prepare(Filling *filling)
{
    for (guint i = 0; i < filling->catalog->counters->len; i++) {
        const char *key = key_of(filling->catalog, i);
        g_autofree char *safe = text_safe(key);
        g_autofree char *title = g_ascii_strup(safe, -1);
        filling_add_column(filling,
                           (Column){key, filling_keep(filling, title), COLUMN_COUNT, COLUMN_MAIN,
                                    "how much this counter grew while it ran", "counters"});
    }
}

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_is_idle(filling, series.thread)
                   ? NULL
                   : filling_row(filling, series.thread, 0, 0, 0);
    if (!row || series.kind != FACT_COUNTER)
        return row;
    guint index = 0;
    while (counter_at(filling->catalog, index) != series.a)
        index++;
    CELL(filling, row, index).number += total->sum;
    return index == 0 ? row : NULL; /* the sparkline is the first counter's */
}

static void finish(Filling *filling)
{
    if (!filling->table->rows->len && !(catalog_features(filling->catalog) & HAS_SWITCHES))
        filling->table->missing = RECORD_WITH;
}

/* One host may have a counter that another lacks. */
static void finish_row(Filling *filling, Row *row)
{
    const Catalog *catalog = filling->catalog;
    if (catalog->hosts->len <= 2)
        return;
    const char *contexts =
        filling_text(filling, catalog_host(catalog, row->subject.host)->contexts);
    g_auto(GStrv) names = g_strsplit(contexts ? contexts : "", " ", -1);
    for (guint i = 0; i < catalog->counters->len; i++) {
        if (!g_strv_contains((const char *const *)names,
                             filling_text(filling, counter_at(catalog, i))))
            CELL(filling, row, i).number = UNKNOWN;
    }
}

const Panel perftop_panel = {
    .name = "perftop",
    .title = "Perf",
    .help = "perf counters, by who ran",
    .flags = PANEL_PER_TASK,
    .needs = HAS_COUNTERS,
    .record_with = RECORD_WITH,
    .facts = FACTS(FACT_COUNTER) | FACTS(FACT_RUN),
    .sparkline = FACTS(FACT_COUNTER),
    .prepare = prepare,
    .add = add,
    .finish = finish,
    .finish_row = finish_row,
};
