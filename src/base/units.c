#include "base/units.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double next; /* how many make the next unit */
} Unit;

/* The number with so many of its digits after a point, commas between thousands, and the unit. */
static UnitText spell(int64_t number, int decimals, const char *unit)
{
    UnitText out = {"-"};
    if (number == UNKNOWN)
        return out;
    char digits[sizeof out.text];
    char *at = digits + sizeof digits;
    uint64_t rest = ABS(number);
    for (int place = -decimals; rest || place <= 0; place++, rest /= 10) {
        if (place > -decimals && place >= 0 && place % 3 == 0)
            *--at = place ? ',' : '.';
        *--at = (char)('0' + rest % 10);
    }
    char *end = mempcpy(out.text + (number < 0), at, digits + sizeof digits - at);
    *end = *unit ? ' ' : '\0';
    g_strlcpy(end + 1, unit, out.text + sizeof out.text - end - 1);
    return out;
}

static UnitText scaled(int64_t amount, const Unit *unit)
{
    double value = (double)amount;
    if (amount == UNKNOWN || fabs(value) < 1000)
        return spell(amount, 0, unit->name);
    for (; unit->next > 0 && fabs(value) >= 999.5; unit++)
        value /= unit->next;
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return spell(llround(value * (decimals == 2 ? 100 : decimals ? 10 : 1)), decimals, unit->name);
}

UnitText units_duration(int64_t ns)
{
    static const Unit units[] = {{"ns", 1000}, {"us", 1000}, {"ms", 1000},
                                 {"s", 60},    {"min", 60},  {"h", 0}};
    return scaled(ns, units);
}

UnitText units_bytes(int64_t bytes)
{
    static const Unit units[] = {{"B", 1024},   {"KiB", 1024}, {"MiB", 1024},
                                 {"GiB", 1024}, {"TiB", 1024}, {"PiB", 0}};
    return scaled(bytes, units);
}

UnitText units_count(int64_t count)
{
    return spell(count, 0, "");
}

bool units_parse_bytes(const char *text, uint64_t *bytes, GError **error)
{
    static const char prefixes[] = "kmgt";
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    char *rest;
    double amount = g_ascii_strtod(lower, &rest);
    rest += strspn(rest, " ");
    const char *prefix = *rest ? strchr(prefixes, *rest) : NULL;
    if (prefix) {
        amount = ldexp(amount, 10 * (int)(prefix - prefixes + 1));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (!g_ascii_isdigit(*lower) || rest[*rest == 'b'] || amount >= 0x1p62)
        return fail_usage(error, "'%s' is not a size such as 512k or 4M", text);
    *bytes = (uint64_t)amount;
    return true;
}
