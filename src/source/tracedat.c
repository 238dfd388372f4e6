/* Merges the ring buffers of a trace.dat: one for each CPU of each ftrace instance. */
#include "source/tracedat.h"

#include "base/error.h"
#include "base/heap.h"
#include "source/ftrace.h"
#include "source/worker.h"

#include <stdio.h>

bool tracedat_recognise(const char *path)
{
    static const char magic[] = "\027\010\104tracing";
    char head[sizeof magic - 1];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool found = fread(head, sizeof head, 1, file) == 1 && memcmp(head, magic, sizeof head) == 0;
    fclose(file);
    return found;
}

#ifdef HAVE_TRACECMD

#include <trace-cmd.h>

/* The library exports this without declaring it. */
__attribute__((weak)) const char *tracecmd_get_uname(struct tracecmd_input *handle);

/*
 * A file may hold the formats of events that were never enabled, so features are learned from the
 * events themselves. The first records are held back, to reach the model after what they tell.
 */
enum { HELD_BYTES = 8 << 20, CHUNK_BYTES = 256 * 1024, MAX_CPUS = 1 << 16, EVENT_IDS = 1 << 16 };

typedef struct {
    struct tracecmd_input *instance;
    int place;               /* among the instance's CPUs that have data */
    struct tep_record *next; /* owned */
    int32_t cpu;
    Features features; /* the instance's */
    uint64_t key;
    uint32_t stream;
    int64_t tid; /* as last sent */
} Ring;

typedef struct {
    Worker *worker;
    struct tep_handle *formats;
    Stream stream; /* what all have in common */
    Tracer tracer;
    GArray *rings;
    FtraceRecipe **recipes; /* by event id */
    GHashTable *named;      /* the threads whose saved name has been sent */
    bool has_switches;
    Outbox outbox;
    GString *fields;
} Merge;

#define ring_at(merge, index) (&g_array_index((merge)->rings, Ring, index))

static Time time_of(const struct tep_record *raw)
{
    return (Time)MIN(raw->ts, (uint64_t)TIME_MAX - 1);
}

static void describe(Merge *merge, Ring *ring)
{
    Stream stream = merge->stream;
    stream.cpu = ring->cpu;
    stream.features = ring->features;
    ring->stream = worker_stream(merge->worker, ring->key, &stream);
}

static void add_rings(Merge *merge, struct tracecmd_input *instance)
{
    for (int place = 0; place < MIN(tep_get_cpus(merge->formats), MAX_CPUS); place++) {
        Ring ring = {.instance = instance,
                     .place = place,
                     .next = tracecmd_read_data(instance, place),
                     .key = (uint64_t)g_random_int() << 32 | g_random_int() | 1,
                     .tid = UNKNOWN};
        if (!ring.next)
            continue;
        ring.cpu = ring.next->cpu;
        describe(merge, &ring);
        g_array_append_val(merge->rings, ring);
    }
}

static void learn_features(Merge *merge, const struct tracecmd_input *instance, Features features)
{
    merge->has_switches |= (features & HAS_SWITCHES) != 0;
    for (guint i = 0; i < merge->rings->len; i++) {
        Ring *ring = ring_at(merge, i);
        if (ring->instance == instance) {
            ring->features |= features;
            describe(merge, ring);
        }
    }
}

static Record *add(Merge *merge, const Ring *ring, RecordKind kind, Time time, unsigned words)
{
    return outbox_add(&merge->outbox, kind, time, ring->stream, 0, words);
}

/* The file saves each thread's last name only. Switches tell better, where there are any. */
static void send_context(Merge *merge, Ring *ring, Time time, int64_t tid)
{
    Record *record = add(merge, ring, RECORD_CONTEXT, time, sizeof record->context / 8);
    record->context.tid = ring->tid = tid;
    record->context.pid = record->context.ppid = UNKNOWN;
    record->context.vtid = record->context.vpid = record->context.pid_ns = UNKNOWN;
    record->context.comm = (Comm){0};
    if (!merge->has_switches && tid > 0 && tid <= INT32_MAX &&
        g_hash_table_add(merge->named, GINT_TO_POINTER(tid)) &&
        tep_is_pid_registered(merge->formats, (int)tid))
        g_strlcpy(record->context.comm.bytes, tep_data_comm_from_pid(merge->formats, (int)tid),
                  sizeof(Comm));
}

static void take_event(Merge *merge, Ring *ring)
{
    struct tep_record *raw = ring->next;
    Time time = time_of(raw);
    if (raw->missed_events) {
        Record *record = add(merge, ring, RECORD_GAP_END, time, 2);
        record->gap.events = CLAMP(raw->missed_events, 0, INT64_C(1) << 40);
        record->gap.packets = raw->missed_events < 0; /* a page at least, when none counted them */
        add(merge, ring, RECORD_STREAM_BEGIN, time, 0);
    }
    int id = raw->size >= (int)sizeof(uint16_t) ? tep_data_type(merge->formats, raw) : 0;
    FtraceRecipe **slot = &merge->recipes[(unsigned)id % EVENT_IDS];
    if (G_UNLIKELY(!*slot))
        *slot = ftrace_recipe_new(merge->worker, merge->formats, id);
    const FtraceRecipe *recipe = *slot;
    if (G_UNLIKELY(recipe->rule.features & ~ring->features))
        learn_features(merge, ring->instance, recipe->rule.features);
    int64_t tid = ftrace_number(recipe->tid, raw);
    if (tid != ring->tid)
        send_context(merge, ring, time, tid);
    ftrace_apply(recipe, &merge->tracer, raw, time, ring->stream, &merge->outbox,
                 range_holds(merge->worker->fields, time) ? merge->fields : NULL);
}

