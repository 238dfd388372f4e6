/* A reader's workers: gives them their pieces, collects what they send, and replaces the fallen. */
#pragma once

#include "source/inputs.h"

typedef struct {
    size_t size;
    uint64_t records[]; /* their stream and type are numbers in the crew's tables */
} Chunk;

typedef struct Member Member; /* a worker */

/* A piece, or a whole Source, on its way in. */
typedef struct {
    const Piece *piece; /* NULL for a Source */
    const Source *source;
    GQueue chunks;
    bool ended;

    Member *member;
    uint64_t received, to_skip; /* records: a replacement sends them all again */
    Time reached;
    uint32_t stream; /* that of the last record */
    unsigned crashes;

    /* A live source's. */
    bool attached;
    int64_t timer;
} Delivery;

typedef struct {
    Inputs *inputs;
    ReadOptions options;
    GArray *deliveries; /* the pieces in the range, in the plan's order; then the sources */
    GPtrArray *members;
    GPtrArray *streams; /* of Stream */
    GPtrArray *types;   /* of EventType; the first is a blank */
    GPtrArray *damage;
    unsigned unattached; /* live sources */

    GHashTable *streams_by_key, *types_by_name, *metadata;
    GStringChunk *strings;
} Crew;

#define crew_delivery(crew, index) (&g_array_index((crew)->deliveries, Delivery, index))

/* A record without fields, such as a gap's edge, for each of the streams, which are uint32_t.
 * NULL for none. */
Chunk *chunk_of_news(const GArray *streams, RecordKind kind, Time time);

Crew *crew_start(Inputs *inputs, const ReadOptions *options, GError **error);
void crew_stop(Crew *crew);

/* Waits until the delivery has a chunk or has ended: READ_EVENT. */
ReadStatus crew_await(Crew *crew, Delivery *delivery, int timeout_ms, GError **error);
