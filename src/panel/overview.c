#include "panel/overview.h"

enum { STRIPS = 4 };

typedef struct {
    Overview *overview;
    const Catalog *catalog;
    const Selection *selection;
} Survey;

int bin_of_time(Range range, unsigned bins, Time time)
{
    if (time < range.from)
        return -1;
    if (time >= range.to)
        return (int)bins;
    int bin = (int)((double)(time - range.from) * bins / (double)(range.to - range.from));
    while (bin > 0 && bin_start(range, bins, bin) > time)
        bin--;
    while (bin + 1 < (int)bins && bin_start(range, bins, bin + 1) <= time)
        bin++;
    return bin;
}

Time bin_start(Range range, unsigned bins, int bin)
{
    int64_t length = range.to - range.from, parts = MAX(bins, 1);
    return range.from + length / parts * bin + (length % parts * bin + parts - 1) / parts;
}

static double *choose_bins(uint32_t id, void *data)
{
    const Survey *survey = data;
    Series series = catalog_series(survey->catalog, id);
    if (!selection_has_host(survey->selection, catalog_series_host(survey->catalog, series)))
        return NULL;
    switch (series.kind) {
    case FACT_RUN: {
        uint32_t thread = catalog_real_thread(survey->catalog, series.thread);
        bool idle = catalog_thread(survey->catalog, thread)->flags & THREAD_IDLE;
        return idle ? NULL : survey->overview->cpu;
    }
    case FACT_READ:
    case FACT_WRITE:
        return survey->overview->io;
    case FACT_EVENT:
        return survey->overview->events;
    default:
        return survey->overview->lost;
    }
}

static unsigned count_cpus(const Survey *survey)
{
    unsigned count = 0;
    for (uint32_t id = 1; id < survey->catalog->cpus->len; id++) {
        const Cpu *cpu = catalog_cpu(survey->catalog, id);
        count += cpu->number >= 0 && selection_has_host(survey->selection, cpu->host);
    }
    return MAX(count, 1);
}

/* The strips share one allocation. */
static Overview *overview_blank(Range range, unsigned bins)
{
    Overview *overview = g_new(Overview, 1);
    double *strips = g_new0(double, STRIPS *bins);
    *overview =
        (Overview){range, bins, strips, strips + bins, strips + 2 * bins, strips + 3 * bins};
    return overview;
}

Overview *overview_new(Analysis *analysis, const Query *query)
{
    unsigned bins = MAX(query->bins, 1);
    Overview *overview = overview_blank(query->range, bins);
    if (query->range.to <= query->range.from)
        return overview;

    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(Selection) selection = selection_new(catalog, query);
    Survey survey = {overview, catalog, selection};
    FactKinds kinds = FACTS(FACT_RUN) | FACTS(FACT_READ) | FACTS(FACT_WRITE) | FACTS(FACT_EVENT) |
                      FACTS(FACT_GAP) | FACTS(FACT_LOST_EVENTS) | FACTS(FACT_LOST_PACKETS);
    history_bins(analysis_history(analysis), query->range, kinds, bins, choose_bins, &survey);
    double capacity = (double)(query->range.to - query->range.from) / bins * count_cpus(&survey);
    for (unsigned bin = 0; bin < bins; bin++)
        overview->cpu[bin] /= capacity;
    return overview;
}

Overview *overview_copy(const Overview *overview)
{
    Overview *copy = overview_blank(overview->range, overview->bins);
    memcpy(copy->cpu, overview->cpu, sizeof(double) * STRIPS * overview->bins);
    return copy;
}

void overview_free(Overview *overview)
{
    g_free(overview->cpu);
    g_free(overview);
}
