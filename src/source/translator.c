#include "source/recipe.h"
#include "source/track.h"

enum { RECENT_RECIPES = 2048, MAX_CPUS = 1 << 16 };

/* Some tracers close a packet a little before its last event. */
#define PACKET_END_SLACK SECOND

struct Translator {
    Worker *worker;
    GHashTable *origins; /* by stream class */
    GHashTable *recipes; /* by event class */
    Recipe *recent[RECENT_RECIPES];
    GString *fields;
};

Translator *translator_new(Worker *worker)
{
    Translator *translator = g_new0(Translator, 1);
    translator->worker = worker;
    translator->origins = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)origin_free);
    translator->recipes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)recipe_free);
    translator->fields = g_string_new(NULL);
    return translator;
}

void translator_free(Translator *translator)
{
    g_hash_table_unref(translator->recipes);
    g_hash_table_unref(translator->origins);
    g_string_free(translator->fields, TRUE);
    g_free(translator);
}

static Recipe *recipe_of(Translator *translator, const Origin *origin, const bt_event_class *class)
{
    Recipe **recent = &translator->recent[bt_event_class_get_id(class) % RECENT_RECIPES];
    if (G_LIKELY(*recent && (*recent)->class == class))
        return *recent;
    *recent = g_hash_table_lookup(translator->recipes, class);
    if (!*recent) {
        *recent = recipe_new(translator->worker, origin, class);
        g_hash_table_insert(translator->recipes, (gpointer) class, *recent);
    }
    return *recent;
}

static void feed_free(Feed *feed)
{
    g_clear_pointer(&feed->numbers, g_hash_table_unref);
    g_free(feed->counters);
    g_free(feed);
}

static Feed *feed_of(Track *track, const bt_stream *stream)
{
    if (G_LIKELY(track->recent && track->recent->stream == stream))
        return track->recent;
    if ((track->recent = g_hash_table_lookup(track->feeds, stream)))
        return track->recent;

    Translator *translator = track->translator;
    const bt_stream_class *class = bt_stream_borrow_class_const(stream);
    Feed *feed = track->recent = g_new0(Feed, 1);
    g_hash_table_insert(track->feeds, (gpointer)stream, feed);
    feed->stream = stream;
    feed->cpu = -1;
    feed->origin = g_hash_table_lookup(translator->origins, class);
    if (!feed->origin) {
        feed->origin = origin_new(translator->worker, stream);
        g_hash_table_insert(translator->origins, (gpointer) class, feed->origin);
    }
    feed->counters = g_new0(int64_t, feed->origin->counters->len);
    /* Any key will do for a whole port, as long as no other stream has it. */
    feed->key = track->excerpt.lane ? track->excerpt.lane
                                    : (uint64_t)g_random_int() << 15 | g_random_int() | 1ULL << 46;
    return feed;
}

static uint32_t describe(Track *track, const Feed *feed, int32_t cpu)
{
    Stream stream = feed->origin->stream;
    stream.cpu = cpu;
    return worker_stream(track->translator->worker, feed->key << 17 | (uint32_t)(cpu + 1), &stream);
}

/* From here on the feed's records are of this CPU. Returns whether that is news. */
static bool choose_cpu(Track *track, Feed *feed, int64_t number)
{
    int32_t cpu = number >= 0 && number < MAX_CPUS ? (int32_t)number : -1;
    if (feed->described && cpu == feed->cpu && feed->features == feed->origin->stream.features)
        return false;
    if (feed->described && cpu != feed->cpu) {
        if (!feed->numbers)
            feed->numbers = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(feed->numbers, GINT_TO_POINTER(feed->cpu),
                            GUINT_TO_POINTER(feed->number));
    }
    gpointer known;
    bool news = !feed->numbers ||
                !g_hash_table_lookup_extended(feed->numbers, GINT_TO_POINTER(cpu), NULL, &known);
    feed->number = news ? describe(track, feed, cpu) : GPOINTER_TO_UINT(known);
    feed->cpu = cpu;
    feed->features = feed->origin->stream.features;
    feed->described = true;
    feed->context_sent = false;
    return news;
}

static Time time_of(const bt_clock_snapshot *snapshot)
{
    int64_t ns;
    if (G_UNLIKELY(bt_clock_snapshot_get_ns_from_origin(snapshot, &ns) != 0)) {
        bt_current_thread_clear_error();
        return TIME_MAX;
    }
    return CLAMP(ns, TIME_MIN, TIME_MAX);
}

static void begin_excerpt(Track *track, Feed *feed)
{
    const Excerpt *excerpt = &track->excerpt;
    feed->previous_end = excerpt->previous_end;
    feed->lost_events = excerpt->lost_events;
    feed->lost_packets = excerpt->lost_packets;
    if (excerpt->orphans)
        outbox_add(&track->outbox, RECORD_GAP_BEGIN, TIME_MIN, describe(track, feed, -1), 0, 0);
    if (excerpt->late)
        track_add(track, feed, RECORD_GAP_BEGIN, TIME_MIN, 0);
}

