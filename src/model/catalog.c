#include "model/catalog.h"

static GArray *array_with_none(size_t size)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, size), 1);
}

Catalog *catalog_new(void)
{
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){
        .names = names_new(),
        .hosts = array_with_none(sizeof(Host)),
        .cpus = array_with_none(sizeof(Cpu)),
        .processes = array_with_none(sizeof(Process)),
        .threads = array_with_none(sizeof(Thread)),
        .renames = array_with_none(sizeof(Rename)),
        .targets = array_with_none(sizeof(Target)),
        .devices = array_with_none(sizeof(Device)),
        .frames = array_with_none(sizeof(Frame)),
        .counters = g_array_new(FALSE, FALSE, sizeof(Name)),
        .damage = g_array_new(FALSE, FALSE, sizeof(Name)),
        .end = -1,
    };
    catalog_cpu(catalog, 0)->number = -1;
    catalog_process(catalog, 0)->pid = catalog_process(catalog, 0)->vpid = -1;
    catalog_thread(catalog, 0)->tid = catalog_thread(catalog, 0)->vtid = -1;
    keyset_init(&catalog->series);
    return catalog;
}

void catalog_list_arrays(const Catalog *catalog, GArray *arrays[CATALOG_ARRAYS])
{
    GArray *all[CATALOG_ARRAYS] = {
        catalog->hosts,   catalog->cpus,    catalog->processes, catalog->threads,  catalog->renames,
        catalog->targets, catalog->devices, catalog->frames,    catalog->counters, catalog->damage};
    memcpy(arrays, all, sizeof all);
}

void catalog_free(Catalog *catalog)
{
    GArray *arrays[CATALOG_ARRAYS];
    catalog_list_arrays(catalog, arrays);
    for (int i = 0; i < CATALOG_ARRAYS; i++)
        g_array_unref(arrays[i]);
    keyset_clear(&catalog->series);
    names_free(catalog->names);
    g_free(catalog);
}

uint32_t catalog_real_thread(const Catalog *catalog, uint32_t thread)
{
    uint32_t alias = catalog_thread(catalog, thread)->alias;
    return alias ? alias : thread;
}

uint32_t catalog_real_target(const Catalog *catalog, uint32_t target)
{
    while (catalog_target(catalog, target)->alias)
        target = catalog_target(catalog, target)->alias;
    return target;
}

Name catalog_name_at(const Catalog *catalog, uint32_t thread, Time before)
{
    const Rename *renames = (const Rename *)catalog->renames->data;
    uint32_t at = catalog_thread(catalog, catalog_real_thread(catalog, thread))->rename;
    while (renames[at].previous && renames[at].time >= before)
        at = renames[at].previous;
    return renames[at].name;
}

const char *catalog_thread_name(const Catalog *catalog, uint32_t thread, Time before)
{
    return catalog_text(catalog, catalog_name_at(catalog, thread, before));
}

const char *catalog_process_name(const Catalog *catalog, uint32_t process, Time before)
{
    return catalog_thread_name(catalog, catalog_process(catalog, process)->leader, before);
}

uint32_t catalog_series_host(const Catalog *catalog, Series series)
{
    switch (series.kind) {
    case FACT_GAP:
    case FACT_IRQ:
    case FACT_LOST_EVENTS:
    case FACT_LOST_PACKETS:
        return catalog_cpu(catalog, series.a)->host;
    case FACT_OPENED:
    case FACT_CLOSED:
    case FACT_NET:
    case FACT_ODDITY:
        return series.a;
    default:
        return catalog_thread(catalog, series.thread)->host;
    }
}

Range catalog_range(const Catalog *catalog)
{
    return (Range){catalog->begin, catalog->end + 1};
}

Features catalog_features(const Catalog *catalog)
{
    Features features = 0;
    for (guint host = 1; host < catalog->hosts->len; host++)
        features |= catalog_host(catalog, host)->features;
    return features;
}
