/* The history against a plain list of the same facts. */
#include "history/log.h"

enum { SEED = 11, FACT_COUNT = 400 * 1000, THREADS = 50, RANGES = 40, WORST = 7 };

static const FactKind kinds[] = {FACT_RUN, FACT_CALL, FACT_EVENT};
#define ALL_KINDS (FACTS(FACT_RUN) | FACTS(FACT_CALL) | FACTS(FACT_EVENT))
#define SERIES_COUNT (THREADS * G_N_ELEMENTS(kinds))

typedef struct {
    GRand *random;
    Catalog *catalog;
    History *history;
    Fact *facts;
    Range whole;
} World;

static FactKind kind_of(uint32_t series)
{
    return kinds[series % G_N_ELEMENTS(kinds)];
}

/* Most facts come in order. Some come late, and some spans reach back over many blocks. */
static void set_up(World *world, gconstpointer limit)
{
    GRand *random = world->random = g_rand_new_with_seed(SEED);
    world->catalog = catalog_new();
    for (uint32_t i = 0; i < SERIES_COUNT; i++)
        keyset_number(&world->catalog->series, (Key){{kind_of(i), i}});
    world->history = history_new(world->catalog, store_new(-1), GPOINTER_TO_SIZE(limit));
    world->facts = g_new(Fact, FACT_COUNT);
    FactSink sink = history_sink(world->history);
    Time now = 100 * SECOND;
    for (int i = 0; i < FACT_COUNT; i++) {
        if (i == FACT_COUNT - THREADS)
            sink = history_revise(world->history);
        now += g_rand_int_range(random, 0, 3) * g_rand_int_range(random, 0, 500);
        Fact fact = {now, 1 + (g_rand_int(random) >> g_rand_int_range(random, 0, 32)),
                     g_rand_int_range(random, 0, SERIES_COUNT)};
        fact.time -= g_rand_int_range(random, 0, 50)
                         ? 0
                         : g_rand_int(random) >> g_rand_int_range(random, 6, 24);
        fact.value = kind_of(fact.series) == FACT_EVENT ? 0 : fact.value;
        sink.take(sink.data, kind_of(fact.series), fact.series, fact.time, fact.value);
        world->facts[i] = fact;
    }
    world->whole = (Range){100 * SECOND, now + 1};
}

static void tear_down(World *world, G_GNUC_UNUSED gconstpointer limit)
{
    history_free(world->history);
    catalog_free(world->catalog);
    g_rand_free(world->random);
    g_free(world->facts);
}

static Histogram *the_one(G_GNUC_UNUSED uint32_t series, void *histogram)
{
    return histogram;
}

static bool any(G_GNUC_UNUSED uint32_t series, G_GNUC_UNUSED void *data)
{
    return true;
}

static void assert_range(World *world, Range range, bool replayable)
{
    Total expected[SERIES_COUNT] = {0};
    int64_t buckets[HISTOGRAM_BUCKETS] = {0}, calls = 0, longer = 0;
    g_autoptr(GArray) worst =
        history_greatest(world->history, range, FACTS(FACT_CALL), WORST, any, NULL);
    for (int i = 0; i < FACT_COUNT; i++) {
        Fact fact = world->facts[i];
        bool span = fact_is_span(kind_of(fact.series));
        int64_t value = span ? range_overlap(range, fact.time - fact.value, fact.time) : fact.value;
        if (span ? !value : !range_holds(range, fact.time))
            continue;
        expected[fact.series].count++;
        expected[fact.series].sum += value;
        expected[fact.series].max = MAX(expected[fact.series].max, value);
        if (kind_of(fact.series) == FACT_CALL) {
            buckets[histogram_bucket(value)]++;
            calls++;
            longer += worst->len && value > g_array_index(worst, Fact, worst->len - 1).value;
        }
    }
    g_assert_true(!replayable || (worst->len == MIN(calls, WORST) && longer < WORST));

    g_autoptr(GArray) totals = history_totals(world->history, range, ALL_KINDS);
    for (guint i = 0; i < totals->len; i++) {
        Total total = g_array_index(totals, Total, i);
        g_assert_cmpint(total.count, ==, expected[total.series].count);
        g_assert_cmpint(total.sum, ==, expected[total.series].sum);
        g_assert_cmpint(total.max, ==, expected[total.series].max);
        expected[total.series].count = 0;
    }
    for (size_t i = 0; i < SERIES_COUNT; i++)
        g_assert_cmpint(expected[i].count, ==, 0);

    Histogram histogram = {0};
    history_histograms(world->history, range, FACTS(FACT_CALL), the_one, &histogram);
    g_assert_cmpint(histogram.total, ==, calls);
    for (uint32_t i = 0; i < histogram.length; i++)
        g_assert_cmpint(histogram.bars[i].count, ==, buckets[histogram.bars[i].bucket]);
    histogram_clear(&histogram);
}

/* Its ends are the times of facts, or next to them. */
static Range some_range(World *world, Time earliest)
{
    Time ends[2];
    for (int i = 0; i < 2; i++) {
        Time time = world->facts[g_rand_int_range(world->random, 0, FACT_COUNT)].time +
                    g_rand_int_range(world->random, -1, 2);
        ends[i] = MAX(time, earliest);
    }
    return (Range){MIN(ends[0], ends[1]), MAX(ends[0], ends[1])};
}

static void any_range_is_exact(World *world, G_GNUC_UNUSED gconstpointer limit)
{
    assert_range(world, RANGE_ALL, true);
    for (int i = 0; i < RANGES; i++)
        assert_range(world, some_range(world, TIME_MIN), true);
}

static void a_bounded_history_keeps_its_totals(World *world, gconstpointer limit)
{
    Time horizon = history_horizon(world->history);
    g_assert_true(range_holds(world->whole, horizon));
    g_assert_cmpuint(world->history->stored, <=, GPOINTER_TO_SIZE(limit));
    assert_range(world, RANGE_ALL, false);
    for (int i = 0; i < RANGES; i++)
        assert_range(world, some_range(world, horizon), true);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/history/exact", World, NULL, set_up, any_range_is_exact, tear_down);
    g_test_add("/history/bounded", World, GSIZE_TO_POINTER(1 << 20), set_up,
               a_bounded_history_keeps_its_totals, tear_down);
    return g_test_run();
}
