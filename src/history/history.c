/* Answers questions about a range. */
#include "history/log.h"

#define SPAN_KINDS (FACTS(FACT_LAST_SPAN + 1) - 1)
#define ALL_KINDS (~(FactKinds)0)

typedef struct Walk Walk;

struct Walk {
    History *history;
    Log *log;
    Range range;
    FactKinds kinds;
    void (*visit)(const Fact *fact, void *data);
    void *data;
    /* Offered each block that lies inside the range; true if it made do with the summary. */
    bool (*summarise)(Walk *walk, const Block *block);
    void (*take_folded)(Walk *walk);
};

static bool is_wanted(const Walk *walk, uint32_t series)
{
    return walk->kinds & FACTS(catalog_series(walk->history->catalog, series).kind);
}

static void visit_facts(const Walk *walk, const Fact *facts, size_t count)
{
    Range range = walk->range;
    for (size_t i = 0; i < count; i++) {
        Fact fact = facts[i];
        if (walk->log->spans) {
            fact.value = range_overlap(range, fact.time - fact.value, fact.time);
            fact.time = MIN(fact.time, range.to);
        }
        if ((walk->log->spans ? fact.value > 0 : range_holds(range, fact.time)) &&
            (walk->kinds == ALL_KINDS || is_wanted(walk, fact.series)))
            walk->visit(&fact, walk->data);
    }
}

static size_t first_from(const Fact *facts, size_t count, Time time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (facts[middle].time < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void visit_sorted(const Walk *walk, const Fact *facts, size_t count)
{
    size_t first = first_from(facts, count, walk->range.from);
    size_t end = walk->log->spans ? count : first_from(facts, count, walk->range.to);
    if (end > first)
        visit_facts(walk, facts + first, end - first);
}

static void replay(const Walk *walk, const Block *block)
{
    Log *log = walk->log;
    unsigned slot = 0;
    while (slot < DECODED_BLOCKS && log->decoded[slot].offset != block->offset + 1)
        slot++;
    if (slot == DECODED_BLOCKS) {
        slot = log->next_decoded++ % DECODED_BLOCKS;
        log->decoded[slot].offset = block->offset + 1;
        block_read_facts(&walk->history->codec, block, log->decoded[slot].facts);
    }
    visit_sorted(walk, (const Fact *)log->decoded[slot].facts->data, block->count);
}

static void walk_log(Walk *walk, Log *log)
{
    Range range = walk->range;
    walk->log = log;
    if (walk->take_folded && range.from <= log->folded.from && range.to >= log->folded.to)
        walk->take_folded(walk);
    g_autoptr(GArray) strays = g_array_new(FALSE, FALSE, sizeof(Fact));
    for (guint i = 0; i < log->blocks->len; i++) {
        const Block *block = &g_array_index(log->blocks, Block, i);
        if (range_overlap(range, block->strays_reach.from, block->strays_reach.to)) {
            block_read_strays(&walk->history->codec, block, strays);
            visit_facts(walk, (const Fact *)strays->data, strays->len);
        }
        if (!range_overlap(range, block->first, block->last + 1))
            continue;
        bool inside = block->first >= range.from && block->last < range.to;
        if (!inside || !walk->summarise || !walk->summarise(walk, block))
            replay(walk, block);
    }
    visit_sorted(walk, log->open, log->open_count);
    visit_facts(walk, (const Fact *)log->open_strays->data, log->open_strays->len);
    visit_facts(walk, (const Fact *)log->provisional->data, log->provisional->len);
}

static void walk_logs(Walk *walk)
{
    if (walk->kinds & SPAN_KINDS)
        walk_log(walk, &walk->history->logs[true]);
    if (walk->kinds & ~SPAN_KINDS)
        walk_log(walk, &walk->history->logs[false]);
}

static GArray *totals_of(const Walk *walk, const Block *block)
{
    GArray *totals = g_array_new(FALSE, FALSE, sizeof(Total));
    block_read_totals(&walk->history->codec, block, totals);
    return totals;
}

/* A block that has none of the kinds need not be replayed. */
static bool is_irrelevant(Walk *walk, const Block *block)
{
    g_autoptr(GArray) totals = totals_of(walk, block);
    for (guint i = 0; i < totals->len; i++) {
        if (is_wanted(walk, g_array_index(totals, Total, i).series))
            return false;
    }
    return true;
}

void history_scan(History *history, Range range, FactKinds kinds,
                  void (*visit)(const Fact *fact, void *data), void *data)
{
    walk_logs(&(Walk){history, NULL, range, kinds, visit, data, is_irrelevant, NULL});
}

static void tally_fact(const Fact *fact, void *tally)
{
    tally_add_fact(tally, fact);
}

static void tally_all(Tally *tally, const GArray *totals)
{
    for (guint i = 0; i < totals->len; i++)
        tally_add(tally, g_array_index(totals, Total, i));
}

static bool tally_block(Walk *walk, const Block *block)
{
    g_autoptr(GArray) totals = totals_of(walk, block);
    tally_all(walk->data, totals);
    return true;
}

static void tally_folded(Walk *walk)
{
    tally_all(walk->data, walk->log->folded_totals);
}

/* Every panel asks about the same range, so all kinds are added up at once and remembered. */
static GArray *all_totals(History *history, Log *log, Range range)
{
    for (int i = 0; i < REMEMBERED_RANGES; i++) {
        if (log->remembered[i].version == history->version &&
            memcmp(&log->remembered[i].range, &range, sizeof range) == 0)
            return log->remembered[i].totals;
    }
    tally_reset(&history->tally, history->catalog->series.count);
    walk_log(&(Walk){history, log, range, ALL_KINDS, tally_fact, &history->tally, tally_block,
                     tally_folded},
             log);
    unsigned slot = log->next_remembered++ % REMEMBERED_RANGES;
    g_clear_pointer(&log->remembered[slot].totals, g_array_unref);
    log->remembered[slot].range = range;
    log->remembered[slot].version = history->version;
    return log->remembered[slot].totals = tally_take(&history->tally);
}

void history_each_total(History *history, Range range, FactKinds kinds,
                        void (*visit)(Series series, const Total *total, void *data), void *data)
{
    for (int spans = 1; spans >= 0; spans--) {
        if (!(kinds & (spans ? SPAN_KINDS : ~SPAN_KINDS)))
            continue;
        g_autoptr(GArray) totals = g_array_ref(all_totals(history, &history->logs[spans], range));
        for (guint i = 0; i < totals->len; i++) {
            const Total *total = &g_array_index(totals, Total, i);
            Series series = catalog_series(history->catalog, total->series);
            if (kinds & FACTS(series.kind))
                visit(series, total, data);
        }
    }
}

static void list_total(G_GNUC_UNUSED Series series, const Total *total, void *list)
{
    g_array_append_vals(list, total, 1);
}

GArray *history_totals(History *history, Range range, FactKinds kinds)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Total));
    history_each_total(history, range, kinds, list_total, list);
    return list;
}

