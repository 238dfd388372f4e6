#include "ui/period.h"

#include "base/error.h"

#include <string.h>

#define SHORTEST_ZOOM MICROSECOND

Range period_range(const Period *period, Range trace)
{
    if (period->mode == PERIOD_FIXED)
        return period->range;
    if (period->mode == PERIOD_PRESENT)
        trace.from = MAX(trace.from, trace.to - range_length(period->range));
    return trace;
}

Time period_cursor(const Period *period, Range trace)
{
    return range_holds(period_range(period, trace), period->cursor) ? period->cursor : UNKNOWN;
}

int64_t round_length(int64_t ns)
{
    int64_t power = 1;
    while (power <= ns / 10)
        power *= 10;
    int64_t digit = ns / power;
    return power * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

int64_t default_interval(Range trace)
{
    return MIN(SECOND, round_length(range_length(trace) / 3));
}

int decimals_for(int64_t ns)
{
    return ns >= MILLISECOND ? 3 : ns >= MICROSECOND ? 6 : 9;
}

void period_fix(Period *period, Range range)
{
    period->mode = PERIOD_FIXED;
    period->range.from = CLAMP(range.from, TIME_MIN, TIME_MAX - 1);
    period->range.to = CLAMP(range.to, period->range.from + 1, TIME_MAX);
}

/* Fixes a range of this length as near to `from` as the trace allows. */
static void place(Period *period, Time from, int64_t length, Range trace)
{
    from = MAX(MIN(from, trace.to - length), trace.from);
    period_fix(period, (Range){from, from + length});
}

void period_surround(Period *period, Range range, Range trace)
{
    int64_t margin = MAX(range_length(range) / 4, SHORTEST_ZOOM / 2);
    period_fix(period, (Range){MAX(range.from - margin, MIN(trace.from, range.from)),
                               MIN(range.to + margin, MAX(trace.to, range.to))});
    period->cursor = range.from;
}

bool period_step(Period *period, int direction, int64_t interval, Range trace)
{
    if (!range_length(trace))
        return false;
    Range range = period_range(period, trace);
    int64_t length = range_length(range);
    Time from = range.from + direction * length;
    if (period->mode == PERIOD_WHOLE) {
        length = MIN(interval, TIME_MAX);
        from = trace.from + (direction > 0 ? 0 : (range_length(trace) - 1) / length * length);
    } else if (direction > 0 ? range.to >= trace.to : range.from <= trace.from) {
        return false;
    }
    from = MAX(from, trace.from);
    period_fix(period, (Range){from, from + length});
    return true;
}

void period_zoom(Period *period, int direction, Range trace)
{
    Range range = period_range(period, trace);
    int64_t before = range_length(period->mode == PERIOD_PRESENT ? period->range : range);
    if (!before || (direction > 0 && before <= SHORTEST_ZOOM))
        return;
    int64_t length = direction > 0 ? MAX(round_length(before - before / 4), SHORTEST_ZOOM)
                                   : round_length(MIN(before, TIME_MAX / 3) * 3);
    if (period->mode == PERIOD_PRESENT) {
        period->range = (Range){0, length};
    } else if (length >= range_length(trace)) {
        period->mode = PERIOD_WHOLE;
    } else {
        Time pivot = range_holds(range, period->cursor) ? period->cursor : range.from + before / 2;
        double share = (double)(pivot - range.from) / (double)before;
        place(period, pivot - MIN((int64_t)(share * (double)length), length - 1), length, trace);
    }
}

void period_reveal(Period *period, Time time, Range trace)
{
    if (!range_length(trace))
        return;
    Range range = period_range(period, trace);
    period->cursor = CLAMP(time, trace.from, trace.to - 1);
    if (!range_holds(range, period->cursor))
        place(period, period->cursor - range_length(range) / 2, range_length(range), trace);
    else if (period->mode == PERIOD_PRESENT)
        period_fix(period, range);
}

static bool parse_time(char *text, Range trace, Time *time, GError **error)
{
    Moment moment;
    if (!moment_parse(g_strstrip(text), &moment, error))
        return false;
    *time = moment_resolve(moment, trace);
    return true;
}

bool period_parse(const char *text, Range trace, Range *range, GError **error)
{
    g_autofree char *first = g_strdup(text);
    char *dots = strstr(first, ".."), *plus = strrchr(first, '+');
    int64_t length = 0;
    /* A plus sign may also start an offset, or the time zone of a date. */
    if (!dots && plus && plus > first && g_ascii_isalpha(plus[strlen(plus) - 1])) {
        *plus = '\0';
        if (!duration_parse(g_strstrip(plus + 1), &length, error))
            return false;
    }
    if (dots)
        *dots = '\0';
    if (!parse_time(first, trace, &range->from, error))
        return false;
    if (!range_holds(trace, range->from))
        return fail(error, "that is outside the trace, which lasts %s from %s",
                    units_duration(range_length(trace)).text, time_of_day(trace.from, 3).text);
    range->to = range->from + MIN(length, TIME_MAX - range->from);
    if (dots && !parse_time(dots + 2, trace, &range->to, error))
        return false;
    return !dots || range->to > range->from || fail(error, "the range must end after it begins");
}
