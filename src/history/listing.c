#include "history/listing.h"

enum { PATIENCE_MS = 1000, PAGE_BYTES = 256 * 1024, BACKLOG_PAGES = 64 };

/* The history's events in a window of time that moves along with the reader. */
typedef struct {
    const Catalog *catalog;
    History *history;
    Range window;
    int64_t length;
    GArray *facts; /* in time order */
    guint next;
} Ledger;

static void collect(const Fact *fact, void *facts)
{
    g_array_append_vals(facts, fact, 1);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    Time first = ((const Fact *)a)->time, second = ((const Fact *)b)->time;
    return (first > second) - (first < second);
}

static void move_window(Ledger *ledger, Time time)
{
    enum { ENOUGH = 32 * 1024 };
    ledger->length = ledger->facts->len < ENOUGH ? MIN(2 * ledger->length, SECOND)
                                                 : MAX(ledger->length / 2, MILLISECOND);
    ledger->window = (Range){time, time + ledger->length};
    ledger->next = 0;
    history_scan(ledger->history, ledger->window, FACTS(FACT_EVENT), collect,
                 g_array_set_size(ledger->facts, 0));
    g_array_sort(ledger->facts, compare_times);
}

/* Events and their facts come in the same order, so the first one left of that name is its own. */
static uint32_t thread_of(Ledger *ledger, const Event *event)
{
    Time time = event->record->time;
    if (!range_holds(ledger->window, time))
        move_window(ledger, time);
    Fact *facts = (Fact *)ledger->facts->data;
    while (ledger->next < ledger->facts->len && facts[ledger->next].time < time)
        ledger->next++;
    for (guint i = ledger->next; i < ledger->facts->len && facts[i].time == time; i++) {
        Series series = catalog_series(ledger->catalog, facts[i].series);
        if (!facts[i].value &&
            strcmp(catalog_text(ledger->catalog, series.a), event->type->name) == 0) {
            facts[i].value = 1;
            return series.thread;
        }
    }
    return 0;
}

static uint32_t cpu_of(const Catalog *catalog, uint32_t host, int32_t number)
{
    for (guint cpu = 1; cpu < catalog->cpus->len; cpu++) {
        if (catalog_cpu(catalog, cpu)->number == number &&
            (!host || catalog_cpu(catalog, cpu)->host == host))
            return cpu;
    }
    return 0;
}

static uint32_t known_thread(const Catalog *catalog, uint32_t thread)
{
    thread = catalog_real_thread(catalog, thread);
    return catalog_thread(catalog, thread)->flags & THREAD_NOBODY ? 0 : thread;
}

bool listing_decode(Inputs *inputs, const Catalog *catalog, History *history, Range range,
                    EventVisitor visit, void *data, GError **error)
{
    Reader *reader = reader_open(inputs, &(ReadOptions){range, range}, error);
    if (!reader)
        return false;
    g_autoptr(GArray) facts = g_array_new(FALSE, FALSE, sizeof(Fact));
    Ledger ledger = {.catalog = catalog, .history = history, .length = MILLISECOND, .facts = facts};
    ReadStatus status;
    for (Event event; (status = reader_next(reader, &event, PATIENCE_MS, error)) < READ_END;) {
        if (status == READ_AGAIN || !record_is_event(event.record) ||
            event.record->time < range.from || event.record->flags & RECORD_REPEATED)
            continue;
        if (event.record->time >= range.to)
            break;
        uint32_t thread = thread_of(&ledger, &event);
        ListedEvent listed = {
            event.record->time,
            cpu_of(catalog, catalog_thread(catalog, thread)->host, event.stream->cpu),
            known_thread(catalog, thread), event.type->name, record_fields(event.record)};
        if (!visit(&listed, data))
            break;
    }
    reader_close(reader);
    return status != READ_FAILED;
}

/* Followed by the fields. */
typedef struct {
    Time time;
    uint32_t cpu, thread;
    const char *name; /* the reader's */
    size_t size;
} Entry;

typedef struct {
    size_t used;
    Time last;
    uint64_t entries[PAGE_BYTES / sizeof(uint64_t)];
} Page;

struct Backlog {
    GQueue pages;
};

Backlog *backlog_new(void)
{
    return g_new0(Backlog, 1);
}

void backlog_free(Backlog *backlog)
{
    g_queue_clear_full(&backlog->pages, g_free);
    g_free(backlog);
}

void backlog_add(Backlog *backlog, const Event *event, const Insight *insight)
{
    if (!record_is_event(event->record) || event->record->flags & RECORD_REPEATED)
        return;
    const char *fields = record_fields(event->record);
    size_t length = strlen(fields) + 1, size = sizeof(Entry) + ((length + 7) & ~(size_t)7);
    Page *page = g_queue_peek_tail(&backlog->pages);
    if (!page || page->used + size > PAGE_BYTES) {
        page = backlog->pages.length < BACKLOG_PAGES ? g_new(Page, 1)
                                                     : g_queue_pop_head(&backlog->pages);
        page->used = 0;
        g_queue_push_tail(&backlog->pages, page);
    }
    Entry *entry = (Entry *)((char *)page->entries + page->used);
    *entry = (Entry){event->record->time, insight->cpu, insight->thread, event->type->name, size};
    memcpy(entry + 1, fields, length);
    page->used += size;
    page->last = entry->time;
}

void backlog_visit(const Backlog *backlog, const Catalog *catalog, Range range, EventVisitor visit,
                   void *data)
{
    for (const GList *link = backlog->pages.head; link; link = link->next) {
        const Page *page = link->data;
        for (size_t at = 0; at < page->used && page->last >= range.from;) {
            const Entry *entry = (const Entry *)((const char *)page->entries + at);
            ListedEvent listed = {entry->time, entry->cpu, known_thread(catalog, entry->thread),
                                  entry->name, (const char *)(entry + 1)};
            if (entry->time >= range.to || (entry->time >= range.from && !visit(&listed, data)))
                return;
            at += entry->size;
        }
    }
}