/* Tracing starts and stops on all CPUs at once, so each ring covers the whole file but its gaps. */
static void merge_rings(Merge *merge)
{
    guint count = merge->rings->len;
    g_autofree HeapEntry *entries = g_new0(HeapEntry, count + 1);
    Heap heap = {entries, 0};
    for (guint i = 0; i < count; i++)
        heap_push(&heap, (HeapEntry){time_of(ring_at(merge, i)->next), i});
    for (guint i = 0; i < count; i++) {
        const Ring *ring = ring_at(merge, i);
        add(merge, ring, ring->next->missed_events ? RECORD_GAP_BEGIN : RECORD_STREAM_BEGIN,
            entries[0].time, 0);
    }
    while (heap.count) {
        HeapEntry top = entries[0];
        Ring *ring = ring_at(merge, top.number);
        take_event(merge, ring);
        tracecmd_free_record(ring->next);
        ring->next = tracecmd_read_data(ring->instance, ring->place);
        if (ring->next && ring->next->missed_events)
            add(merge, ring, RECORD_GAP_BEGIN, top.time, 0);
        if (ring->next)
            heap_replace_top(&heap, (HeapEntry){time_of(ring->next), top.number});
        else
            heap_pop(&heap);
        if (merge->outbox.length >= (merge->outbox.sent ? CHUNK_BYTES : HELD_BYTES))
            outbox_send(&merge->outbox, merge->worker, 0, merge->outbox.length);
    }
    for (guint i = 0; i < count; i++)
        add(merge, ring_at(merge, i), RECORD_STREAM_END, merge->outbox.reached, 0);
    outbox_send(&merge->outbox, merge->worker, 0, merge->outbox.length);
}

static void add_instances(Merge *merge, struct tracecmd_input *file, const char *path)
{
    add_rings(merge, file);
    for (int i = 0; i < tracecmd_buffer_instances(file); i++) {
        struct tracecmd_input *instance = tracecmd_buffer_instance_handle(file, i);
        g_autofree char *line = g_strdup_printf("%s: cannot read its instance '%s'", path,
                                                tracecmd_buffer_instance_name(file, i));
        if (instance)
            add_rings(merge, instance);
        else
            worker_say(merge->worker, MESSAGE_DAMAGE, 0, line);
    }
}

/* The process ends after this, which frees the library's memory faster than closing would. */
bool serve_tracedat(Worker *worker, GVariant *job, GError **error)
{
    const char *path = g_variant_get_bytestring(job);
    ftrace_parse_lazily(worker->fields.to > worker->fields.from);
    tracecmd_set_loglevel(worker->verbose ? TEP_LOG_WARNING : TEP_LOG_NONE);
    struct tracecmd_input *file = tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
    if (!file)
        return fail(error, "%s is a trace.dat that libtracecmd cannot read: cut short or corrupt",
                    path);

    enum { SYSTEM, HOST, RELEASE, MACHINE, UNAME_WORDS };
    const char *uname = tracecmd_get_uname ? tracecmd_get_uname(file) : NULL;
    g_auto(GStrv) words = g_strsplit(uname ? uname : "", " ", UNAME_WORDS);
    bool told = g_strv_length(words) == UNAME_WORDS;
    g_autofree char *kernel = told ? g_strjoin(" ", words[SYSTEM], words[RELEASE], NULL) : NULL;
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(Ring));
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) fields = g_string_new(NULL);
    Merge merge = {
        .worker = worker,
        .formats = tracecmd_get_tep(file),
        .stream = {.host = told ? words[HOST] : "",
                   .boot = "",
                   .kernel = told ? kernel : "",
                   .tracer = "ftrace",
                   .contexts = "tid"},
        .tracer = {.dialect = DIALECT_FTRACE, .kernel = told ? kernel_number(words[RELEASE]) : 0},
        .rings = rings,
        .recipes = g_new0(FtraceRecipe *, EVENT_IDS),
        .named = named,
        .fields = fields,
    };
    add_instances(&merge, file, path);
    merge_rings(&merge);
    link_send(worker->link, MESSAGE_END, 0, NULL, 0);
    for (int id = 0; id < EVENT_IDS; id++)
        g_clear_pointer(&merge.recipes[id], ftrace_recipe_free);
    g_free(merge.recipes);
    outbox_clear(&merge.outbox);
    return true;
}

#else

bool serve_tracedat(G_GNUC_UNUSED Worker *worker, GVariant *job, GError **error)
{
    return fail(error, "%s is a trace.dat, and this lttngtop was built without libtracecmd",
                g_variant_get_bytestring(job));
}

#endif
