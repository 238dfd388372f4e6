#include "base/time.h"

#include "base/error.h"

#include <string.h>
#include <time.h>

static const struct {
    const char *name;
    int64_t ns;
} time_units[] = {
    {"ns", 1},
    {"us", MICROSECOND},
    {"\u03bcs", MICROSECOND},
    {"ms", MILLISECOND},
    {"s", SECOND},
    {"sec", SECOND},
    {"m", 60 * SECOND},
    {"min", 60 * SECOND},
    {"h", 3600 * SECOND},
    {"d", 86400 * SECOND},
};

/* Pasted text brings no-break spaces, wide digits and the like. The caller frees the result. */
static char *tidy(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_strstrip(g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC));
}

/* The digits after a decimal point, as a part of the unit. */
static int64_t fraction_of(const char *digits, size_t count, int64_t unit)
{
    int64_t part = 0;
    while (count--)
        part = (part + (digits[count] - '0') * unit) / 10;
    return part;
}

/* Reads one number and its unit, and moves past them. */
static bool read_amount(const char **cursor, bool may_be_bare, int64_t *ns)
{
    static const char digits[] = "0123456789";
    const char *number = *cursor;
    size_t whole = strspn(number, digits);
    const char *fraction = number + whole + (number[whole] == '.');
    size_t decimals = strspn(fraction, digits);
    const char *name = fraction + decimals + strspn(fraction + decimals, " ");
    size_t length = strcspn(name, "0123456789. ");

    int64_t unit = may_be_bare && !*name ? SECOND : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(time_units); i++) {
        if (strlen(time_units[i].name) == length &&
            !g_ascii_strncasecmp(name, time_units[i].name, length))
            unit = time_units[i].ns;
    }
    guint64 count = g_ascii_strtoull(number, NULL, 10);
    if (!unit || whole + decimals == 0 || count >= (guint64)((TIME_MAX - *ns) / unit))
        return false;
    *ns += (int64_t)count * unit + fraction_of(fraction, decimals, unit);
    *cursor = name + length + strspn(name + length, " ");
    return true;
}

static bool read_duration(const char *text, int64_t *ns)
{
    const char *first = text + (*text == '+'), *cursor = first;
    *ns = 0;
    do {
        if (!read_amount(&cursor, cursor == first, ns))
            return false;
    } while (*cursor);
    return true;
}

bool duration_parse(const char *text, int64_t *ns, GError **error)
{
    g_autofree char *tidied = tidy(text);
    return read_duration(tidied, ns) ||
           fail_usage(error, "'%s' is not a duration such as 250ms, 1.5s or 2m", text);
}

/* Brackets are allowed because Babeltrace prints its times in them. */
static const char clock_pattern[] = "^\\[?(?:([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ] *|$))?"
                                    "(?:([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]+))?)?)?"
                                    " ?(Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)?\\]?$";

static int number_in(const char *digits)
{
    return (int)g_ascii_strtoll(digits, NULL, 10);
}

static bool read_clock(const char *text, Moment *moment)
{
    enum { DATE = 1, HOUR, MINUTE, SECONDS, DECIMALS, ZONE, PARTS };
    g_autoptr(GRegex) regex = g_regex_new(clock_pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return false;
    g_auto(GStrv) found = g_match_info_fetch_all(match);
    const char *part[PARTS];
    for (guint i = 0; i < PARTS; i++)
        part[i] = i < g_strv_length(found) ? found[i] : "";
    bool dated = *part[DATE];
    if (!dated && (!*part[HOUR] || *part[ZONE]))
        return false;

    g_autofree char *iso =
        g_strdup_printf("%sT%02d:%02d:%02d%s", dated ? part[DATE] : "1970-01-01",
                        number_in(part[HOUR]), number_in(part[MINUTE]), number_in(part[SECONDS]),
                        !dated || g_ascii_isalpha(*part[ZONE]) ? "Z" : part[ZONE]);
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(iso, local);
    if (!date)
        return false;
    moment->kind = dated ? MOMENT_ABSOLUTE : MOMENT_OF_DAY;
    moment->ns = CLAMP(g_date_time_to_unix(date), 0, TIME_MAX / SECOND - 1) * SECOND +
                 fraction_of(part[DECIMALS], strlen(part[DECIMALS]), SECOND);
    return true;
}

bool moment_parse(const char *text, Moment *moment, GError **error)
{
    g_autofree char *tidied = tidy(text);
    moment->kind = MOMENT_OFFSET;
    return read_duration(tidied, &moment->ns) || read_clock(tidied, moment) ||
           fail_usage(error, "'%s' is not a time such as 1.5s, 16:40:03.5 or 2027-01-02 16:40:03",
                      text);
}

static Time on_day(Time day, int days_later, int64_t ns_of_day)
{
    time_t seconds = day / SECOND;
    struct tm date;
    localtime_r(&seconds, &date);
    date.tm_mday += days_later;
    date.tm_hour = (int)(ns_of_day / SECOND / 3600);
    date.tm_min = (int)(ns_of_day / SECOND / 60 % 60);
    date.tm_sec = (int)(ns_of_day / SECOND % 60);
    date.tm_isdst = -1;
    return mktime(&date) * SECOND + ns_of_day % SECOND;
}

Time moment_resolve(Moment moment, Range trace)
{
    if (moment.kind == MOMENT_OFFSET)
        return MIN(trace.from + moment.ns, TIME_MAX);
    if (moment.kind != MOMENT_OF_DAY)
        return moment.ns;
    Time nearest = 0;
    int64_t least = INT64_MAX;
    for (int day = -1; day <= 1; day++) {
        Time time = on_day(trace.from, day, moment.ns);
        int64_t distance = MAX(MAX(trace.from - time, time - trace.to), 0);
        if (distance < least) {
            least = distance;
            nearest = time;
        }
    }
    return CLAMP(nearest, TIME_MIN, TIME_MAX);
}

static TimeText format_time(Time time, bool local, const char *format, int decimals,
                            const char *suffix)
{
    TimeText out;
    time_t seconds = time / SECOND;
    struct tm date;
    (local ? localtime_r : gmtime_r)(&seconds, &date);
    size_t length = strftime(out.text, sizeof out.text, format, &date);
    char fraction[16];
    g_snprintf(fraction, sizeof fraction, ".%09d", (int)(time % SECOND));
    g_snprintf(out.text + length, sizeof out.text - length, "%.*s%s",
               decimals > 0 ? decimals + 1 : 0, fraction, suffix);
    return out;
}

TimeText time_of_day(Time time, int decimals)
{
    return format_time(time, true, "%H:%M:%S", decimals, "");
}

TimeText time_with_date(Time time, int decimals)
{
    return format_time(time, true, "%Y-%m-%d %H:%M:%S", decimals, "");
}

TimeText time_rfc3339(Time time)
{
    return format_time(time, false, "%Y-%m-%dT%H:%M:%S", 9, "Z");
}
