/*
 * A worker's share of the pieces. It always decodes the piece that has reached the least time,
 * so that it sends records in about the order in which the reader merges them.
 */
#include "base/error.h"
#include "base/heap.h"
#include "base/scratch.h"
#include "source/stage.h"

/* A graph parses the metadata, which is dear, so each takes many pieces. The first takes few. */
enum {
    FIRST_BATCH_PIECES = 64,
    BATCH_PIECES = 512,
    BATCH_COPIED_BYTES = 64 << 20,
    SCRATCH_BYTES = 8 << 20,
    CHUNK_BYTES = 64 * 1024,
    MANY_PIECES = 32,
};

typedef struct {
    const char *metadata, *shown;
    Framing framing;
} TraceCopy;

typedef struct {
    char *folder;
    Graph *graph;
    Translator *translator;
    unsigned unfinished;
} Batch;

typedef struct {
    Assignment given;
    const char *path, *shown;
    Batch *batch;
    unsigned port;
    Track *track;
    bool linked, finished;
} Job;

typedef struct {
    Worker *worker;
    const bt_component_class_source *source;
    GHashTable *traces; /* of TraceCopy, by number */
    Job *jobs;          /* by the time that they begin */
    uint32_t count;
    unsigned batches;
    const char *scratch;
} Decoder;

static void close_batch(Batch *batch)
{
    g_clear_pointer(&batch->translator, translator_free);
    g_clear_pointer(&batch->graph, graph_close);
    scratch_remove(batch->folder);
    g_free(batch->folder);
    g_free(batch);
}

static void finish(Decoder *decoder, Job *job, const char *shown, const char *cause)
{
    uint32_t number = job->given.number;
    if (job->track) {
        g_assert(job->batch);
        track_finish(job->track, cause || job->given.piece.cut);
        Outbox *outbox = track_outbox(job->track);
        outbox_send(outbox, decoder->worker, number, outbox->length);
        g_clear_pointer(&job->track, track_free);
        graph_release(job->batch->graph, job->port);
        if (job->given.piece.cut)
            cause = NULL; /* the plan has told of it */
    }
    if (cause) {
        g_autofree char *line = g_strconcat(shown, ": ", cause, NULL);
        worker_say(decoder->worker, MESSAGE_DAMAGE, number, line);
    }
    link_send(decoder->worker->link, MESSAGE_END, number, NULL, 0);
    job->finished = true;
    if (job->batch && --job->batch->unfinished == 0)
        close_batch(job->batch);
    job->batch = NULL;
}

/* Stages the next pieces of the first one's trace, and gives their places among the jobs. */
static GArray *stage_batch(Decoder *decoder, uint32_t first, const char *folder)
{
    const Piece *leader = &decoder->jobs[first].given.piece;
    const TraceCopy *trace = g_hash_table_lookup(decoder->traces, GUINT_TO_POINTER(leader->trace));
    GArray *members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    /* Babeltrace scans a file that has no index, and one bad file would fail the others. */
    guint limit = !leader->excerpt.packets ? 1 : first ? BATCH_PIECES : FIRST_BATCH_PIECES;
    uint64_t copied = 0;
    for (uint32_t i = first;
         i < decoder->count && members->len < limit && copied < BATCH_COPIED_BYTES; i++) {
        Job *job = &decoder->jobs[i];
        if (job->finished || job->batch || job->given.piece.trace != leader->trace)
            continue;
        g_autofree char *name = g_strdup_printf("%u", i);
        g_autoptr(GError) error = NULL;
        if (!stage_add(folder, name, job->path, &trace->framing, &job->given.piece, &job->linked,
                       &error)) {
            finish(decoder, job, job->shown, error->message);
            continue;
        }
        copied += job->linked ? 0 : job->given.piece.size;
        g_array_append_val(members, i);
    }
    return members;
}

static bool have_changed(const Decoder *decoder, const GArray *members)
{
    for (guint i = 0; i < members->len; i++) {
        const Job *job = &decoder->jobs[g_array_index(members, uint32_t, i)];
        if (job->linked && !stage_is_unchanged(job->path, &job->given.piece))
            return true;
    }
    return false;
}

/* A port's name ends with the path of its file, whose name is the job's place. */
static void assign_ports(Decoder *decoder, Batch *batch)
{
    batch->translator = translator_new(decoder->worker);
    for (unsigned port = 0; port < graph_port_count(batch->graph); port++) {
        const char *slash = strrchr(graph_port_name(batch->graph, port), '/');
        guint64 place;
        if (slash &&
            g_ascii_string_to_unsigned(slash + 1, 10, 0, decoder->count - 1, &place, NULL)) {
            decoder->jobs[place].batch = batch;
            decoder->jobs[place].port = port;
            batch->unfinished++;
        }
    }
}