typedef struct {
    Walk walk;
    Histogram *(*choose)(uint32_t series, void *data);
    void *data;
} Charting;

static Histogram *chosen_histogram(uint32_t series, void *data)
{
    Charting *charting = data;
    return is_wanted(&charting->walk, series) ? charting->choose(series, charting->data) : NULL;
}

static void chart_fact(const Fact *fact, void *data)
{
    Histogram *histogram = chosen_histogram(fact->series, data);
    if (histogram)
        histogram_add(histogram, histogram_bucket(fact->value), 1);
}

static bool chart_block(Walk *walk, const Block *block)
{
    block_read_histograms(&walk->history->codec, block, chosen_histogram, walk->data);
    return true;
}

static void chart_folded(Walk *walk)
{
    GHashTableIter folded;
    gpointer series;
    g_hash_table_iter_init(&folded, walk->log->folded_histograms);
    for (const Histogram *part; g_hash_table_iter_next(&folded, &series, (gpointer *)&part);) {
        Histogram *histogram = chosen_histogram(GPOINTER_TO_UINT(series), walk->data);
        for (uint32_t i = 0; histogram && i < part->length; i++)
            histogram_add(histogram, part->bars[i].bucket, part->bars[i].count);
    }
}

void history_histograms(History *history, Range range, FactKinds kinds,
                        Histogram *(*choose)(uint32_t series, void *data), void *data)
{
    Charting charting = {{history, NULL, range, kinds & ~SPAN_KINDS, chart_fact, &charting,
                          chart_block, chart_folded},
                         choose,
                         data};
    walk_logs(&charting.walk);
}

typedef struct {
    const Block *block;
    Log *log;
    int64_t max;
} Candidate;

