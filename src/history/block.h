/* Some tens of thousands of facts, stored with a summary of them. */
#pragma once

#include "history/store.h"
#include "history/tally.h"

enum { BLOCK_MAX_FACTS = 1 << 16, SHAPE_PLANES = 3 };

/* Facts in time order, and strays: those that began long before they were stated. */
typedef struct {
    Time first, last; /* its facts lie between these, strays aside */
    Range strays_reach;
    uint32_t count, stray_count, series_count;
    uint32_t unused;
    uint64_t offset, size; /* of all its sections */
    Section shapes[SHAPE_PLANES], numbers, totals, histograms, strays;
} Block;

typedef struct {
    Store *store;
    const Catalog *catalog;
    Tally tally;
    GByteArray *bytes, *shapes;
    GArray *buckets;
} Codec;

void codec_init(Codec *codec, Store *store, const Catalog *catalog);
void codec_clear(Codec *codec);

Block block_write(Codec *codec, const Fact *facts, uint32_t count, const GArray *strays,
                  bool spans);

/* Each replaces the contents of `into`. */
void block_read_facts(Codec *codec, const Block *block, GArray *into);
void block_read_strays(Codec *codec, const Block *block, GArray *into);
void block_read_totals(Codec *codec, const Block *block, GArray *into);

/* Adds each series' latencies to the histogram that `choose` gives, unless it gives NULL. */
void block_read_histograms(Codec *codec, const Block *block,
                           Histogram *(*choose)(uint32_t series, void *data), void *data);
