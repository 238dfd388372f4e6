/* Merges the lanes, each of which is one stream's pieces or one whole source, into time order. */
#include "source/reader.h"

#include "base/heap.h"
#include "source/crew.h"
#include "source/repeats.h"

typedef struct {
    uint8_t *at, *end; /* the records left in the chunk */
    Chunk *chunk;
    uint32_t delivery, last_delivery;
    gint64 dry_since; /* when a live one ran out of records; else 0 */
} Lane;

/* The delivery of a lane that has only the chunk it was made with. */
#define NO_DELIVERY UINT32_MAX

/* A lane with no record at hand is in the heap under a time that its next one cannot precede. */
struct Reader {
    Crew *crew;
    GArray *lanes;
    Heap heap;
    GArray *silent; /* the numbers of live lanes that are out of the heap, and not waited for */
    Time now;
    Repeats *repeats;
    guint streams_seen;
    bool may_repeat;
    uint64_t bytes, bytes_done;
};

#define lane_at(reader, index) (&g_array_index((reader)->lanes, Lane, index))

static Time beginning_of(const Delivery *delivery)
{
    return delivery->piece ? delivery->piece->begin : TIME_MIN;
}

Reader *reader_open(Inputs *inputs, const ReadOptions *options, GError **error)
{
    Crew *crew = inputs_prepare(inputs, error) ? crew_start(inputs, options, error) : NULL;
    if (!crew)
        return NULL;
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){.crew = crew,
                       .lanes = g_array_new(FALSE, FALSE, sizeof(Lane)),
                       .heap = {g_new(HeapEntry, crew->deliveries->len + 1), 0},
                       .silent = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                       .repeats = repeats_new()};
    for (uint32_t i = 0; i < crew->deliveries->len; i++) {
        const Delivery *delivery = crew_delivery(crew, i);
        const Piece *piece = delivery->piece;
        const Piece *before = i > 0 ? delivery[-1].piece : NULL;
        if (!piece || !before || piece->excerpt.lane != before->excerpt.lane) {
            heap_push(&reader->heap, (HeapEntry){beginning_of(delivery), reader->lanes->len});
            g_array_append_vals(reader->lanes, &(Lane){.delivery = i}, 1);
        }
        lane_at(reader, reader->lanes->len - 1)->last_delivery = i;
        reader->bytes += piece ? piece->size : 0;
    }
    return reader;
}

void reader_close(Reader *reader)
{
    const SourceOptions *options = reader->crew->inputs->options;
    if (options->leaving)
        options->leaving(options->data);
    for (guint i = 0; i < reader->lanes->len; i++)
        g_free(lane_at(reader, i)->chunk);
    g_array_unref(reader->lanes);
    g_array_unref(reader->silent);
    g_free(reader->heap.entries);
    repeats_free(reader->repeats);
    crew_stop(reader->crew);
    g_free(reader);
}

/* A live session that has missed two of its beats no longer holds up the others. */
static bool set_aside_if_silent(Reader *reader, uint32_t number, const Delivery *delivery)
{
    Lane *lane = lane_at(reader, number);
    if (!delivery->source || !delivery->source->live || reader->crew->deliveries->len == 1)
        return false;
    gint64 now = g_get_monotonic_time();
    lane->dry_since = lane->dry_since ? lane->dry_since : now;
    if ((now - lane->dry_since) * MICROSECOND < 2 * delivery->timer + 2 * SECOND)
        return false;
    heap_pop(&reader->heap);
    g_array_append_val(reader->silent, number);
    return true;
}

/* Takes back the silent lanes that have spoken. READ_EVENT when there is a lane in the heap. */
static ReadStatus recall_silent(Reader *reader, int timeout_ms, GError **error)
{
    GArray *silent = reader->silent;
    for (guint i = silent->len; i-- > 0;) {
        uint32_t number = g_array_index(silent, uint32_t, i);
        ReadStatus status =
            crew_await(reader->crew, crew_delivery(reader->crew, lane_at(reader, number)->delivery),
                       reader->heap.count ? 0 : (timeout_ms + (int)i) / (int)silent->len, error);
        if (status == READ_FAILED)
            return status;
        if (status == READ_EVENT) {
            heap_push(&reader->heap, (HeapEntry){TIME_MIN, number});
            g_array_remove_index_fast(silent, i);
        }
    }
    return reader->heap.count ? READ_EVENT : silent->len ? READ_AGAIN : READ_END;
}

