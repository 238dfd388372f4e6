/* A worker process: what any kind of source needs to send records to its reader. */
#pragma once

#include "source/link.h"
#include "source/reader.h"
#include "source/rules.h"

/* The kind of source, the range of ReadOptions.fields, verbose, spans, and the kind's own part. */
#define JOB_FORMAT "(sxxb^aayv)"

typedef struct {
    Link *link;
    Range fields; /* events in it carry their fields as text */
    char **spans;
    bool verbose;
    GHashTable *types; /* their numbers */
    uint32_t streams;
} Worker;

/*
 * Each kind of source reads its part of the job. All but `pieces` get a byte string, their
 * Source.argument, and send all their records in time order as piece 0.
 */
bool serve_pieces(Worker *worker, GVariant *job, GError **error);
bool serve_plugin(Worker *worker, GVariant *job, GError **error);
bool serve_live(Worker *worker, GVariant *job, GError **error);
bool serve_live_from_beginning(Worker *worker, GVariant *job, GError **error);
bool serve_live_again(Worker *worker, GVariant *job, GError **error);

/* Sends no records, but a relay's sessions as the payload of its MESSAGE_END. */
bool serve_sessions(Worker *worker, GVariant *job, GError **error);
bool serve_tracedat(Worker *worker, GVariant *job, GError **error);

/* The number for Record.type. */
uint32_t worker_type(Worker *worker, const EventType *type);

/*
 * The number for Record.stream. Streams with the same `key`, unless it is 0, are one stream,
 * whichever worker describes them; describing one again adds to its features.
 */
uint32_t worker_stream(Worker *worker, uint64_t key, const Stream *stream);

void worker_say(Worker *worker, MessageKind kind, uint32_t piece, const char *text);

/* Records on their way out. All zeros is empty. */
typedef struct {
    uint8_t *bytes;
    size_t length, capacity;
    uint64_t sent; /* the bytes before these */
    Time reached;  /* the latest time so far */
} Outbox;

void outbox_grow(Outbox *outbox, size_t size);

/* Adds a record with empty strings. The caller sets its words before the next call. */
static inline Record *outbox_add(Outbox *outbox, RecordKind kind, Time time, uint32_t stream,
                                 uint32_t type, unsigned words)
{
    if (G_UNLIKELY(outbox->capacity - outbox->length < sizeof(Record) + 8))
        outbox_grow(outbox, sizeof(Record) + 8);
    Record *record = (Record *)(outbox->bytes + outbox->length);
    record->time = time;
    record->stream = stream;
    record->type = type;
    record->size = RECORD_HEADER_SIZE + 8 * words + 8;
    record->kind = kind;
    record->words = words;
    record->flags = 0;
    outbox->length += record->size;
    memset(outbox->bytes + outbox->length - 8, 0, 8);
    outbox->reached = MAX(outbox->reached, time);
    return record;
}

/* Gives the last record its strings, cut to fit. It may move. */
Record *outbox_set_strings(Outbox *outbox, Record *record, const char *text, const char *fields);

/* Sends the first `length` bytes, which are whole records. */
void outbox_send(Outbox *outbox, Worker *worker, uint32_t piece, size_t length);
void outbox_clear(Outbox *outbox);
