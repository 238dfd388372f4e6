#include "ui/excerpt.h"

#include "panel/overview.h"
#include "ui/period.h"

enum {
    ROUND_MICROSECONDS = 200 * 1000,
    MAP_BINS = 256,
    FIRST_STRETCH_EVENTS = 2000, /* a stretch is decoded in one go; each is longer than the last */
    MAX_STRETCH_EVENTS = 200 * 1000,
};

struct Gatherer {
    Query query;
    Match *filter, *search;
    unsigned wanted_before, wanted_after;
    GQueue before, after; /* of Entry */
    Range covered;
    double stretch_events;
    bool failed;
};

/* One pass through a stretch of the trace. */
typedef struct {
    Gatherer *gatherer;
    const Catalog *catalog;
    Selection *selection;
    GHashTable *levels; /* log levels by event name, when the filter asks about them */
    GQueue *found;
    unsigned wanted;
    bool keep_last; /* rather than the first */
    Time last, stopped_at;
} Scan;

/* Where the events are, by the history: all of them, and those that may match. */
typedef struct {
    Scan *scan;
    double others[MAP_BINS], candidates[MAP_BINS];
} Map;

static Entry *entry_copy(const Entry *entry)
{
    size_t size = sizeof *entry + strlen(entry->name) + strlen(entry->fields) + 2;
    Entry *copy = g_malloc(size);
    char *name = (char *)(copy + 1), *fields = g_stpcpy(name, entry->name) + 1;
    g_stpcpy(fields, entry->fields);
    *copy = *entry;
    copy->name = name;
    copy->fields = fields;
    return copy;
}

bool entry_matches(const Entry *entry, const Match *match)
{
    if (match_is_empty(match))
        return true;
    char tid[16], cpu[16];
    g_snprintf(tid, sizeof tid, "%d", entry->actor.tid);
    g_snprintf(cpu, sizeof cpu, "%d", entry->cpu);
    const char *known_tid = entry->actor.tid < 0 ? NULL : tid;
    Field fields[] = {{"event", entry->name}, {"task", entry->actor.name},
                      {"task", known_tid},    {"tid", known_tid},
                      {"host", entry->host},  {"cpu", entry->cpu < 0 ? NULL : cpu}};
    return match_test(match, fields, G_N_ELEMENTS(fields), entry->fields);
}

static bool takes(Scan *scan, uint32_t thread, const char *name)
{
    int level = GPOINTER_TO_INT(g_hash_table_lookup(scan->levels, name));
    return selection_has_thread(scan->selection, thread) &&
           selection_has_event(scan->selection, name, level);
}

/* Events of one time are never parted, so that `covered` stays a plain range. */
static void drop_earliest(Scan *scan)
{
    while (scan->found->head && scan->found->length > scan->wanted) {
        GList *first = scan->found->head, *next = first;
        unsigned tied = 0;
        for (; next && ((Entry *)next->data)->time == ((Entry *)first->data)->time; tied++)
            next = next->next;
        if (scan->found->length - tied < scan->wanted)
            return;
        scan->stopped_at = ((Entry *)first->data)->time + 1;
        while (tied--)
            g_free(g_queue_pop_head(scan->found));
    }
}

static bool visit_event(const ListedEvent *event, void *data)
{
    Scan *scan = data;
    if (!scan->keep_last && scan->found->length >= scan->wanted && event->time > scan->last) {
        scan->stopped_at = event->time;
        return false;
    }
    scan->last = event->time;
    const Cpu *cpu = catalog_cpu(scan->catalog, event->cpu);
    if (!selection_has_host(scan->selection, cpu->host) || !takes(scan, event->thread, event->name))
        return true;
    Entry entry = {
        .time = event->time,
        .cpu = event->cpu ? cpu->number : -1,
        .host = catalog_text(scan->catalog, catalog_host(scan->catalog, cpu->host)->name),
        .actor = actor_of(scan->catalog, event->thread, event->time + 1),
        .name = event->name,
        .fields = event->fields,
    };
    if (entry_matches(&entry, scan->gatherer->filter) &&
        entry_matches(&entry, scan->gatherer->search))
        g_queue_push_tail(scan->found, entry_copy(&entry));
    if (scan->keep_last)
        drop_earliest(scan);
    return true;
}

static bool may_be_named(const Scan *scan, uint32_t thread, Field *fields, Field *name)
{
    const Catalog *catalog = scan->catalog;
    uint32_t id = catalog_thread(catalog, thread)->rename;
    do {
        const Rename *rename = id ? &g_array_index(catalog->renames, Rename, id) : NULL;
        name->value = rename ? catalog_text(catalog, rename->name) : NULL;
        unsigned count = (unsigned)(name - fields) + 1;
        if (match_is_possible(scan->gatherer->filter, fields, count) &&
            match_is_possible(scan->gatherer->search, fields, count))
            return true;
        id = rename ? rename->previous : 0;
    } while (id);
    return false;
}

