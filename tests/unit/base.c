/* Times, units, safe text and the small containers. */
#include "base/heap.h"
#include "base/histogram.h"
#include "base/keyset.h"
#include "base/text.h"
#include "base/units.h"

#include <locale.h>

enum { SEED = 5, ROUNDS = 20000 };

static void durations_are_read_exactly(void)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"250ms", 250 * MILLISECOND},
        {"1.5s", 1500 * MILLISECOND},
        {" 1.5 S ", 1500 * MILLISECOND},
        {"2", 2 * SECOND},
        {"+.000000001", 1},
        {"1m30s", 90 * SECOND},
        {"0.1h", 360 * SECOND},
        {"7\u00b5s", 7000},
        {"881\u00a0ms", 881 * MILLISECOND},
        {"86400.123456789s", 86400123456789},
    };
    static const char *const refused[] = {
        "", "s", "-1s", "1,5s", "1s 2", "1e3", "5 parsecs", "99999999999999999999d", "\xff"};
    int64_t ns;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(duration_parse(cases[i].text, &ns, NULL));
        g_assert_cmpint(ns, ==, cases[i].ns);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_false(duration_parse(refused[i], &ns, NULL));
}

static void assert_moment(const char *text, Range trace, const char *expected)
{
    Moment moment;
    g_assert_true(moment_parse(text, &moment, NULL));
    TimeText resolved = time_rfc3339(moment_resolve(moment, trace));
    g_assert_cmpstr(resolved.text, ==, expected);
}

static void a_time_of_day_is_local_and_near_the_trace(void)
{
    Time begin = 1798948790 * SECOND; /* 22:59:50 local, 03:59:50 UTC */
    Range trace = {begin, begin + 7200 * SECOND};
    assert_moment("1.5s", trace, "2027-01-03T03:59:51.500000000Z");
    assert_moment("[23:00:00.000000001]", trace, "2027-01-03T04:00:00.000000001Z");
    assert_moment("0:30", trace, "2027-01-03T05:30:00.000000000Z");
    assert_moment("22:00", trace, "2027-01-03T03:00:00.000000000Z");
    assert_moment("2027-01-02 23:00:00,25", trace, "2027-01-03T04:00:00.250000000Z");
    assert_moment("2027-01-03T06:00:00+02:00", trace, "2027-01-03T04:00:00.000000000Z");
    g_assert_false(moment_parse("25:00", &(Moment){0}, NULL));
    g_assert_false(moment_parse("2027-02-30", &(Moment){0}, NULL));
}

static void assert_text(UnitText text, const char *expected)
{
    g_assert_cmpstr(text.text, ==, expected);
}

static void figures_have_three_digits(void)
{
    assert_text(units_duration(0), "0 ns");
    assert_text(units_duration(999), "999 ns");
    assert_text(units_duration(999500), "1.00 ms");
    assert_text(units_duration(-12345678), "-12.3 ms");
    assert_text(units_duration(1800 * SECOND), "30.0 min");
    assert_text(units_duration(UNKNOWN), "-");
    assert_text(units_bytes(1000), "0.98 KiB");
    assert_text(units_bytes(INT64_MAX), "8,192 PiB");
    assert_text(units_count(-1000), "-1,000");
    assert_text(units_count(INT64_MAX), "9,223,372,036,854,775,807");
}

static void any_bytes_become_text_of_the_width_asked(void)
{
    static const char *const parts[] = {"a",      "\x1b[2J", "\xff",     "\u6f22",   "e\u0301",
                                        "\u202e", "\n",      "\xc2\x9b", "\xe6\xbc", "\U0001f600"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 8); count; count--)
            g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        text_set_unicode(round % 2);
        g_autofree char *safe = text_safe(text->str);
        int width = g_rand_int_range(random, 0, 12);
        text_append_fitted(g_string_truncate(text, 0), safe, width, round % 3);
        g_assert_true(round % 2 ? g_utf8_validate(text->str, -1, NULL) : g_str_is_ascii(text->str));
        g_assert_cmpint(text_width(text->str), ==, width);
        for (const char *at = safe; *at; at = g_utf8_next_char(at))
            g_assert_true(g_unichar_isprint(g_utf8_get_char(at)));
    }
}

static void percentiles_are_within_the_stated_error(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t value = (int64_t)g_rand_int(random) << 28 >> g_rand_int_range(random, 0, 60);
        Histogram histogram = {0};
        histogram_add(&histogram, histogram_bucket(INT64_MAX), 1);
        histogram_add(&histogram, histogram_bucket(value), 50);
        histogram_add(&histogram, histogram_bucket(0), 49);
        for (int percent = 50; percent <= 99; percent += 49) {
            int64_t error = histogram_percentile(&histogram, percent) - value;
            g_assert_cmpint(ABS(error), <=, value / 32);
        }
        histogram_clear(&histogram);
    }
}

static void keys_keep_their_numbers(void)
{
    KeySet set;
    keyset_init(&set);
    for (uint32_t i = 0; i < ROUNDS; i++)
        g_assert_cmpuint(keyset_number(&set, (Key){{i % 7, 0, i / 7}}), ==, i);
    for (uint32_t i = 0; i <= ROUNDS; i++)
        g_assert_cmpuint(keyset_find(&set, (Key){{i % 7, 0, i / 7}}), ==, i);
    keyset_clear(&set);
}

static void the_heap_gives_the_earliest_first(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree HeapEntry *entries = g_new(HeapEntry, ROUNDS);
    Heap heap = {entries, 0};
    for (uint32_t i = 0; i < ROUNDS; i++)
        heap_push(&heap, (HeapEntry){g_rand_int_range(random, 0, 100), i});
    for (HeapEntry last = {-1, 0}; heap.count; heap_pop(&heap)) {
        g_assert_true(heap_precedes(last, entries[0]));
        last = entries[0];
    }
}

int main(int argc, char **argv)
{
    g_setenv("TZ", "EST5", TRUE);
    setlocale(LC_CTYPE, "C.UTF-8");
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/time/durations", durations_are_read_exactly);
    g_test_add_func("/time/moments", a_time_of_day_is_local_and_near_the_trace);
    g_test_add_func("/units", figures_have_three_digits);
    g_test_add_func("/text", any_bytes_become_text_of_the_width_asked);
    g_test_add_func("/histogram", percentiles_are_within_the_stated_error);
    g_test_add_func("/keyset", keys_keep_their_numbers);
    g_test_add_func("/heap", the_heap_gives_the_earliest_first);
    return g_test_run();
}
