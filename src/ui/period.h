/* The part of a trace that the screen shows, and the ways to move it. */
#pragma once

#include "base/time.h"
#include "base/units.h"

typedef enum {
    PERIOD_WHOLE,   /* all that has been read */
    PERIOD_FIXED,   /* the range */
    PERIOD_PRESENT, /* the latest time read, as long as the range is */
} PeriodMode;

typedef struct {
    PeriodMode mode;
    Range range;
    Time cursor; /* the moment that the timeline and the event list share, or UNKNOWN */
} Period;

static inline int64_t range_length(Range range)
{
    return MAX(range.to - range.from, 0);
}

Range period_range(const Period *period, Range trace);

/* The cursor, when the range holds it; else UNKNOWN. */
Time period_cursor(const Period *period, Range trace);

/* A second, or for a short trace a round length that parts it in three or more. */
int64_t default_interval(Range trace);

/* The greatest of 1, 2, 5, 10, 20... that is at most `ns`. */
int64_t round_length(int64_t ns);

/* The decimals of a second that tell apart times this far from each other. */
int decimals_for(int64_t ns);

void period_fix(Period *period, Range range);

/* Shows a range with some time on either side, and puts the cursor at its start. */
void period_surround(Period *period, Range range, Range trace);

/*
 * Goes to the next (1) or previous (-1) range of the same length; from the whole trace, to its
 * first or last interval. False when there is none.
 */
bool period_step(Period *period, int direction, int64_t interval, Range trace);

/* To the next round length, shorter (1) or longer (-1), around the cursor or else the middle. */
void period_zoom(Period *period, int direction, Range trace);

/* Puts the cursor at a time, and moves a range that does not hold it. */
void period_reveal(Period *period, Time time, Range trace);

/* Reads "TIME", "TIME..TIME" or "TIME+DURATION". The first gives an empty range at that time. */
bool period_parse(const char *text, Range trace, Range *range, GError **error);