static double *choose_bins(uint32_t id, void *data)
{
    Map *map = data;
    const Catalog *catalog = map->scan->catalog;
    Series series = catalog_series(catalog, id);
    const char *event = catalog_text(catalog, series.a);
    uint32_t thread = catalog_real_thread(catalog, series.thread);
    char tid[16];
    g_snprintf(tid, sizeof tid, "%d", catalog_thread(catalog, thread)->tid);
    Field fields[] = {{"event", event}, {"task", tid}, {"task", NULL}};
    bool possible = event && takes(map->scan, thread, event) &&
                    may_be_named(map->scan, thread, fields, &fields[2]);
    return possible ? map->candidates : map->others;
}

/*
 * The nearest stretch of `rest`, from its start or its end, that is worth decoding.
 * What lies before it has no candidates. Empty when there is none.
 */
static Range next_stretch(Scan *scan, History *history, Range rest)
{
    Map map = {.scan = scan};
    history_bins(history, rest, FACTS(FACT_EVENT), MAP_BINS, choose_bins, &map);
    int step = scan->keep_last ? -1 : 1, first = scan->keep_last ? MAP_BINS - 1 : 0;
    while (first >= 0 && first < MAP_BINS && map.candidates[first] <= 0)
        first += step;
    if (first < 0 || first >= MAP_BINS)
        return (Range){0, 0};

    int last = first;
    double events = map.others[first] + map.candidates[first];
    /* Going forward, decoding stops by itself as soon as there are enough. */
    double wanted = scan->keep_last ? scan->gatherer->stretch_events : MAX_STRETCH_EVENTS;
    while (last + step >= 0 && last + step < MAP_BINS) {
        events += map.others[last + step] + map.candidates[last + step];
        if (events > wanted)
            break;
        last += step;
    }
    /* A little more on both sides, since bins are not exact. */
    int64_t margin = range_length(rest) / MAP_BINS / 1024 + 1;
    Range stretch = {MAX(bin_start(rest, MAP_BINS, MIN(first, last)) - margin, rest.from),
                     MIN(bin_start(rest, MAP_BINS, MAX(first, last) + 1) + margin, rest.to)};
    bool crowded = map.others[first] + map.candidates[first] > 2 * wanted;
    if (!crowded || range_length(rest) <= MAP_BINS)
        return stretch;
    Range finer = next_stretch(scan, history, stretch);
    return range_length(finer) ? finer : stretch;
}

static bool wants_earlier(const Gatherer *gatherer)
{
    return gatherer->before.length < gatherer->wanted_before &&
           gatherer->covered.from > gatherer->query.range.from;
}

static bool wants_later(const Gatherer *gatherer)
{
    return gatherer->after.length < gatherer->wanted_after &&
           gatherer->covered.to < gatherer->query.range.to;
}

static bool read_later(Scan scan, Analysis *analysis, GError **error)
{
    Gatherer *gatherer = scan.gatherer;
    scan.found = &gatherer->after;
    scan.wanted = gatherer->wanted_after;
    Range rest = {gatherer->covered.to, gatherer->query.range.to};
    Range stretch = next_stretch(&scan, analysis_history(analysis), rest);
    scan.stopped_at = range_length(stretch) ? stretch.to : rest.to;
    bool read =
        !range_length(stretch) || analysis_events(analysis, stretch, visit_event, &scan, error);
    gatherer->covered.to = scan.stopped_at;
    return read;
}

static bool read_earlier(Scan scan, Analysis *analysis, GError **error)
{
    Gatherer *gatherer = scan.gatherer;
    GQueue found = G_QUEUE_INIT;
    scan.found = &found;
    scan.wanted = gatherer->wanted_before - gatherer->before.length;
    scan.keep_last = true;
    Range rest = {gatherer->query.range.from, gatherer->covered.from};
    Range stretch = next_stretch(&scan, analysis_history(analysis), rest);
    scan.stopped_at = range_length(stretch) ? stretch.from : rest.from;
    bool read =
        !range_length(stretch) || analysis_events(analysis, stretch, visit_event, &scan, error);
    gatherer->covered.from = scan.stopped_at;
    while (found.length)
        g_queue_push_head(&gatherer->before, g_queue_pop_tail(&found));
    return read;
}

