/* The inside of the history, and how it is written. */
#pragma once

#include "history/block.h"

enum { DECODED_BLOCKS = 3, REMEMBERED_RANGES = 3 };

/* Spans have a log of their own, since timelines and `why` replay them and nothing else. */
typedef struct {
    bool spans;
    GArray *blocks; /* in time order */
    Time floor;     /* a fact that begins before this is a stray */

    Fact *open; /* the next block's */
    uint32_t open_count, capacity;
    GArray *open_strays;
    GArray *provisional; /* what is still going on */

    /* What is left of dropped blocks. */
    Range folded;
    GArray *folded_totals;
    GHashTable *folded_histograms; /* by series */

    struct {
        uint64_t offset; /* of the block, plus one */
        GArray *facts;
    } decoded[DECODED_BLOCKS];
    struct {
        Range range;
        uint64_t version;
        GArray *totals;
    } remembered[REMEMBERED_RANGES];
    unsigned next_decoded, next_remembered;
} Log;

struct History {
    const Catalog *catalog;
    Store *store;
    Codec codec;
    Tally tally;
    Log logs[2];      /* by whether they hold spans */
    uint64_t version; /* changes with the facts */
    uint64_t stored, limit;
    Time horizon;
};

/* Takes the store. With a `limit`, it drops its oldest blocks to keep the rest within so many
 * bytes. */
History *history_new(const Catalog *catalog, Store *store, uint64_t limit);
void history_free(History *history);

FactSink history_sink(History *history);

/* Forgets the provisional facts, and gives a sink for the next. Call it after adding facts. */
FactSink history_revise(History *history);

/* Puts the facts that are still in memory into blocks. */
void history_flush(History *history);