static void begin_packet(Track *track, const bt_message *message)
{
    const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);
    Feed *feed = feed_of(track, bt_packet_borrow_stream_const(packet));
    Origin *origin = feed->origin;
    Time time =
        bt_stream_class_packets_have_beginning_default_clock_snapshot(origin->class)
            ? time_of(bt_message_packet_beginning_borrow_default_clock_snapshot_const(message))
            : track->outbox.reached;
    bool first = !feed->described;
    origin_update(origin);
    if (access_exists(origin->cpu) || origin->tracer.dialect != DIALECT_FTRACE)
        choose_cpu(track, feed,
                   access_number(bt_packet_borrow_context_field_const(packet), origin->cpu));
    if (!feed->described)
        return;
    if (first && track->excerpt.lane)
        begin_excerpt(track, feed);
    feed->context_sent =
        false; /* each packet stands alone, so where pieces begin changes nothing */
    gaps_begin_packet(track, feed, time, first);
}

static PullStatus end_packet(Track *track, const bt_message *message)
{
    const bt_packet *packet = bt_message_packet_end_borrow_packet_const(message);
    Feed *feed = feed_of(track, bt_packet_borrow_stream_const(packet));
    Time time = bt_stream_class_packets_have_end_default_clock_snapshot(feed->origin->class)
                    ? time_of(bt_message_packet_end_borrow_default_clock_snapshot_const(message))
                    : TIME_MAX;
    feed->previous_end =
        time == TIME_MAX ? track->outbox.reached : MAX(time, track->outbox.reached);
    gaps_end_packet(track, feed, feed->previous_end);
    return ++track->packets == track->excerpt.packets ? PULL_ENOUGH : PULL_MORE;
}

static void send_context(Track *track, Feed *feed, Time time, const int64_t *ids, Comm comm)
{
    Record *record = track_add(track, feed, RECORD_CONTEXT, time, CONTEXT_IDS + 2);
    memcpy(record->word, ids, sizeof feed->ids);
    memcpy(feed->ids, ids, sizeof feed->ids);
    record->context.comm = feed->comm = comm;
}

static void take_context(Track *track, Feed *feed, Time time, const bt_field *context)
{
    const Origin *origin = feed->origin;
    if (origin->has_context) {
        /* The other ids stay as they are while the thread and its name do. */
        bool by_tid = access_exists(origin->ids[CONTEXT_TID]);
        Comm comm = access_comm(context, origin->comm);
        bool same = feed->context_sent && memcmp(&comm, &feed->comm, sizeof comm) == 0;
        for (int i = 0; same && i < (by_tid ? 1 : CONTEXT_IDS); i++)
            same = access_number(context, origin->ids[i]) == feed->ids[i];
        if (!same) {
            int64_t ids[CONTEXT_IDS];
            for (int i = 0; i < CONTEXT_IDS; i++)
                ids[i] = access_number(context, origin->ids[i]);
            send_context(track, feed, time, ids, comm);
            feed->context_sent &= !origin->stream.user; /* its counters are another thread's */
        }
    }
    for (guint i = 0; i < origin->counters->len; i++) {
        const CounterField *counter = &g_array_index(origin->counters, CounterField, i);
        int64_t value = access_number(context, counter->access);
        if (feed->context_sent && value == feed->counters[i])
            continue;
        Record *record =
            outbox_add(&track->outbox, RECORD_COUNTER, time, feed->number, counter->type, 2);
        record->counter.value = feed->counters[i] = value;
        record->counter.per_thread = counter->per_thread;
    }
    feed->context_sent = true;
}

/* perf says in each payload where and whose the event is. */
static void take_perf_context(Track *track, Feed *feed, Time time, const Recipe *recipe,
                              const bt_field *payload)
{
    if (!access_exists(feed->origin->cpu) &&
        choose_cpu(track, feed, access_number(payload, recipe->cpu)))
        track_add(track, feed, RECORD_STREAM_BEGIN, time, 0);
    int64_t ids[CONTEXT_IDS] = {access_number(payload, recipe->tid),
                                access_number(payload, recipe->pid),
                                UNKNOWN,
                                UNKNOWN,
                                UNKNOWN,
                                UNKNOWN};
    if (!feed->context_sent || memcmp(ids, feed->ids, sizeof ids) != 0)
        send_context(track, feed, time, ids, (Comm){0});
    feed->context_sent = true;
}