/* Gets the earliest lane its next chunk, or moves it on to its next piece, or retires it. */
static ReadStatus refill(Reader *reader, int timeout_ms, GError **error)
{
    Crew *crew = reader->crew;
    uint32_t number = reader->heap.entries[0].number;
    Lane *lane = lane_at(reader, number);
    if (lane->delivery == NO_DELIVERY) {
        heap_pop(&reader->heap);
        return READ_EVENT;
    }
    Delivery *delivery = crew_delivery(crew, lane->delivery);
    ReadStatus status = crew_await(crew, delivery, timeout_ms, error);
    if (status != READ_EVENT)
        return status == READ_AGAIN && set_aside_if_silent(reader, number, delivery) ? READ_EVENT
                                                                                     : status;
    lane->dry_since = 0;
    for (; reader->streams_seen < crew->streams->len; reader->streams_seen++)
        reader->may_repeat =
            repeats_add_stream(reader->repeats, crew->streams->pdata[reader->streams_seen]);

    g_free(lane->chunk);
    lane->chunk = g_queue_pop_head(&delivery->chunks);
    lane->at = lane->end = NULL;
    if (lane->chunk) {
        lane->at = (uint8_t *)lane->chunk->records;
        lane->end = lane->at + lane->chunk->size;
        heap_replace_top(&reader->heap, (HeapEntry){((Record *)lane->at)->time, number});
        return READ_EVENT;
    }
    reader->bytes_done += delivery->piece ? delivery->piece->size : 0;
    if (lane->delivery++ == lane->last_delivery)
        heap_pop(&reader->heap);
    else
        heap_replace_top(&reader->heap, (HeapEntry){beginning_of(delivery + 1), number});
    return READ_EVENT;
}

ReadStatus reader_next(Reader *reader, Event *event, int timeout_ms, GError **error)
{
    Lane *lane;
    for (;;) {
        lane =
            G_LIKELY(reader->heap.count) ? lane_at(reader, reader->heap.entries[0].number) : NULL;
        if (G_LIKELY(lane && lane->at != lane->end))
            break;
        ReadStatus status = recall_silent(reader, timeout_ms, error);
        if (status == READ_EVENT)
            status = refill(reader, timeout_ms, error);
        if (status != READ_EVENT)
            return status;
    }

    Record *record = (Record *)lane->at;
    lane->at += record->size;
    if (G_LIKELY(lane->at != lane->end))
        heap_replace_top(&reader->heap,
                         (HeapEntry){((Record *)lane->at)->time, reader->heap.entries[0].number});
    if (G_UNLIKELY(record->time < reader->now)) {
        record->time = reader->now;
        record->flags |= RECORD_STEPPED_BACK;
    }
    reader->now = record->time;
    if (G_UNLIKELY(reader->may_repeat) && record_is_event(record) &&
        repeats_check(reader->repeats, record))
        record->flags |= RECORD_REPEATED;
    *event = (Event){record, reader->crew->streams->pdata[record->stream],
                     reader->crew->types->pdata[record->type]};
    return READ_EVENT;
}

double reader_progress(const Reader *reader)
{
    return !reader->heap.count ? 1 : (double)reader->bytes_done / (double)MAX(reader->bytes, 1);
}

bool reader_attached(const Reader *reader)
{
    return reader->crew->unattached == 0;
}

void reader_mark_gap(Reader *reader, RecordKind edge, Time time)
{
    g_autoptr(GArray) streams = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < reader->streams_seen; i++)
        g_array_append_val(streams, i);
    Chunk *chunk = chunk_of_news(streams, edge, time);
    if (!chunk)
        return;
    uint8_t *records = (uint8_t *)chunk->records;
    Lane lane = {
        .at = records, .end = records + chunk->size, .chunk = chunk, .delivery = NO_DELIVERY};
    g_array_append_val(reader->lanes, lane);
    reader->heap.entries = g_renew(HeapEntry, reader->heap.entries, reader->lanes->len + 1);
    heap_push(&reader->heap, (HeapEntry){time, reader->lanes->len - 1});
}

const GPtrArray *reader_damage(const Reader *reader)
{
    return reader->crew->damage;
}

bool reader_is_repeatable(const Reader *reader)
{
    return reader->crew->damage->len == reader->crew->inputs->plan->damage->len;
}
