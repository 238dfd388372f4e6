/* Durations counted in buckets, 16 to each doubling: a bucket's middle is within 3.2% of its
 * values. */
#pragma once

#include <stdint.h>

enum { HISTOGRAM_STEPS = 16, HISTOGRAM_BUCKETS = 60 * HISTOGRAM_STEPS };

typedef struct {
    uint32_t bucket;
    int64_t count;
} Bar;

/* All zeros is an empty histogram. */
typedef struct {
    Bar *bars; /* the buckets in use, ascending */
    uint32_t length;
    int64_t total;
} Histogram;

/* Of a value that is not negative. */
static inline uint32_t histogram_bucket(int64_t value)
{
    int shift = 59 - __builtin_clzll((uint64_t)value | HISTOGRAM_STEPS);
    return (uint32_t)(shift * HISTOGRAM_STEPS) + (uint32_t)(value >> shift);
}

/* The least value in a bucket. */
int64_t histogram_floor(uint32_t bucket);

void histogram_add(Histogram *histogram, uint32_t bucket, int64_t count);
void histogram_clear(Histogram *histogram);

/* By nearest rank; UNKNOWN when empty. */
int64_t histogram_percentile(const Histogram *histogram, int percent);