typedef struct {
    Walk walk;
    bool (*choose)(uint32_t series, void *data);
    void *data;
    unsigned limit;
    GArray *best; /* greatest first */
    GArray *candidates;
} Ranking;

static bool outranks(const Fact *a, const Fact *b)
{
    return a->value > b->value || (a->value == b->value && a->time < b->time);
}

static void rank_fact(const Fact *fact, void *data)
{
    Ranking *ranking = data;
    GArray *best = ranking->best;
    guint at = best->len;
    if ((at == ranking->limit && !outranks(fact, &g_array_index(best, Fact, at - 1))) ||
        !ranking->choose(fact->series, ranking->data))
        return;
    while (at && outranks(fact, &g_array_index(best, Fact, at - 1)))
        at--;
    g_array_insert_vals(best, at, fact, 1);
    g_array_set_size(best, MIN(best->len, ranking->limit));
}

static bool rank_block(Walk *walk, const Block *block)
{
    Ranking *ranking = walk->data;
    Candidate candidate = {block, walk->log, -1};
    g_autoptr(GArray) totals = totals_of(walk, block);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        if (total->max > candidate.max && is_wanted(walk, total->series) &&
            ranking->choose(total->series, ranking->data))
            candidate.max = total->max;
    }
    if (candidate.max >= 0)
        g_array_append_val(ranking->candidates, candidate);
    return true;
}

static int compare_candidates(gconstpointer a, gconstpointer b)
{
    int64_t first = ((const Candidate *)a)->max, second = ((const Candidate *)b)->max;
    return (first < second) - (first > second);
}

/* Blocks are replayed by their greatest value, until none can add to the list. */
GArray *history_greatest(History *history, Range range, FactKinds kinds, unsigned limit,
                         bool (*choose)(uint32_t series, void *data), void *data)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    GArray *best = g_array_new(FALSE, FALSE, sizeof(Fact));
    Ranking ranking = {{history, NULL, range, kinds, rank_fact, &ranking, rank_block, NULL},
                       choose,
                       data,
                       limit,
                       best,
                       candidates};
    if (limit)
        walk_logs(&ranking.walk);
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (best->len == limit && candidate->max <= g_array_index(best, Fact, limit - 1).value)
            break;
        ranking.walk.log = candidate->log;
        replay(&ranking.walk, candidate->block);
    }
    return best;
}

typedef struct {
    Walk walk;
    double *(*choose)(uint32_t series, void *data);
    void *data;
    unsigned bins;
    double bins_per_ns;
} Binning;

static void spread(const Binning *binning, uint32_t series, Time from, Time to, int64_t sum,
                   int64_t count)
{
    double *bins = binning->choose(series, binning->data);
    if (!bins)
        return;
    FactKind kind = catalog_series(binning->walk.history->catalog, series).kind;
    double amount = (double)(fact_has_value(kind) ? sum : count);
    double left = (double)(from - binning->walk.range.from) * binning->bins_per_ns;
    double right = (double)(to - binning->walk.range.from) * binning->bins_per_ns;
    unsigned first = MIN((unsigned)left, binning->bins - 1),
             last = MIN((unsigned)right, binning->bins - 1);
    if (first == last) {
        bins[first] += amount;
        return;
    }
    for (unsigned bin = first; bin <= last; bin++)
        bins[bin] += amount * (MIN(right, bin + 1) - MAX(left, bin)) / (right - left);
}

static void bin_fact(const Fact *fact, void *data)
{
    const Binning *binning = data;
    spread(binning, fact->series, fact->time - (binning->walk.log->spans ? fact->value : 0),
           fact->time, fact->value, 1);
}

static bool bin_block(Walk *walk, const Block *block)
{
    const Binning *binning = walk->data;
    if ((double)(block->last - block->first) * binning->bins_per_ns > 2)
        return is_irrelevant(walk, block);
    g_autoptr(GArray) totals = totals_of(walk, block);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        if (is_wanted(walk, total->series))
            spread(binning, total->series, block->first, block->last, total->sum, total->count);
    }
    return true;
}

void history_bins(History *history, Range range, FactKinds kinds, unsigned bins,
                  double *(*choose)(uint32_t series, void *data), void *data)
{
    if (!bins || range.to <= range.from)
        return;
    Binning binning = {{history, NULL, range, kinds, bin_fact, &binning, bin_block, NULL},
                       choose,
                       data,
                       bins,
                       bins / (double)(range.to - range.from)};
    walk_logs(&binning.walk);
}
