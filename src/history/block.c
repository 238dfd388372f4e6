/* Summaries are runs of variable-length integers. Facts are a column of shapes and one of numbers.
 */
#include "history/block.h"

enum { MAX_NUMBER_BYTES = 10 };

static inline uint8_t *put(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static inline uint64_t get(const uint8_t **cursor)
{
    const uint8_t *at = *cursor;
    uint64_t number = *at & 0x7f;
    for (int shift = 7; *at++ & 0x80; shift += 7)
        number |= (uint64_t)(*at & 0x7f) << shift;
    *cursor = at;
    return number;
}

/* For each fact: its series' place in the totals, and the bytes that its time step and value take.
 */
typedef struct {
    uint8_t *low, *high, *lengths;
} Shapes;

static Shapes shapes_in(uint8_t *bytes, size_t count)
{
    return (Shapes){bytes, bytes + count, bytes + 2 * count};
}

static inline uint32_t place_of(Shapes shapes, uint32_t fact)
{
    return shapes.low[fact] | shapes.high[fact] << 8;
}

void codec_init(Codec *codec, Store *store, const Catalog *catalog)
{
    *codec = (Codec){.store = store,
                     .catalog = catalog,
                     .bytes = g_byte_array_new(),
                     .shapes = g_byte_array_new(),
                     .buckets = g_array_new(FALSE, FALSE, sizeof(uint16_t))};
    tally_init(&codec->tally);
}

void codec_clear(Codec *codec)
{
    tally_clear(&codec->tally);
    g_byte_array_unref(codec->bytes);
    g_byte_array_unref(codec->shapes);
    g_array_unref(codec->buckets);
}

static uint8_t *begin_section(Codec *codec, size_t numbers)
{
    return g_byte_array_set_size(codec->bytes, numbers * MAX_NUMBER_BYTES + 1)->data;
}

static Section end_section(Codec *codec, const uint8_t *end)
{
    return store_put(codec->store, codec->bytes->data, end - codec->bytes->data, PACK_REPEATS);
}

static Section write_totals(Codec *codec, Time first)
{
    const GArray *totals = codec->tally.totals;
    uint8_t *at = begin_section(codec, 5 * totals->len);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        at = put(put(put(at, total->series), total->count), total->max);
        if (total->max && total->count > 1)
            at = put(at, total->sum);
        at = put(at, total->max_time - first);
    }
    return end_section(codec, at);
}

void block_read_totals(Codec *codec, const Block *block, GArray *into)
{
    const uint8_t *at = store_get(codec->store, block->totals);
    g_array_set_size(into, block->series_count);
    for (guint i = 0; i < into->len; i++) {
        Total *total = &g_array_index(into, Total, i);
        total->series = get(&at);
        total->count = (int64_t)get(&at);
        total->max = (int64_t)get(&at);
        total->sum = total->max && total->count > 1 ? (int64_t)get(&at) : total->max;
        total->max_time = block->first + (Time)get(&at);
    }
}

/* For each series with latencies: its number, then counts and steps between buckets, then a 0. */
static Section write_histograms(Codec *codec, const Fact *facts, uint32_t count)
{
    const Total *totals = (const Total *)codec->tally.totals->data;
    Shapes shapes = shapes_in(codec->shapes->data, count);
    guint series_count = codec->tally.totals->len;
    g_autofree uint32_t *ends = g_new0(uint32_t, series_count + 1);
    uint32_t latencies = 0;
    for (guint i = 0; i < series_count; i++) {
        bool latency = fact_is_latency(catalog_series(codec->catalog, totals[i].series).kind);
        ends[i] = latency ? latencies + 1 : 0;
        latencies += latency ? totals[i].count : 0;
    }
    uint16_t *buckets = (uint16_t *)g_array_set_size(codec->buckets, latencies + 1)->data;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *end = &ends[place_of(shapes, i)]; /* all that is no latency goes to place 0 */
        buckets[*end] = histogram_bucket(facts[i].value);
        *end += *end != 0;
    }

    uint8_t *at = begin_section(codec, 4 * latencies);
    uint32_t counts[HISTOGRAM_BUCKETS] = {0};
    for (guint i = 0; i < series_count; i++) {
        if (!ends[i])
            continue;
        uint32_t least = HISTOGRAM_BUCKETS, previous = 0;
        for (int64_t k = ends[i] - totals[i].count; k < ends[i]; k++) {
            counts[buckets[k]]++;
            least = MIN(least, buckets[k]);
        }
        at = put(at, totals[i].series);
        for (uint32_t bucket = least, most = histogram_bucket(totals[i].max); bucket <= most;
             bucket++) {
            if (counts[bucket]) {
                at = put(put(at, counts[bucket]), bucket - previous);
                counts[bucket] = 0;
                previous = bucket;
            }
        }
        at = put(at, 0);
    }
    return end_section(codec, at);
}

void block_read_histograms(Codec *codec, const Block *block,
                           Histogram *(*choose)(uint32_t series, void *data), void *data)
{
    const uint8_t *at = store_get(codec->store, block->histograms);
    for (const uint8_t *end = at + block->histograms.raw_size; at < end;) {
        Histogram *histogram = choose(get(&at), data);
        for (uint64_t count, bucket = 0; (count = get(&at));) {
            bucket += get(&at);
            if (histogram)
                histogram_add(histogram, bucket, (int64_t)count);
        }
    }
}

