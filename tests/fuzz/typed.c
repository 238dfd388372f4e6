/* Fuzzes what people type, times and sizes, and the text that reaches their terminal. */
#include "base/text.h"
#include "base/time.h"
#include "base/units.h"

#include <locale.h>

static void parse(const char *text)
{
    int64_t ns;
    uint64_t bytes;
    Moment moment;
    if (duration_parse(text, &ns, NULL)) {
        g_assert(ns >= 0);
        units_duration(ns);
    }
    units_parse_bytes(text, &bytes, NULL);
    if (moment_parse(text, &moment, NULL)) {
        const Range traces[] = {{0, 1}, {1700000000 * SECOND, 1700090000 * SECOND}, RANGE_ALL};
        for (size_t i = 0; i < G_N_ELEMENTS(traces); i++)
            time_rfc3339(moment_resolve(moment, traces[i]));
    }
}

static void show(const char *text, int width, Fit fit)
{
    g_autofree char *safe = text_safe(text);
    g_assert(g_utf8_validate(safe, -1, NULL));
    for (const char *at = safe; *at; at = g_utf8_next_char(at))
        g_assert(!g_unichar_iscntrl(g_utf8_get_char(at)));

    g_autoptr(GString) fitted = g_string_new("");
    text_append_fitted(fitted, safe, width, fit);
    g_assert(text_width(fitted->str) == width);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    if (size == 0)
        return 0;
    parse(text);
    text_set_unicode(size % 2 && setlocale(LC_CTYPE, "C.UTF-8"));
    show(text, data[size - 1] % 20, data[size - 1] / 20 % 3);
    return 0;
}
