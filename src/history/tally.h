/* Totals being gathered, by series. */
#pragma once

#include "history/history.h"

typedef struct {
    GArray *totals;   /* in the order first met */
    uint32_t *places; /* by series: its place among them, plus one; or 0 */
    uint32_t room;
} Tally;

void tally_init(Tally *tally);
void tally_clear(Tally *tally);

/* Empties it, and makes room for this many series. */
void tally_reset(Tally *tally, uint32_t series);

/* Empties it, and gives the caller what it held. */
GArray *tally_take(Tally *tally);

/* Returns the series' place. */
static inline uint32_t tally_add(Tally *tally, Total part)
{
    uint32_t place = tally->places[part.series];
    if (G_UNLIKELY(!place)) {
        g_array_append_val(tally->totals, part);
        return (tally->places[part.series] = tally->totals->len) - 1;
    }
    Total *total = &g_array_index(tally->totals, Total, place - 1);
    total->count += part.count;
    if (__builtin_add_overflow(total->sum, part.sum, &total->sum))
        total->sum = INT64_MAX;
    if (part.max > total->max || (part.max == total->max && part.max_time < total->max_time)) {
        total->max = part.max;
        total->max_time = part.max_time;
    }
    return place - 1;
}

static inline uint32_t tally_add_fact(Tally *tally, const Fact *fact)
{
    return tally_add(tally, (Total){fact->series, 1, fact->value, fact->value, fact->time});
}
