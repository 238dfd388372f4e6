#include "panel/summary.h"

#define SUMMARY_FACTS                                                                              \
    (FACTS(FACT_RUN) | FACTS(FACT_GAP) | FACTS(FACT_EVENT) | FACTS(FACT_READ) |                    \
     FACTS(FACT_WRITE) | FACTS(FACT_LOST_EVENTS) | FACTS(FACT_LOST_PACKETS) | FACTS(FACT_ODDITY))

const char *const oddity_keys[ODDITIES] = {
    [ODD_EXIT_WITHOUT_ENTRY] = "exit_without_entry", [ODD_DOUBLE_WAKEUP] = "double_wakeup",
    [ODD_TIME_STEPPED_BACK] = "time_stepped_back",   [ODD_MISSING_SWITCH] = "missing_switch",
    [ODD_REPEATED_EVENT] = "repeated_event",
};

int64_t summary_duration(const Analysis *analysis, Range range)
{
    Range read = analysis_range(analysis);
    return range_overlap(range, read.from, read.to - 1);
}

static Selection *select_hosts(const Catalog *catalog, const Query *query)
{
    Filter filter = {.hosts = query->filter ? query->filter->hosts : NULL};
    return selection_new(catalog, &(Query){.range = query->range, .filter = &filter});
}

typedef struct {
    Summary *summary;
    const Catalog *catalog;
    const Selection *selection;
    CpuSummary *cpus; /* by the catalog's */
} Summing;

static void add_total(Series series, const Total *total, void *data)
{
    const Summing *summing = data;
    Summary *summary = summing->summary;
    if (!selection_has_host(summing->selection, catalog_series_host(summing->catalog, series)))
        return;
    switch (series.kind) {
    case FACT_RUN:
        if (catalog_thread(summing->catalog, series.thread)->flags & THREAD_IDLE)
            summing->cpus[series.a].idle_ns += total->sum;
        else
            summing->cpus[series.a].busy_ns += total->sum;
        break;
    case FACT_EVENT:
        summary->events += total->count;
        break;
    case FACT_READ:
    case FACT_WRITE:
        *(series.kind == FACT_READ ? &summary->read_bytes : &summary->write_bytes) += total->sum;
        break;
    case FACT_ODDITY:
        summary->oddities[series.b] += total->count;
        break;
    case FACT_LOST_EVENTS:
    case FACT_LOST_PACKETS:
        *(series.kind == FACT_LOST_EVENTS ? &summary->lost_events : &summary->lost_packets) +=
            total->sum;
        G_GNUC_FALLTHROUGH;
    default:
        summary->incomplete = true;
    }
}

static int compare_cpus(gconstpointer first, gconstpointer second)
{
    const CpuSummary *a = first, *b = second;
    return a->host != b->host ? strcmp(a->host, b->host) : a->number - b->number;
}

Summary *summary_new(Analysis *analysis, const Query *query)
{
    History *history = analysis_history(analysis);
    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(Selection) selection = select_hosts(catalog, query);
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){.range = query->range,
                         .duration_ns = summary_duration(analysis, query->range),
                         .cpus = g_array_new(FALSE, FALSE, sizeof(CpuSummary)),
                         .descriptors = UNKNOWN};

    g_autofree CpuSummary *cpus = g_new0(CpuSummary, catalog->cpus->len);
    history_each_total(history, query->range, SUMMARY_FACTS, add_total,
                       &(Summing){summary, catalog, selection, cpus});
    if (!(catalog_features(catalog) & HAS_TRANSFERS))
        summary->read_bytes = summary->write_bytes = UNKNOWN;

    for (guint id = 1; id < catalog->cpus->len; id++) {
        const Cpu *cpu = catalog_cpu(catalog, id);
        const Host *host = catalog_host(catalog, cpu->host);
        CpuSummary one = cpus[id];
        if (cpu->number < 0 || !selection_has_host(selection, cpu->host))
            continue;
        one.host = catalog_text(catalog, host->name);
        one.number = cpu->number;
        one.unknown_ns = MAX(summary->duration_ns - one.busy_ns - one.idle_ns, 0);
        if (!(host->features & HAS_SWITCHES))
            one.busy_ns = one.idle_ns = UNKNOWN;
        g_array_append_val(summary->cpus, one);
    }
    g_array_sort(summary->cpus, compare_cpus);
    return summary;
}

static void count_descriptors(Summary *summary, Analysis *analysis, const Selection *selection)
{
    const Catalog *catalog = analysis_catalog(analysis);
    if (!(catalog_features(catalog) & HAS_DESCRIPTOR_DUMP))
        return;
    Range until = {analysis_range(analysis).from, summary->range.to};
    g_autoptr(GArray) totals =
        history_totals(analysis_history(analysis), until, FACTS(FACT_OPENED) | FACTS(FACT_CLOSED));
    summary->descriptors = 0;
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Series series = catalog_series(catalog, total->series);
        if (selection_has_host(selection, series.a))
            summary->descriptors += series.kind == FACT_OPENED ? total->sum : -total->sum;
    }
}

void summary_take_census(Summary *summary, Analysis *analysis, const Query *query)
{
    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(Selection) selection = select_hosts(catalog, query);
    Range range = summary->range;
    for (guint id = 1; id < catalog->threads->len; id++) {
        const Thread *thread = catalog_thread(catalog, id);
        if (thread->flags & (THREAD_IDLE | THREAD_NOBODY) ||
            !selection_has_host(selection, thread->host))
            continue;
        summary->threads += thread->birth < range.to && thread->death >= range.to;
        summary->born += thread->flags & THREAD_FORKED && range_holds(range, thread->birth);
        summary->died += range_holds(range, thread->death);
    }
    count_descriptors(summary, analysis, selection);
}

void summary_free(Summary *summary)
{
    if (summary)
        g_array_unref(summary->cpus);
    g_free(summary);
}

LossText summary_loss(const Summary *summary)
{
    LossText out = {"events are missing"};
    UnitText events = units_count(summary->lost_events),
             packets = units_count(summary->lost_packets);
    if (summary->lost_events && summary->lost_packets)
        g_snprintf(out.text, sizeof out.text, "%s events and %s packets lost", events.text,
                   packets.text);
    else if (summary->lost_events || summary->lost_packets)
        g_snprintf(out.text, sizeof out.text,
                   summary->lost_events ? "%s events lost" : "%s packets lost",
                   summary->lost_events ? events.text : packets.text);
    return out;
}
