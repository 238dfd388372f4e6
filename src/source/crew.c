#include "source/crew.h"

#include "base/error.h"
#include "source/stage.h"

#include <sys/resource.h>

/* Beyond this many workers the merge is the limit; and one starts faster than it decodes so little.
 */
enum { USUAL_JOBS = 8, MOST_FOR_OPEN_FILES = 32, BYTES_FOR_A_WORKER = 256 * 1024 };

struct Member {
    Link *link;
    GArray *share;           /* the places of its deliveries, by the time that they begin */
    GArray *streams, *types; /* the crew's numbers, by its own */
    GArray *cut;             /* the streams of a broken connection, until there is a new one */
    uint64_t bytes;
};

static void member_free(Member *member)
{
    g_clear_pointer(&member->link, link_close);
    g_array_unref(member->share);
    g_array_unref(member->streams);
    g_array_unref(member->types);
    g_array_unref(member->cut);
    g_free(member);
}

static Member *add_member(Crew *crew)
{
    Member *member = g_new0(Member, 1);
    member->share = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    member->streams = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    member->types = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    member->cut = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_ptr_array_add(crew->members, member);
    return member;
}

static Delivery *shared_delivery(const Crew *crew, const Member *member, guint index)
{
    return crew_delivery(crew, g_array_index(member->share, uint32_t, index));
}

static const char *metadata_of(Crew *crew, const Trace *trace)
{
    char *text = g_hash_table_lookup(crew->metadata, trace);
    if (!text) {
        Slimming slimming =
            !(crew->inputs->plan->shortcuts & SHORTCUT_METADATA) ? SLIM_NOTHING
            : crew->options.fields.to > crew->options.fields.from || crew->inputs->options->spans
                ? SLIM_NAMES
                : SLIM_UNREAD;
        text = g_string_free(metadata_rewrite(trace->text, slimming), FALSE);
        g_hash_table_insert(crew->metadata, (gpointer)trace, text);
    }
    return text;
}

static GVariant *describe_pieces(Crew *crew, const Member *member)
{
    const Plan *plan = crew->inputs->plan;
    GVariantBuilder traces, files;
    g_variant_builder_init(&traces, G_VARIANT_TYPE("a{u(ayay)}"));
    g_variant_builder_init(&files, G_VARIANT_TYPE("a{u(ayay)}"));
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) assignments = g_array_new(FALSE, TRUE, sizeof(Assignment));
    for (guint i = 0; i < member->share->len; i++) {
        const Delivery *delivery = shared_delivery(crew, member, i);
        if (delivery->ended)
            continue;
        const Piece *piece = delivery->piece;
        Trace *trace = plan->traces->pdata[piece->trace];
        StreamFile *file = plan_file(plan, piece->file);
        if (g_hash_table_add(told, trace))
            g_variant_builder_add(&traces, "{u(^ay^ay)}", piece->trace, metadata_of(crew, trace),
                                  trace->shown);
        if (g_hash_table_add(told, file))
            g_variant_builder_add(&files, "{u(^ay^ay)}", piece->file, file->path, file->shown);
        Assignment assignment = {*piece, g_array_index(member->share, uint32_t, i),
                                 delivery->crashes > 0};
        g_array_append_val(assignments, assignment);
    }
    return g_variant_new("(a{u(ayay)}a{u(ayay)}@ay)", &traces, &files,
                         g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, assignments->data,
                                                   assignments->len * sizeof(Assignment), 1));
}

static bool launch(Crew *crew, Member *member, GError **error)
{
    static const char *const no_spans[] = {NULL};
    const SourceOptions *options = crew->inputs->options;
    const Delivery *first = shared_delivery(crew, member, 0);
    const Source *source = first->source;
    const char *kind = !source ? "pieces" : first->crashes ? "live again" : source->kind;
    g_array_set_size(member->streams, 0);
    g_array_set_size(member->types, 1);
    GVariant *job = g_variant_new(
        JOB_FORMAT, kind, crew->options.fields.from, crew->options.fields.to, options->verbose,
        options->spans ? (const char *const *)options->spans : no_spans,
        source ? g_variant_new_bytestring(source->argument) : describe_pieces(crew, member));
    return (member->link = link_spawn(job, options->verbose, error)) != NULL;
}

static int compare_beginnings(gconstpointer first, gconstpointer second, gpointer data)
{
    const Crew *crew = data;
    Time a = crew_delivery(crew, *(const uint32_t *)first)->piece->begin;
    Time b = crew_delivery(crew, *(const uint32_t *)second)->piece->begin;
    return (a > b) - (a < b);
}

