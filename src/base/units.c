#include "base/units.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double next; /* how many make the next unit */
} Unit;

static UnitText scaled(int64_t amount, const Unit *unit)
{
    UnitText out = {"-"};
    if (amount == UNKNOWN)
        return out;
    double value = (double)amount;
    bool whole = true;
    for (; unit->next > 0 && fabs(value) >= 999.5; unit++) {
        value /= unit->next;
        whole = false;
    }
    const char *format = whole || fabs(value) >= 99.95 ? "%.0f"
                         : fabs(value) >= 9.995        ? "%.1f"
                                                       : "%.2f";
    char number[24];
    g_snprintf(out.text, sizeof out.text, "%s %s",
               g_ascii_formatd(number, sizeof number, format, value), unit->name);
    return out;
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
    UnitText out = {"-"};
    if (count == UNKNOWN)
        return out;
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, count);
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        *at++ = digits[i];
        int left = length - 1 - i;
        if (left && left % 3 == 0 && digits[i] != '-')
            *at++ = ',';
    }
    *at = '\0';
    return out;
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