static void write_strays(Codec *codec, Block *block, const GArray *strays, bool spans)
{
    uint8_t *at = begin_section(codec, 3 * strays->len);
    block->strays_reach = (Range){TIME_MAX, TIME_MIN};
    for (guint i = 0; i < strays->len; i++) {
        const Fact *fact = &g_array_index(strays, Fact, i);
        block->strays_reach.from =
            MIN(block->strays_reach.from, fact->time - (spans ? fact->value : 0));
        block->strays_reach.to = MAX(block->strays_reach.to, fact->time + 1);
    }
    for (guint i = 0; i < strays->len; i++) {
        const Fact *fact = &g_array_index(strays, Fact, i);
        at = put(put(put(at, fact->series), block->strays_reach.to - fact->time), fact->value);
    }
    block->strays = end_section(codec, at);
    block->stray_count = strays->len;
}

void block_read_strays(Codec *codec, const Block *block, GArray *into)
{
    const uint8_t *at = store_get(codec->store, block->strays);
    g_array_set_size(into, block->stray_count);
    for (guint i = 0; i < into->len; i++) {
        Fact *fact = &g_array_index(into, Fact, i);
        fact->series = get(&at);
        fact->time = block->strays_reach.to - (Time)get(&at);
        fact->value = (int64_t)get(&at);
    }
}

static inline uint8_t *put_bytes(uint8_t *at, uint64_t number, unsigned *length)
{
    uint64_t little = GUINT64_TO_LE(number);
    memcpy(at, &little, sizeof little);
    *length = (70 - __builtin_clzll(number << 1 | 1)) / 8;
    return at + *length;
}

static inline uint64_t get_bytes(const uint8_t **cursor, unsigned length)
{
    uint64_t little;
    memcpy(&little, *cursor, sizeof little);
    *cursor += length;
    return GUINT64_FROM_LE(little) & ((UINT64_C(1) << 4 * length << 4 * length) - 1);
}

/*
 * This runs for every fact, and has no branch that depends on one. The shapes repeat, and compress
 * well; the numbers are mostly noise, and are stored as they are. A value is stored as the bits in
 * which it differs from its series' last, so that one which repeats takes no room.
 */
static void write_facts(Codec *codec, Block *block, const Fact *facts)
{
    uint32_t count = block->count;
    Shapes shapes =
        shapes_in(g_byte_array_set_size(codec->shapes, SHAPE_PLANES * count + 1)->data, count);
    uint8_t *at = begin_section(codec, 2 * count);
    g_autofree int64_t *latest = g_new0(int64_t, MIN(count, codec->catalog->series.count));
    Time previous = block->first;
    for (uint32_t i = 0; i < count; i++) {
        unsigned step, value;
        uint32_t place = tally_add_fact(&codec->tally, &facts[i]);
        at = put_bytes(at, facts[i].time - previous, &step);
        at = put_bytes(at, facts[i].value ^ latest[place], &value);
        latest[place] = facts[i].value;
        previous = facts[i].time;
        shapes.low[i] = (uint8_t)place;
        shapes.high[i] = (uint8_t)(place >> 8);
        shapes.lengths[i] = (uint8_t)(step << 4 | value);
    }
    block->numbers =
        store_put(codec->store, codec->bytes->data, at - codec->bytes->data, PACK_NOTHING);
    for (int i = 0; i < SHAPE_PLANES; i++)
        block->shapes[i] =
            store_put(codec->store, codec->shapes->data + i * count, count, PACK_BYTES);
}

void block_read_facts(Codec *codec, const Block *block, GArray *into)
{
    uint32_t count = block->count;
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));
    block_read_totals(codec, block, totals);
    g_byte_array_set_size(codec->shapes, SHAPE_PLANES * count + 1);
    for (int i = 0; i < SHAPE_PLANES; i++)
        memcpy(codec->shapes->data + i * count, store_get(codec->store, block->shapes[i]), count);
    Shapes shapes = shapes_in(codec->shapes->data, count);
    const uint8_t *at = store_get(codec->store, block->numbers);
    Fact *facts = (Fact *)g_array_set_size(into, count)->data;
    g_autofree int64_t *latest = g_new0(int64_t, block->series_count);
    Time time = block->first;
    for (uint32_t i = 0; i < count; i++) {
        facts[i].time = time += (Time)get_bytes(&at, shapes.lengths[i] >> 4);
        uint32_t place = place_of(shapes, i);
        facts[i].value = latest[place] ^= (int64_t)get_bytes(&at, shapes.lengths[i] & 0xf);
        facts[i].series = g_array_index(totals, Total, place).series;
    }
}

Block block_write(Codec *codec, const Fact *facts, uint32_t count, const GArray *strays, bool spans)
{
    Block block = {.first = count ? facts[0].time : TIME_MAX,
                   .last = count ? facts[count - 1].time : TIME_MIN,
                   .count = count,
                   .offset = store_end(codec->store)};
    for (uint32_t i = 0; spans && i < count; i++)
        block.first = MIN(block.first, facts[i].time - facts[i].value);
    tally_reset(&codec->tally, codec->catalog->series.count);
    write_facts(codec, &block, facts);
    block.series_count = codec->tally.totals->len;
    block.totals = write_totals(codec, block.first);
    block.histograms = spans ? (Section){0} : write_histograms(codec, facts, count);
    write_strays(codec, &block, strays, spans);
    block.size = store_end(codec->store) - block.offset;
    return block;
}