static PullStatus take_event(Track *track, const bt_message *message)
{
    Translator *translator = track->translator;
    const bt_event *event = bt_message_event_borrow_event_const(message);
    Feed *feed = track->excerpt.lane && track->recent
                     ? track->recent
                     : feed_of(track, bt_event_borrow_stream_const(event));
    const Origin *origin = feed->origin;
    Time time = origin->timed
                    ? time_of(bt_message_event_borrow_default_clock_snapshot_const(message))
                    : TIME_MIN;
    if (G_UNLIKELY(time == TIME_MAX ||
                   (track->excerpt.end && time - PACKET_END_SLACK > track->excerpt.end)))
        return PULL_FAILED;

    Recipe *recipe = recipe_of(translator, origin, bt_event_borrow_class_const(event));
    if (G_UNLIKELY(origin->tracer.dialect == DIALECT_FTRACE)) {
        take_perf_context(track, feed, time, recipe, bt_event_borrow_payload_field_const(event));
    } else {
        if (G_UNLIKELY(!feed->described) && choose_cpu(track, feed, -1))
            track_add(track, feed, RECORD_STREAM_BEGIN, time, 0);
        if (origin->has_context || origin->counters->len)
            take_context(track, feed, time, bt_event_borrow_common_context_field_const(event));
    }
    recipe_apply(recipe, translator->worker, origin, event, time, feed->number, &track->outbox,
                 translator->fields);
    if (G_UNLIKELY(feed->hole_events || feed->lossy))
        gaps_after_event(track, feed, recipe->rule.kind, time);
    return PULL_MORE;
}

/* -1 stands for a loss that was not counted. */
static int64_t count_or_unknown(bt_property_availability availability, const uint64_t *count)
{
    return availability == BT_PROPERTY_AVAILABILITY_AVAILABLE && *count < INT32_MAX * UINT64_C(1024)
               ? (int64_t)*count
               : -1;
}

static void end_feed(Track *track, Feed *feed, bool broken)
{
    Time time = MAX(feed->previous_end, track->outbox.reached);
    gaps_end_packet(track, feed, time);
    if (feed->described && (broken || track->excerpt.last || !track->excerpt.lane))
        track_add(track, feed, broken ? RECORD_GAP_BEGIN : RECORD_STREAM_END, time, 0);
}

static void end_stream(Track *track, const bt_stream *stream)
{
    if (track->excerpt.lane)
        return;
    end_feed(track, feed_of(track, stream), false);
    g_hash_table_remove(track->feeds, stream);
    track->recent = NULL;
}

/* A quiet live source tells only the time. */
static void take_inactivity(Track *track, const bt_message *message)
{
    Time time =
        time_of(bt_message_message_iterator_inactivity_borrow_clock_snapshot_const(message));
    GHashTableIter feeds;
    g_hash_table_iter_init(&feeds, track->feeds);
    for (Feed *feed; time > track->outbox.reached && time < TIME_MAX &&
                     g_hash_table_iter_next(&feeds, NULL, (gpointer *)&feed);) {
        if (feed->described)
            track_add(track, feed, RECORD_TICK, time, 0);
    }
}

PullStatus track_take(const bt_message *message, void *data)
{
    Track *track = data;
    uint64_t count;
    switch (bt_message_get_type(message)) {
    case BT_MESSAGE_TYPE_EVENT:
        return take_event(track, message);
    case BT_MESSAGE_TYPE_PACKET_BEGINNING:
        begin_packet(track, message);
        break;
    case BT_MESSAGE_TYPE_PACKET_END:
        return end_packet(track, message);
    case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
        feed_of(track, bt_message_discarded_events_borrow_stream_const(message))->lost_events =
            count_or_unknown(bt_message_discarded_events_get_count(message, &count), &count);
        break;
    case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
        feed_of(track, bt_message_discarded_packets_borrow_stream_const(message))->lost_packets =
            count_or_unknown(bt_message_discarded_packets_get_count(message, &count), &count);
        break;
    case BT_MESSAGE_TYPE_STREAM_END:
        end_stream(track, bt_message_stream_end_borrow_stream_const(message));
        break;
    case BT_MESSAGE_TYPE_MESSAGE_ITERATOR_INACTIVITY:
        take_inactivity(track, message);
        break;
    default:
        break;
    }
    return PULL_MORE;
}

Track *track_new(Translator *translator, const Excerpt *excerpt)
{
    Track *track = g_new0(Track, 1);
    track->translator = translator;
    track->excerpt = *excerpt;
    track->feeds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)feed_free);
    return track;
}

void track_free(Track *track)
{
    g_hash_table_unref(track->feeds);
    outbox_clear(&track->outbox);
    g_free(track);
}

Outbox *track_outbox(Track *track)
{
    return &track->outbox;
}

void track_finish(Track *track, bool broken)
{
    GHashTableIter feeds;
    g_hash_table_iter_init(&feeds, track->feeds);
    for (Feed *feed; g_hash_table_iter_next(&feeds, NULL, (gpointer *)&feed);)
        end_feed(track, feed, broken);
    g_hash_table_remove_all(track->feeds);
    track->recent = NULL;
}
