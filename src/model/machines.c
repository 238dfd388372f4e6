/* Hosts and their CPUs. */
#include "model/state.h"

static void core_free(Core *core)
{
    if (core->current && task_is_stand_in(core->current))
        task_free(core->current);
    g_clear_pointer(&core->idle, task_free);
    g_hash_table_unref(core->counter_feeds);
    g_free(core);
}

Core *core_numbered(Model *model, Machine *machine, int32_t number)
{
    Core *core = g_hash_table_lookup(machine->cores, GINT_TO_POINTER(number));
    if (core)
        return core;
    core = g_new(Core, 1);
    *core = (Core){.id = model->catalog->cpus->len,
                   .number = MAX(number, -1),
                   .machine = machine,
                   .counter_feeds = g_hash_table_new(NULL, NULL)};
    g_array_append_vals(model->catalog->cpus, &(Cpu){machine->id, core->number}, 1);
    g_hash_table_insert(machine->cores, GINT_TO_POINTER(number), core);
    return core;
}

/* A stream that names no CPU is taken for one of its own. Its switches show if it is not. */
Core *core_of_stream(Model *model, Machine *machine, const Stream *stream)
{
    return core_numbered(model, machine,
                         stream->cpu >= 0 ? stream->cpu : -1 - (int32_t)stream->index);
}

/* A second machine or boot under one name becomes "name#2". */
static Name unique_name(Model *model, const char *host)
{
    const Catalog *catalog = model->catalog;
    host = *host ? host : "unknown";
    Name name = name_of(model, host);
    for (guint other = 1, twins = 1; other < catalog->hosts->len; other++) {
        if (catalog_host(catalog, other)->name == name)
            name = name_printf(model, "%s#%u", host, ++twins);
    }
    return name;
}

static Machine *machine_new(Model *model, const Stream *stream)
{
    Host host = {
        .end = -1, .name = unique_name(model, stream->host), .boot = name_of(model, stream->boot)};
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){
        .id = model->catalog->hosts->len,
        .tasks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)task_free),
        .inner = g_hash_table_new(g_int64_hash, g_int64_equal),
        .families = g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release),
        .graves = g_hash_table_new(NULL, NULL),
        .cores = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)core_free),
        .tables = g_hash_table_new(g_int64_hash, g_int64_equal),
        .devices = g_hash_table_new(NULL, NULL),
        .requests = requests_new(),
        .first_event = TIME_MAX,
        .blind_since = g_array_new(FALSE, FALSE, sizeof(Time)),
    };
    g_array_append_val(model->catalog->hosts, host);
    machine->nobody = task_new(model, machine, -1);
    return machine;
}

/* Adds to a list those of its items that it lacks. */
static Name joined(Model *model, Name list, const char *items, const char *separator)
{
    const char *known = catalog_text(model->catalog, list);
    g_auto(GStrv) old = g_strsplit(known ? known : "", separator, -1);
    g_auto(GStrv) added = g_strsplit(items, separator, -1);
    g_autoptr(GString) all = g_string_new(known);
    for (char **item = added; *item; item++) {
        if (!g_strv_contains((const char *const *)old, *item))
            g_string_append_printf(all, "%s%s", all->len ? separator : "", *item);
    }
    return all->len ? name_of(model, all->str) : 0;
}

Machine *machine_of(Model *model, const Stream *stream)
{
    g_autofree char *key = g_strconcat(stream->boot, " ", stream->host, NULL);
    Machine *machine = g_hash_table_lookup(model->machines, key);
    if (!machine) {
        machine = machine_new(model, stream);
        g_hash_table_insert(model->machines, g_steal_pointer(&key), machine);
    }
    Host *host = catalog_host(model->catalog, machine->id);
    host->kernel = joined(model, host->kernel, stream->kernel, ", ");
    host->tracers = joined(model, host->tracers, stream->tracer, ", ");
    host->contexts = joined(model, host->contexts, stream->contexts, " ");
    return machine;
}

void machine_free(Machine *machine)
{
    g_hash_table_unref(machine->cores);
    g_hash_table_remove_all(machine->tasks);
    task_free(machine->nobody);
    GHashTable *tables[] = {machine->tasks,  machine->inner,   machine->families, machine->graves,
                            machine->tables, machine->devices, machine->requests};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_array_unref(machine->blind_since);
    g_clear_pointer(&machine->userland, userland_free);
    g_free(machine);
}

static Features for_panels(Features features)
{
    if (features & HAS_WAKING)
        features |= HAS_WAKEUPS;
    if (features & HAS_CALLS && !(features & HAS_CALL_LIST))
        features |= HAS_TRANSFERS;          /* for all we know */
    return features & ~HAS_DESCRIPTOR_DUMP; /* which counts once it has been seen */
}

void feed_learn_features(Model *model, Feed *feed)
{
    Features features = feed->stream->features;
    Core *core = feed->core;
    if (features & ~feed->features & HAS_SWITCHES) {
        core->open_feeds += feed->open;
        core->blind_feeds += feed->blind;
        core->since = MAX(core->since, model->now);
    }
    feed->features = features;
    core->features |= features;
    feed->machine->features |= features;
    catalog_host(model->catalog, feed->machine->id)->features |= for_panels(features);
}