/* A worker has a file open for each of its streams, and may get more than its share of them. */
static uint64_t workers_for_open_files(const Plan *plan)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return 1;
    return MIN(2 * (uint64_t)plan->lanes / MAX(files.rlim_max, 1) + 1, MOST_FOR_OPEN_FILES);
}

/* In time order, each piece goes to the worker that has the least so far. */
static void share_pieces(Crew *crew)
{
    const Plan *plan = crew->inputs->plan;
    Range range = crew->options.range;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint64_t bytes = 0;
    for (guint i = 0; i < plan->pieces->len; i++) {
        const Piece *piece = plan_piece(plan, i);
        if (piece->begin >= range.to || (piece->excerpt.end && piece->excerpt.end < range.from))
            continue;
        g_array_append_val(order, crew->deliveries->len);
        g_array_append_vals(crew->deliveries, &(Delivery){.piece = piece}, 1);
        bytes += piece->size;
    }
    g_array_sort_with_data(order, compare_beginnings, crew);

    int asked = crew->inputs->options->jobs;
    uint64_t jobs =
        asked ? (uint64_t)asked
              : MIN(MIN(g_get_num_processors(), USUAL_JOBS), bytes / BYTES_FOR_A_WORKER + 1);
    jobs = MAX(jobs, workers_for_open_files(plan));
    for (guint i = 0; i < order->len; i++) {
        Member *least = crew->members->len < jobs ? add_member(crew) : crew->members->pdata[0];
        for (guint m = 0; m < crew->members->len; m++) {
            Member *member = crew->members->pdata[m];
            least = member->bytes < least->bytes ? member : least;
        }
        uint32_t place = g_array_index(order, uint32_t, i);
        crew_delivery(crew, place)->member = least;
        least->bytes += crew_delivery(crew, place)->piece->size;
        g_array_append_val(least->share, place);
    }
}

static gpointer copy_text(gconstpointer text, G_GNUC_UNUSED gpointer unused)
{
    return g_strdup(text);
}

Crew *crew_start(Inputs *inputs, const ReadOptions *options, GError **error)
{
    static const EventType blank = {.name = "", .call = "", .log_level = -1};
    Crew *crew = g_new(Crew, 1);
    *crew = (Crew){
        .inputs = inputs,
        .options = *options,
        .deliveries = g_array_new(FALSE, FALSE, sizeof(Delivery)),
        .members = g_ptr_array_new_with_free_func((GDestroyNotify)member_free),
        .streams = g_ptr_array_new_with_free_func(g_free),
        .types = g_ptr_array_new_with_free_func(g_free),
        .damage = g_ptr_array_copy(inputs->plan->damage, copy_text, NULL),
        .streams_by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .types_by_name =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .metadata = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .strings = g_string_chunk_new(4096),
    };
    g_ptr_array_add(crew->types, g_memdup2(&blank, sizeof blank));
    share_pieces(crew);
    for (guint i = 0; i < inputs->sources->len; i++) {
        Delivery delivery = {.source = &g_array_index(inputs->sources, Source, i),
                             .member = add_member(crew)};
        g_array_append_val(delivery.member->share, crew->deliveries->len);
        g_array_append_val(crew->deliveries, delivery);
        crew->unattached += delivery.source->live;
    }
    for (guint i = 0; i < crew->members->len; i++) {
        if (!launch(crew, crew->members->pdata[i], error)) {
            crew_stop(crew);
            return NULL;
        }
    }
    g_hash_table_remove_all(crew->metadata);
    return crew;
}

void crew_stop(Crew *crew)
{
    for (guint i = 0; i < crew->deliveries->len; i++)
        g_queue_clear_full(&crew_delivery(crew, i)->chunks, g_free);
    g_array_unref(crew->deliveries);
    g_ptr_array_unref(crew->members);
    g_ptr_array_unref(crew->streams);
    g_ptr_array_unref(crew->types);
    g_ptr_array_unref(crew->damage);
    g_hash_table_unref(crew->streams_by_key);
    g_hash_table_unref(crew->types_by_name);
    g_hash_table_unref(crew->metadata);
    g_string_chunk_free(crew->strings);
    g_free(crew);
}

static const char *keep(Crew *crew, const char *text)
{
    return g_string_chunk_insert_const(crew->strings, text);
}