/* May leave the job without a batch, when its file changed meanwhile. */
static bool open_batch(Decoder *decoder, uint32_t first, GError **error)
{
    const Piece *leader = &decoder->jobs[first].given.piece;
    const TraceCopy *trace = g_hash_table_lookup(decoder->traces, GUINT_TO_POINTER(leader->trace));
    Batch *batch = g_new0(Batch, 1);
    batch->folder = g_strdup_printf("%s/%u", decoder->scratch, decoder->batches++);
    if (!stage_begin(batch->folder, trace->metadata, error)) {
        close_batch(batch);
        return false;
    }
    g_autoptr(GArray) members = stage_batch(decoder, first, batch->folder);
    g_autoptr(GError) refusal = NULL;
    bt_value *parameters = graph_inputs(batch->folder);
    if (members->len)
        batch->graph =
            graph_open(decoder->source, parameters, false, decoder->worker->verbose, &refusal);
    bt_value_put_ref(parameters);

    bool changed = have_changed(decoder, members);
    if (batch->graph && !changed)
        assign_ports(decoder, batch);
    for (guint i = 0; i < members->len && !changed; i++) {
        Job *job = &decoder->jobs[g_array_index(members, uint32_t, i)];
        if (job->batch)
            continue;
        g_autofree char *cause = g_strdup_printf("Babeltrace cannot read it%s: %s",
                                                 leader->excerpt.packets ? "" : ", or its metadata",
                                                 refusal ? refusal->message : "no port");
        finish(decoder, job, leader->excerpt.packets ? trace->shown : job->shown, cause);
    }
    if (!batch->unfinished)
        close_batch(batch);
    return true;
}

/* Decodes and sends one chunk. */
static void advance(Decoder *decoder, Job *job, size_t chunk_bytes)
{
    Outbox *outbox = track_outbox(job->track);
    g_autoptr(GError) error = NULL;
    PullStatus status;
    do
        status = graph_pull(job->batch->graph, job->port, track_take, job->track, &error);
    while (status == PULL_MORE && outbox->length < chunk_bytes && !job->given.careful);

    if (status == PULL_MORE) {
        outbox_send(outbox, decoder->worker, job->given.number, track_settled(job->track));
        return;
    }
    g_autofree char *cause =
        status != PULL_FAILED
            ? NULL
            : g_strdup_printf("unreadable after byte %" G_GUINT64_FORMAT " (%s)",
                              job->given.piece.offset,
                              error ? error->message : "a timestamp lies outside its packet");
    finish(decoder, job, job->shown, cause);
}

static bool decode_all(Decoder *decoder, GError **error)
{
    Whereabouts *whereabouts = link_whereabouts(decoder->worker->link);
    g_autofree HeapEntry *entries = g_new(HeapEntry, decoder->count);
    Heap active = {entries, 0};
    for (uint32_t next = 0; next < decoder->count || active.count;) {
        bool start = next < decoder->count &&
                     (!active.count || decoder->jobs[next].given.piece.begin <= entries[0].time);
        Job *job = &decoder->jobs[start ? next : entries[0].number];
        whereabouts->piece = job->given.number;
        whereabouts->opening = start;
        if (!start) {
            advance(decoder, job, active.count > MANY_PIECES ? CHUNK_BYTES / 4 : CHUNK_BYTES);
            if (job->finished)
                heap_pop(&active);
            else
                heap_replace_top(&active,
                                 (HeapEntry){track_outbox(job->track)->reached, entries[0].number});
        } else if (job->finished) {
            next++;
        } else if (job->batch) {
            job->track = track_new(job->batch->translator, &job->given.piece.excerpt);
            heap_push(&active, (HeapEntry){job->given.piece.begin, next++});
        } else if (!open_batch(decoder, next, error)) {
            return false;
        }
    }
    return true;
}

/* What the job holds lasts as long as the worker does. */
bool serve_pieces(Worker *worker, GVariant *job, GError **error)
{
    Decoder decoder = {.worker = worker, .traces = g_hash_table_new(NULL, NULL)};
    GHashTable *files = g_hash_table_new(NULL, NULL);
    GVariantIter *traces, *paths;
    GVariant *assignments;
    g_variant_get(job, "(a{u(ayay)}a{u(ayay)}@ay)", &traces, &paths, &assignments);

    uint32_t number;
    size_t metadata_bytes = 0;
    for (TraceCopy trace;
         g_variant_iter_next(traces, "{u(^&ay^&ay)}", &number, &trace.metadata, &trace.shown);) {
        g_autoptr(GString) text = g_string_new(trace.metadata);
        framing_init(&trace.framing);
        metadata_frame(text, &trace.framing);
        metadata_bytes = MAX(metadata_bytes, text->len);
        g_hash_table_insert(decoder.traces, GUINT_TO_POINTER(number),
                            g_memdup2(&trace, sizeof trace));
    }
    for (const char *names[2];
         g_variant_iter_next(paths, "{u(^&ay^&ay)}", &number, &names[0], &names[1]);)
        g_hash_table_insert(files, GUINT_TO_POINTER(number), g_memdup2(names, sizeof names));

    decoder.count = g_variant_get_size(assignments) / sizeof(Assignment);
    decoder.jobs = g_new0(Job, decoder.count);
    for (uint32_t i = 0; i < decoder.count; i++) {
        Job *one = &decoder.jobs[i];
        memcpy(&one->given, (const Assignment *)g_variant_get_data(assignments) + i,
               sizeof one->given);
        const char **names = g_hash_table_lookup(files, GUINT_TO_POINTER(one->given.piece.file));
        one->path = names[0];
        one->shown = names[1];
    }

    if (!(decoder.source = graph_find_source("ctf", "fs", false, error)) ||
        !(decoder.scratch = scratch_new(SCRATCH_BYTES + 2 * metadata_bytes, error)))
        return false;
    g_strlcpy(link_whereabouts(worker->link)->scratch, decoder.scratch, PATH_MAX);
    return decode_all(&decoder, error);
}