Gatherer *gatherer_new(const Query *query, const GathererOptions *options)
{
    Gatherer *gatherer = g_new0(Gatherer, 1);
    Time anchor = MAX(MIN(options->anchor, query->range.to), query->range.from);
    gatherer->query = *query;
    gatherer->filter = match_new(options->filter);
    gatherer->search = match_new(options->search);
    gatherer->wanted_before = options->before;
    gatherer->wanted_after = options->after;
    gatherer->covered = (Range){anchor, anchor};
    gatherer->stretch_events = FIRST_STRETCH_EVENTS;
    return gatherer;
}

void gatherer_free(Gatherer *gatherer)
{
    match_free(gatherer->filter);
    match_free(gatherer->search);
    g_queue_clear_full(&gatherer->before, g_free);
    g_queue_clear_full(&gatherer->after, g_free);
    g_free(gatherer);
}

bool gatherer_is_finished(const Gatherer *gatherer)
{
    return gatherer->failed || !(wants_earlier(gatherer) || wants_later(gatherer));
}

static GHashTable *find_levels(const Catalog *catalog, const Filter *filter)
{
    GHashTable *levels = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 0; filter && filter->by_level && id < catalog->series.count; id++) {
        Series series = catalog_series(catalog, id);
        if (series.kind == FACT_EVENT && series.a)
            g_hash_table_insert(levels, (char *)catalog_text(catalog, series.a),
                                GINT_TO_POINTER(series.c));
    }
    return levels;
}

bool gatherer_extend(Gatherer *gatherer, Analysis *analysis, GError **error)
{
    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(Selection) selection = selection_new(catalog, &gatherer->query);
    g_autoptr(GHashTable) levels = find_levels(catalog, gatherer->query.filter);
    Scan scan = {
        .gatherer = gatherer, .catalog = catalog, .selection = selection, .levels = levels};
    gint64 deadline = g_get_monotonic_time() + ROUND_MICROSECONDS;
    while (!gatherer_is_finished(gatherer) && g_get_monotonic_time() < deadline) {
        gatherer->failed = (wants_later(gatherer) && !read_later(scan, analysis, error)) ||
                           (wants_earlier(gatherer) && !read_earlier(scan, analysis, error));
        gatherer->stretch_events = MIN(gatherer->stretch_events * 4, MAX_STRETCH_EVENTS);
    }
    return !gatherer->failed;
}

Excerpt *gatherer_excerpt(const Gatherer *gatherer)
{
    Excerpt *excerpt = g_new(Excerpt, 1);
    *excerpt = (Excerpt){g_ptr_array_new_with_free_func(g_free), gatherer->covered,
                         gatherer_is_finished(gatherer)};
    const GQueue *parts[] = {&gatherer->before, &gatherer->after};
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
        for (const GList *link = parts[part]->head; link; link = link->next)
            g_ptr_array_add(excerpt->entries, entry_copy(link->data));
    return excerpt;
}

void excerpt_free(Excerpt *excerpt)
{
    g_ptr_array_unref(excerpt->entries);
    g_free(excerpt);
}

Table *excerpt_table(const Excerpt *excerpt)
{
    static const Column columns[] = {
        {.key = "time", .title = "TIME", .type = COLUMN_MOMENT},
        {.key = "host", .title = "HOST", .type = COLUMN_TEXT},
        {.key = "cpu", .title = "CPU", .type = COLUMN_ID},
        {.key = "tid", .title = "TID", .type = COLUMN_ID},
        {.key = "comm", .title = "NAME", .type = COLUMN_TEXT},
        {.key = "event", .title = "EVENT", .type = COLUMN_TEXT},
        {.key = "fields", .title = "FIELDS", .type = COLUMN_TEXT},
    };
    static const Panel list = {.name = "list", .title = "List", .help = "events"};
    Table *table = g_new(Table, 1);
    *table = (Table){.panel = &list,
                     .columns = g_array_new(false, false, sizeof(Column)),
                     .rows = g_ptr_array_new_with_free_func(g_free),
                     .strings = g_string_chunk_new(1)};
    g_array_append_vals(table->columns, columns, G_N_ELEMENTS(columns));
    for (unsigned i = 0; i < excerpt->entries->len; i++) {
        const Entry *entry = excerpt->entries->pdata[i];
        Cell cells[] = {{.number = entry->time},
                        {.text = entry->host},
                        {.number = entry->cpu < 0 ? UNKNOWN : entry->cpu},
                        {.number = entry->actor.tid < 0 ? UNKNOWN : entry->actor.tid},
                        {.text = entry->actor.name},
                        {.text = entry->name},
                        {.text = entry->fields}};
        Row *row = g_malloc0(sizeof *row + sizeof cells);
        memcpy(row->cells, cells, sizeof cells);
        g_ptr_array_add(table->rows, row);
    }
    return table;
}