static void take_stream(Crew *crew, Member *member, GBytes *message)
{
    g_autoptr(GVariant) value =
        g_variant_new_from_bytes(G_VARIANT_TYPE(STREAM_TYPE), message, FALSE);
    Stream told = {.index = crew->streams->len};
    uint64_t key;
    gboolean user;
    g_variant_get(value, "(utibu^&ay^&ay^&ay^&ay^&ay)", NULL, &key, &told.cpu, &user,
                  &told.features, &told.host, &told.boot, &told.kernel, &told.tracer,
                  &told.contexts);
    told.user = user;
    Stream *stream = key ? g_hash_table_lookup(crew->streams_by_key, &key) : NULL;
    if (!stream) {
        const char **texts[] = {&told.host, &told.boot, &told.kernel, &told.tracer, &told.contexts};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            *texts[i] = keep(crew, *texts[i]);
        stream = g_memdup2(&told, sizeof told);
        g_ptr_array_add(crew->streams, stream);
        g_hash_table_insert(crew->streams_by_key, g_memdup2(&key, sizeof key), stream);
    }
    stream->features |= told.features;
    g_array_append_val(member->streams, stream->index);
}

static void take_type(Crew *crew, Member *member, GBytes *message)
{
    EventType *type = g_hash_table_lookup(crew->types_by_name, message);
    if (!type) {
        g_autoptr(GVariant) value =
            g_variant_new_from_bytes(G_VARIANT_TYPE(TYPE_TYPE), message, FALSE);
        const char *name, *call;
        guint32 role;
        gboolean probe;
        type = g_new(EventType, 1);
        g_variant_get(value, "(^&ay^&ayuib)", &name, &call, &role, &type->log_level, &probe);
        *type = (EventType){
            crew->types->len, keep(crew, name), keep(crew, call), role, type->log_level, probe};
        g_ptr_array_add(crew->types, type);
        g_hash_table_insert(crew->types_by_name, g_bytes_ref(message), type);
    }
    g_array_append_val(member->types, type->index);
}

static Chunk *chunk_new(const void *records, size_t size)
{
    Chunk *chunk = g_malloc(sizeof(Chunk) + size + sizeof(Record));
    chunk->size = size;
    memcpy(chunk->records, records, size);
    return chunk;
}

Chunk *chunk_of_news(const GArray *streams, RecordKind kind, Time time)
{
    Outbox outbox = {0};
    for (guint i = 0; i < streams->len; i++) {
        Record *record = outbox_add(&outbox, kind, time, g_array_index(streams, uint32_t, i), 0, 2);
        record->gap.events = record->gap.packets = 0;
    }
    Chunk *chunk = outbox.length ? chunk_new(outbox.bytes, outbox.length) : NULL;
    outbox_clear(&outbox);
    return chunk;
}

static void tell_of_cut(Delivery *delivery, RecordKind kind, Time time)
{
    Chunk *chunk = chunk_of_news(delivery->member->cut, kind, time);
    if (chunk)
        g_queue_push_tail(&delivery->chunks, chunk);
}

static void take_records(Delivery *delivery, const uint8_t *payload, size_t size)
{
    for (; delivery->to_skip && size; delivery->to_skip--) {
        uint32_t first = ((const Record *)payload)->size;
        payload += first;
        size -= first;
    }
    if (!size)
        return;
    if (G_UNLIKELY(delivery->member->cut->len)) { /* new streams take over from those */
        tell_of_cut(delivery, RECORD_GAP_END, ((const Record *)payload)->time);
        tell_of_cut(delivery, RECORD_STREAM_END, ((const Record *)payload)->time);
        g_array_set_size(delivery->member->cut, 0);
    }
    const uint32_t *streams = (const uint32_t *)delivery->member->streams->data;
    const uint32_t *types = (const uint32_t *)delivery->member->types->data;
    Chunk *chunk = chunk_new(payload, size);
    Record *record = NULL;
    for (size_t at = 0; at < size; at += record->size) {
        record = (Record *)((uint8_t *)chunk->records + at);
        record->stream = streams[record->stream];
        record->type = types[record->type];
        delivery->received++;
    }
    delivery->reached = record->time;
    delivery->stream = record->stream;
    g_queue_push_tail(&delivery->chunks, chunk);
}

static void note_damage(Crew *crew, char *line)
{
    if (g_ptr_array_find_with_equal_func(crew->damage, line, g_str_equal, NULL))
        g_free(line);
    else
        g_ptr_array_add(crew->damage, line);
}

