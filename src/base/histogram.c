#include "base/histogram.h"

#include "base/units.h"

#include <string.h>

int64_t histogram_floor(uint32_t bucket)
{
    if (bucket < HISTOGRAM_STEPS)
        return bucket;
    uint32_t shift = bucket / HISTOGRAM_STEPS - 1;
    return (int64_t)((uint64_t)(HISTOGRAM_STEPS + bucket % HISTOGRAM_STEPS) << shift);
}

void histogram_add(Histogram *histogram, uint32_t bucket, int64_t count)
{
    uint32_t low = 0, high = histogram->length;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (histogram->bars[middle].bucket < bucket)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == histogram->length || histogram->bars[low].bucket != bucket) {
        uint32_t length = histogram->length++;
        if ((length & (length - 1)) == 0) /* it is full at each power of two */
            histogram->bars = g_renew(Bar, histogram->bars, MAX(2 * length, 1));
        memmove(&histogram->bars[low + 1], &histogram->bars[low], (length - low) * sizeof(Bar));
        histogram->bars[low] = (Bar){.bucket = bucket};
    }
    histogram->bars[low].count += count;
    histogram->total += count;
}

void histogram_clear(Histogram *histogram)
{
    g_free(histogram->bars);
    *histogram = (Histogram){0};
}

int64_t histogram_percentile(const Histogram *histogram, int percent)
{
    int64_t rank = (histogram->total * percent + 99) / 100;
    for (uint32_t i = 0; i < histogram->length; i++) {
        rank -= histogram->bars[i].count;
        if (rank > 0)
            continue;
        uint32_t bucket = histogram->bars[i].bucket;
        int64_t floor = histogram_floor(bucket);
        return floor + (histogram_floor(MIN(bucket + 1, HISTOGRAM_BUCKETS - 1)) - floor) / 2;
    }
    return UNKNOWN;
}
