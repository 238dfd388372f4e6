/* Times and durations, in integer nanoseconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef int64_t Time; /* since the origin of the trace's clock, usually the Unix epoch */

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* Every time in a record lies between these, so that differences cannot overflow. */
#define TIME_MIN INT64_C(0)
#define TIME_MAX (INT64_MAX / 2)

/* Half-open: from belongs to it, to does not. */
typedef struct {
    Time from, to;
} Range;

#define RANGE_ALL ((Range){TIME_MIN, TIME_MAX})

/* A time as a user typed it. It needs a trace to become a Time. */
typedef struct {
    enum { MOMENT_UNSET, MOMENT_OFFSET, MOMENT_OF_DAY, MOMENT_ABSOLUTE } kind;
    int64_t ns;
} Moment;

/* Reads "250ms", "1.5s", "1m30s"; a bare number is in seconds. */
bool duration_parse(const char *text, int64_t *ns, GError **error);

/* Reads an offset, a time of day ("16:40:03.5"), or a date and time in ISO 8601. */
bool moment_parse(const char *text, Moment *moment, GError **error);

/* A time of day is its occurrence nearest to the trace, the first of them if the trace has several.
 */
Time moment_resolve(Moment moment, Range trace);

typedef struct {
    char text[48];
} TimeText;

TimeText time_of_day(Time time, int decimals);    /* local: 16:40:03.353 */
TimeText time_with_date(Time time, int decimals); /* local: 2027-01-02 16:40:03.353 */
TimeText time_rfc3339(Time time);                 /* UTC, to the nanosecond */

/* The nanoseconds of [from, to) that lie in the range. */
static inline int64_t range_overlap(Range range, Time from, Time to)
{
    int64_t length = MIN(range.to, to) - MAX(range.from, from);
    return MAX(length, 0);
}

static inline bool range_holds(Range range, Time time)
{
    return time >= range.from && time < range.to;
}
