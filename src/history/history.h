/*
 * All facts, in compressed blocks in a file, each with a summary.
 * A range adds the summaries of the blocks inside it and replays the blocks on its edges.
 */
#pragma once

#include "base/histogram.h"
#include "model/catalog.h"

typedef struct History History;

/* What one series comes to in a range. */
typedef struct {
    uint32_t series;
    int64_t count; /* of facts; for spans, of those that touch the range */
    int64_t sum;
    int64_t max;
    Time max_time; /* of the first fact with the greatest value */
} Total;

/* A Total for each series of these kinds that has a fact in the range. The caller frees it. */
GArray *history_totals(History *history, Range range, FactKinds kinds);

/* The same without a copy, for kinds that may have millions of series. */
void history_each_total(History *history, Range range, FactKinds kinds,
                        void (*visit)(Series series, const Total *total, void *data), void *data);

/* Adds latencies to the histogram that `choose` gives for their series, unless it gives NULL. */
void history_histograms(History *history, Range range, FactKinds kinds,
                        Histogram *(*choose)(uint32_t series, void *data), void *data);

/* The `limit` facts with the greatest values in the chosen series, greatest first. The caller frees
 * it. */
GArray *history_greatest(History *history, Range range, FactKinds kinds, unsigned limit,
                         bool (*choose)(uint32_t series, void *data), void *data);

/* Visits each fact of these kinds in the range, in no set order. Spans are cut to the range. */
void history_scan(History *history, Range range, FactKinds kinds,
                  void (*visit)(const Fact *fact, void *data), void *data);

/*
 * For pictures: adds each series to the `bins` equal parts of the range that `choose` gives for it,
 * unless it gives NULL. Facts add their values, or one each where their kind has no value.
 * A block no longer than a bin or two is spread evenly, so bins are close, not exact.
 */
void history_bins(History *history, Range range, FactKinds kinds, unsigned bins,
                  double *(*choose)(uint32_t series, void *data), void *data);

/* Facts before this time were dropped to keep a live history bounded, and only their totals remain.
 */
Time history_horizon(const History *history);
