#include "history/log.h"

enum { SPANS_IN_A_BLOCK = 16 * 1024, POINTS_IN_A_BLOCK = BLOCK_MAX_FACTS, MAX_DISPLACEMENT = 256 };

static GArray *facts_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Fact));
}

static void histogram_free(gpointer histogram)
{
    histogram_clear(histogram);
    g_free(histogram);
}

static void log_init(Log *log, bool spans)
{
    *log = (Log){.spans = spans,
                 .blocks = g_array_new(FALSE, FALSE, sizeof(Block)),
                 .capacity = spans ? SPANS_IN_A_BLOCK : POINTS_IN_A_BLOCK,
                 .open_strays = facts_new(),
                 .provisional = facts_new(),
                 .folded = {TIME_MAX, TIME_MIN},
                 .folded_totals = g_array_new(FALSE, FALSE, sizeof(Total)),
                 .folded_histograms = g_hash_table_new_full(NULL, NULL, NULL, histogram_free)};
    log->open = g_new(Fact, log->capacity);
    for (int i = 0; i < DECODED_BLOCKS; i++)
        log->decoded[i].facts = facts_new();
}

static void log_clear(Log *log)
{
    g_array_unref(log->blocks);
    g_free(log->open);
    g_array_unref(log->open_strays);
    g_array_unref(log->provisional);
    g_array_unref(log->folded_totals);
    g_hash_table_unref(log->folded_histograms);
    for (int i = 0; i < DECODED_BLOCKS; i++)
        g_array_unref(log->decoded[i].facts);
    for (int i = 0; i < REMEMBERED_RANGES; i++)
        g_clear_pointer(&log->remembered[i].totals, g_array_unref);
}

History *history_new(const Catalog *catalog, Store *store, uint64_t limit)
{
    History *history = g_new(History, 1);
    *history = (History){.catalog = catalog, .store = store, .version = 1, .limit = limit};
    codec_init(&history->codec, store, catalog);
    tally_init(&history->tally);
    log_init(&history->logs[false], false);
    log_init(&history->logs[true], true);
    return history;
}

void history_free(History *history)
{
    log_clear(&history->logs[false]);
    log_clear(&history->logs[true]);
    tally_clear(&history->tally);
    codec_clear(&history->codec);
    store_free(history->store);
    g_free(history);
}

static Histogram *folded_histogram(uint32_t series, void *data)
{
    Log *log = data;
    Histogram *histogram = g_hash_table_lookup(log->folded_histograms, GUINT_TO_POINTER(series));
    if (!histogram)
        g_hash_table_insert(log->folded_histograms, GUINT_TO_POINTER(series),
                            histogram = g_new0(Histogram, 1));
    return histogram;
}

static void fold_oldest(History *history, Log *log)
{
    const Block *block = &g_array_index(log->blocks, Block, 0);
    Tally *tally = &history->tally;
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));
    g_autoptr(GArray) strays = facts_new();
    block_read_totals(&history->codec, block, totals);
    block_read_strays(&history->codec, block, strays);
    block_read_histograms(&history->codec, block, folded_histogram, log);

    tally_reset(tally, history->catalog->series.count);
    g_array_append_vals(totals, log->folded_totals->data, log->folded_totals->len);
    for (guint i = 0; i < totals->len; i++)
        tally_add(tally, g_array_index(totals, Total, i));
    for (guint i = 0; i < strays->len; i++) {
        const Fact *fact = &g_array_index(strays, Fact, i);
        tally_add_fact(tally, fact);
        if (fact_is_latency(catalog_series(history->catalog, fact->series).kind))
            histogram_add(folded_histogram(fact->series, log), histogram_bucket(fact->value), 1);
    }
    g_array_append_vals(g_array_set_size(log->folded_totals, 0), tally->totals->data,
                        tally->totals->len);

    log->folded.from = MIN(log->folded.from, MIN(block->first, block->strays_reach.from));
    log->folded.to = MAX(log->folded.to, MAX(block->last + 1, block->strays_reach.to));
    history->horizon = MAX(history->horizon, log->folded.to);
    history->stored -= block->size;
    store_drop(history->store, block->offset, block->size);
    g_array_remove_index(log->blocks, 0);
}

static uint64_t oldest_offset(const Log *log)
{
    return log->blocks->len ? g_array_index(log->blocks, Block, 0).offset : UINT64_MAX;
}

static void seal(History *history, Log *log)
{
    if (!log->open_count && !log->open_strays->len)
        return;
    Block block =
        block_write(&history->codec, log->open, log->open_count, log->open_strays, log->spans);
    g_array_append_val(log->blocks, block);
    log->floor = MAX(log->floor, block.last);
    log->open_count = 0;
    g_array_set_size(log->open_strays, 0);
    history->stored += block.size;
    while (history->limit && history->stored > history->limit)
        fold_oldest(history, &history->logs[oldest_offset(&history->logs[true]) <
                                            oldest_offset(&history->logs[false])]);
}

G_GNUC_NO_INLINE static void add_late(History *history, Log *log, Fact fact)
{
    uint32_t at = log->open_count;
    while (at && log->open[at - 1].time > fact.time && log->open_count - at < MAX_DISPLACEMENT)
        at--;
    if (fact.time - (log->spans ? fact.value : 0) < log->floor ||
        (at && log->open[at - 1].time > fact.time)) {
        g_array_append_val(log->open_strays, fact);
    } else {
        memmove(&log->open[at + 1], &log->open[at], (log->open_count++ - at) * sizeof fact);
        log->open[at] = fact;
    }
    if (log->open_count == log->capacity || log->open_strays->len == log->capacity)
        seal(history, log);
}

static void add(void *data, FactKind kind, uint32_t series, Time time, int64_t value)
{
    History *history = data;
    bool span = fact_is_span(kind);
    Log *log = &history->logs[span];
    uint32_t count = log->open_count;
    if (G_LIKELY(count && count + 1 < log->capacity && log->open[count - 1].time <= time &&
                 (!span || time - value >= log->floor)))
        log->open[log->open_count++] = (Fact){time, value, series};
    else
        add_late(history, log, (Fact){time, value, series});
}

FactSink history_sink(History *history)
{
    return (FactSink){add, history};
}

static void add_provisional(void *data, FactKind kind, uint32_t series, Time time, int64_t value)
{
    History *history = data;
    g_array_append_vals(history->logs[fact_is_span(kind)].provisional, &(Fact){time, value, series},
                        1);
}

FactSink history_revise(History *history)
{
    history->version++;
    g_array_set_size(history->logs[false].provisional, 0);
    g_array_set_size(history->logs[true].provisional, 0);
    return (FactSink){add_provisional, history};
}

void history_flush(History *history)
{
    seal(history, &history->logs[false]);
    seal(history, &history->logs[true]);
}

Time history_horizon(const History *history)
{
    return history->horizon;
}
