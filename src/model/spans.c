/* Pairs the events that begin and end the user's spans. */
#include "model/userland.h"

typedef struct {
    uint32_t thread;
    Time began;
} Beginning;

/* The open spans that the same event would end. It ends the latest. */
typedef struct {
    Key key; /* the span's name, whose it is, and the key field's value */
    GArray *beginnings;
} Nest;

static guint hash_key(gconstpointer key)
{
    return key_hash(*(const Key *)key);
}

static gboolean keys_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

static void nest_free(Nest *nest)
{
    g_array_unref(nest->beginnings);
    g_free(nest);
}

GHashTable *spans_new(void)
{
    return g_hash_table_new_full(hash_key, keys_equal, (GDestroyNotify)nest_free, NULL);
}

static void begin(GHashTable *spans, Key key, Beginning beginning)
{
    Nest *nest = g_hash_table_lookup(spans, &key);
    if (!nest) {
        nest = g_new(Nest, 1);
        *nest = (Nest){key, g_array_new(FALSE, FALSE, sizeof(Beginning))};
        g_hash_table_add(spans, nest);
    }
    g_array_append_val(nest->beginnings, beginning);
}

static void end(Model *model, GHashTable *spans, Key key)
{
    Nest *nest = g_hash_table_lookup(spans, &key);
    if (!nest)
        return;
    guint last = nest->beginnings->len - 1;
    Beginning beginning = g_array_index(nest->beginnings, Beginning, last);
    STATE(model, model->now, model->now - beginning.began, FACT_SPAN, beginning.thread,
          key.word[0]);
    g_array_set_size(nest->beginnings, last);
    if (!last)
        g_hash_table_remove(spans, &key);
}

/* A key in user space means something in its process, and one in the kernel on the whole host. */
void take_span_mark(Model *model, const Feed *feed, Name name, const Record *record)
{
    if (!feed->last_thread)
        return;
    bool user = feed->stream->user, keyed = record->mark.keyed;
    Userland *userland = userland_of(feed->machine);
    const Thread *thread = catalog_thread(model->catalog, feed->last_thread);
    const Process *process = catalog_process(model->catalog, thread->process);
    bool has_process = process->pid >= 0 || process->vpid >= 0;
    uint32_t owner = !keyed ? feed->last_thread : user && has_process ? thread->process : 0;
    uint64_t value = record->mark.key;
    Key key = {{name, owner, (uint32_t)value, value >> 32}};

    bool blind = user ? userland->blind_feeds : feed->machine->blind_feeds;
    bool pairable = !blind && (keyed || thread->tid >= 0 || thread->vtid >= 0);
    if (pairable && record->mark.ends)
        end(model, userland->spans[user], key);
    else if (pairable)
        begin(userland->spans[user], key, (Beginning){feed->last_thread, model->now});
    else if (!record->mark.ends)
        STATE(model, model->now, 0, FACT_SPAN_UNENDED, feed->last_thread, name);
}

void spans_peek(Model *model, GHashTable *spans, FactSink sink)
{
    GHashTableIter nests;
    g_hash_table_iter_init(&nests, spans);
    for (const Nest *nest; g_hash_table_iter_next(&nests, (gpointer *)&nest, NULL);) {
        for (guint i = 0; i < nest->beginnings->len; i++) {
            Beginning beginning = g_array_index(nest->beginnings, Beginning, i);
            state_fact_to(model, sink,
                          SERIES(FACT_SPAN_UNENDED, beginning.thread, nest->key.word[0]),
                          beginning.began, 0);
        }
    }
}
