#include "ui/listing.h"

#include "panel/overview.h"
#include "ui/period.h"

enum {
    ROUND_MICROSECONDS = 200 * 1000,
    MAP_BINS = 256,
    FIRST_STRETCH_EVENTS = 2000, /* a stretch is decoded in one go; each is longer than the last */
    MAX_STRETCH_EVENTS = 200 * 1000,
};

struct Listing {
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
    Listing *listing;
    const Catalog *catalog;
    Selection *selection;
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
    return selection_has_thread(scan->selection, thread) &&
           selection_has_event(scan->selection, name, 0);
}

/* Events of one time are never parted, so that `covered` stays a plain range. */
static void drop_earliest(Scan *scan)
{
    while (scan->found->length > scan->wanted) {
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
    if (entry_matches(&entry, scan->listing->filter) &&
        entry_matches(&entry, scan->listing->search))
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
        if (match_is_possible(scan->listing->filter, fields, count) &&
            match_is_possible(scan->listing->search, fields, count))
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
    double wanted = scan->listing->stretch_events;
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

static bool wants_earlier(const Listing *listing)
{
    return listing->before.length < listing->wanted_before &&
           listing->covered.from > listing->query.range.from;
}

static bool wants_later(const Listing *listing)
{
    return listing->after.length < listing->wanted_after &&
           listing->covered.to < listing->query.range.to;
}

static bool read_later(Scan scan, Analysis *analysis, GError **error)
{
    Listing *listing = scan.listing;
    scan.found = &listing->after;
    scan.wanted = listing->wanted_after;
    Range rest = {listing->covered.to, listing->query.range.to};
    Range stretch = next_stretch(&scan, analysis_history(analysis), rest);
    scan.stopped_at = range_length(stretch) ? stretch.to : rest.to;
    bool read =
        !range_length(stretch) || analysis_events(analysis, stretch, visit_event, &scan, error);
    listing->covered.to = scan.stopped_at;
    return read;
}

static bool read_earlier(Scan scan, Analysis *analysis, GError **error)
{
    Listing *listing = scan.listing;
    GQueue found = G_QUEUE_INIT;
    scan.found = &found;
    scan.wanted = listing->wanted_before - listing->before.length;
    scan.keep_last = true;
    Range rest = {listing->query.range.from, listing->covered.from};
    Range stretch = next_stretch(&scan, analysis_history(analysis), rest);
    scan.stopped_at = range_length(stretch) ? stretch.from : rest.from;
    bool read =
        !range_length(stretch) || analysis_events(analysis, stretch, visit_event, &scan, error);
    listing->covered.from = scan.stopped_at;
    while (found.length)
        g_queue_push_head(&listing->before, g_queue_pop_tail(&found));
    return read;
}

Listing *listing_new(const Query *query, const ListingOptions *options)
{
    Listing *listing = g_new0(Listing, 1);
    Time anchor = MAX(MIN(options->anchor, query->range.to), query->range.from);
    listing->query = *query;
    listing->filter = match_new(options->filter);
    listing->search = match_new(options->search);
    listing->wanted_before = options->before;
    listing->wanted_after = options->after;
    listing->covered = (Range){anchor, anchor};
    listing->stretch_events = FIRST_STRETCH_EVENTS;
    return listing;
}

void listing_free(Listing *listing)
{
    match_free(listing->filter);
    match_free(listing->search);
    g_queue_clear_full(&listing->before, g_free);
    g_queue_clear_full(&listing->after, g_free);
    g_free(listing);
}

bool listing_is_finished(const Listing *listing)
{
    return listing->failed || !(wants_earlier(listing) || wants_later(listing));
}

bool listing_extend(Listing *listing, Analysis *analysis, GError **error)
{
    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(Selection) selection = selection_new(catalog, &listing->query);
    Scan scan = {.listing = listing, .catalog = catalog, .selection = selection};
    gint64 deadline = g_get_monotonic_time() + ROUND_MICROSECONDS;
    while (!listing_is_finished(listing) && g_get_monotonic_time() < deadline) {
        listing->failed = (wants_later(listing) && !read_later(scan, analysis, error)) ||
                          (wants_earlier(listing) && !read_earlier(scan, analysis, error));
        listing->stretch_events = MIN(listing->stretch_events * 4, MAX_STRETCH_EVENTS);
    }
    return !listing->failed;
}

Excerpt *listing_excerpt(const Listing *listing)
{
    Excerpt *excerpt = g_new(Excerpt, 1);
    *excerpt = (Excerpt){g_ptr_array_new_with_free_func(g_free), listing->covered,
                         listing_is_finished(listing)};
    const GQueue *parts[] = {&listing->before, &listing->after};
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