static void give_up(Crew *crew, Delivery *delivery, const char *shown)
{
    note_damage(crew, g_strconcat(shown, ": the decoder crashed on it", NULL));
    Record gap = {.time = delivery->reached,
                  .stream = delivery->stream,
                  .size = RECORD_HEADER_SIZE + 8,
                  .kind = RECORD_GAP_BEGIN};
    if (delivery->received)
        g_queue_push_tail(&delivery->chunks, chunk_new(&gap, gap.size));
    delivery->ended = true;
}

static bool reconnect(Crew *crew, Delivery *delivery, GError **error)
{
    Member *member = delivery->member;
    if (delivery->attached) {
        note_damage(crew, g_strconcat(delivery->source->argument,
                                      ": the connection broke, so events are missing", NULL));
        g_array_append_vals(member->cut, member->streams->data, member->streams->len);
        tell_of_cut(delivery, RECORD_GAP_BEGIN, delivery->reached);
        delivery->attached = false;
        crew->unattached++;
    }
    delivery->crashes++;
    return launch(crew, member, error);
}

/* The piece at fault gets a second try, which saves all that precedes the crash. */
static bool replace(Crew *crew, Member *member, GError **error)
{
    const Plan *plan = crew->inputs->plan;
    const Whereabouts *whereabouts = link_whereabouts(member->link);
    bool opening = whereabouts->opening;
    Delivery *culprit = crew_delivery(crew, MIN(whereabouts->piece, crew->deliveries->len - 1));
    for (guint i = 0; culprit->member != member || culprit->ended; i++)
        culprit = shared_delivery(crew, member, i);
    g_clear_pointer(&member->link, link_close);
    if (culprit->source && culprit->timer)
        return reconnect(crew, culprit, error);
    if (culprit->source) {
        give_up(crew, culprit, culprit->source->argument);
        return true;
    }

    bool hopeless = ++culprit->crashes > 1, work_left = false;
    const Trace *trace = plan->traces->pdata[culprit->piece->trace];
    for (guint i = 0; i < member->share->len; i++) {
        Delivery *delivery = shared_delivery(crew, member, i);
        if (hopeless && !delivery->ended && opening &&
            delivery->piece->trace == culprit->piece->trace)
            give_up(crew, delivery, trace->shown);
        else if (hopeless && !opening && delivery == culprit)
            give_up(crew, delivery, plan_file(plan, delivery->piece->file)->shown);
        delivery->to_skip = delivery->received;
        work_left |= !delivery->ended;
    }
    return !work_left || launch(crew, member, error);
}

static bool take_message(Crew *crew, Member *member, MessageHeader header, const void *payload,
                         GError **error)
{
    Delivery *delivery = shared_delivery(crew, member, 0);
    if (delivery->piece)
        delivery = crew_delivery(crew, header.piece);
    g_autoptr(GBytes) bytes = header.kind == MESSAGE_STREAM || header.kind == MESSAGE_TYPE
                                  ? g_bytes_new(payload, header.size)
                                  : NULL;
    switch ((MessageKind)header.kind) {
    case MESSAGE_RECORDS:
        take_records(delivery, payload, header.size);
        break;
    case MESSAGE_END:
        delivery->ended = true;
        break;
    case MESSAGE_STREAM:
        take_stream(crew, member, bytes);
        break;
    case MESSAGE_TYPE:
        take_type(crew, member, bytes);
        break;
    case MESSAGE_DAMAGE:
        note_damage(crew, g_strndup(payload, header.size));
        break;
    case MESSAGE_FAILURE:
        return fail(error, "%.*s", (int)header.size, (const char *)payload);
    case MESSAGE_ATTACHED:
        memcpy(&delivery->timer, payload, sizeof delivery->timer);
        delivery->attached = true;
        crew->unattached--;
        break;
    }
    return true;
}

ReadStatus crew_await(Crew *crew, Delivery *delivery, int timeout_ms, GError **error)
{
    Member *member = delivery->member;
    while (!delivery->chunks.length && !delivery->ended) {
        MessageHeader header;
        const void *payload;
        LinkStatus status = link_receive(member->link, timeout_ms, &header, &payload);
        if (status == LINK_QUIET)
            return READ_AGAIN;
        if (status == LINK_CLOSED ? !replace(crew, member, error)
                                  : !take_message(crew, member, header, payload, error))
            return READ_FAILED;
    }
    return READ_EVENT;
}
