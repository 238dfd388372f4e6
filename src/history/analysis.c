#include "history/analysis.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "history/cache.h"
#include "history/listing.h"

#define LIVE_HISTORY_BYTES (UINT64_C(256) << 20)
enum { RECORDS_BETWEEN_CLOCK_READINGS = 4096 };

struct Analysis {
    Inputs *inputs;
    Catalog *catalog;
    History *history;
    Symbols *symbols;
    Cache *cache;     /* or NULL */
    Backlog *backlog; /* when live */
    Reader *reader;   /* a live one is kept to the end, since the backlog has its names */
    Model *model;     /* until all has been read */
    bool revised;     /* the history has the model's provisional facts */
    Time now;
};

Analysis *analysis_open(const AnalysisOptions *options, GError **error)
{
    Inputs *inputs = inputs_open(&options->source, error);
    if (!inputs)
        return NULL;
    bool live = inputs_are_live(inputs);
    Analysis *analysis = g_new(Analysis, 1);
    *analysis = (Analysis){.inputs = inputs,
                           .catalog = catalog_new(),
                           .symbols = symbols_new(options->sysroot),
                           .cache = options->no_cache ? NULL : cache_open(inputs),
                           .backlog = live ? backlog_new() : NULL};
    if (analysis->cache && (analysis->history = cache_load(analysis->cache, analysis->catalog)))
        return analysis;

    analysis->reader =
        reader_open(inputs, &(ReadOptions){RANGE_ALL, live ? RANGE_ALL : (Range){0}}, error);
    Store *store =
        store_new(analysis->reader && analysis->cache ? cache_begin(analysis->cache) : -1);
    analysis->history = history_new(analysis->catalog, store, live ? LIVE_HISTORY_BYTES : 0);
    analysis->model = model_new(analysis->catalog, history_sink(analysis->history));
    if (!analysis->reader)
        g_clear_pointer(&analysis, analysis_close);
    return analysis;
}

void analysis_close(Analysis *analysis)
{
    g_clear_pointer(&analysis->model, model_free);
    g_clear_pointer(&analysis->reader, reader_close);
    g_clear_pointer(&analysis->backlog, backlog_free);
    g_clear_pointer(&analysis->cache, cache_close);
    history_free(analysis->history);
    symbols_free(analysis->symbols);
    catalog_free(analysis->catalog);
    inputs_close(analysis->inputs);
    g_free(analysis);
}

static void note_damage(Analysis *analysis)
{
    const GPtrArray *damage = reader_damage(analysis->reader);
    Catalog *catalog = analysis->catalog;
    while (catalog->damage->len < damage->len) {
        Name line = names_add(catalog->names, damage->pdata[catalog->damage->len]);
        g_array_append_val(catalog->damage, line);
    }
}

static int compare_texts(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return strcmp(catalog_text((Catalog *)catalog, *(const Name *)a),
                  catalog_text((Catalog *)catalog, *(const Name *)b));
}

void analysis_stop(Analysis *analysis)
{
    if (!analysis->model)
        return;
    note_damage(analysis);
    g_array_sort_with_data(analysis->catalog->damage, compare_texts, analysis->catalog);
    model_finish(analysis->model, analysis_is_live(analysis));
    history_revise(analysis->history);
    g_clear_pointer(&analysis->model, model_free);
    keyset_freeze(&analysis->catalog->series);
    if (!analysis->backlog)
        g_clear_pointer(&analysis->reader, reader_close);
}

static AnalysisStatus finish(Analysis *analysis, GError **error)
{
    const Catalog *catalog = analysis->catalog;
    bool repeatable = reader_is_repeatable(analysis->reader);
    analysis_stop(analysis);
    if (catalog->damage->len && !repeatable && catalog->end < catalog->begin) {
        g_set_error_literal(error, TOP_ERROR, STATUS_FAILED,
                            catalog_text(catalog, g_array_index(catalog->damage, Name, 0)));
        return ANALYSIS_FAILED;
    }
    if (analysis->cache && repeatable)
        cache_keep(analysis->cache, analysis->history);
    return ANALYSIS_DONE;
}

AnalysisStatus analysis_step(Analysis *analysis, int milliseconds, GError **error)
{
    if (!analysis->model)
        return ANALYSIS_DONE;
    gint64 deadline = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
    ReadStatus status = READ_EVENT;
    for (int left = milliseconds; left >= 0 && status == READ_EVENT;) {
        Event event;
        for (int i = 0;
             i < RECORDS_BETWEEN_CLOCK_READINGS &&
             (status = reader_next(analysis->reader, &event, i ? 0 : left, error)) == READ_EVENT;
             i++) {
            const Insight *insight = model_take(analysis->model, &event);
            analysis->revised = false;
            if (analysis->backlog)
                backlog_add(analysis->backlog, &event, insight);
        }
        gint64 rest = deadline - g_get_monotonic_time();
        left = rest > 0 ? (int)((rest - 1) / G_TIME_SPAN_MILLISECOND) + 1 : -1;
        status = status == READ_AGAIN && !interrupt_pending() ? READ_EVENT : status;
    }
    analysis->now = model_now(analysis->model);
    note_damage(analysis);
    return status == READ_END      ? finish(analysis, error)
           : status == READ_FAILED ? ANALYSIS_FAILED
                                   : ANALYSIS_MORE;
}

void analysis_mark_pause(Analysis *analysis, bool paused, Time time)
{
    if (analysis->model)
        reader_mark_gap(analysis->reader, paused ? RECORD_GAP_BEGIN : RECORD_GAP_END, time);
}

bool analysis_is_live(const Analysis *analysis)
{
    return analysis->backlog != NULL;
}

bool analysis_is_attached(const Analysis *analysis)
{
    return !analysis->reader || reader_attached(analysis->reader);
}

double analysis_progress(const Analysis *analysis)
{
    return analysis->model ? reader_progress(analysis->reader) : 1;
}

Range analysis_range(const Analysis *analysis)
{
    Range range = catalog_range(analysis->catalog);
    if (analysis_is_live(analysis) && range.to > range.from)
        range.to = MAX(range.to, analysis->now + 1);
    return range;
}

Range analysis_expected_range(const Analysis *analysis)
{
    Range range = analysis_range(analysis), extent = inputs_extent(analysis->inputs);
    if (!analysis->model)
        return range;
    return range.to > range.from ? (Range){range.from, MAX(range.to, extent.to)} : extent;
}

const Catalog *analysis_catalog(const Analysis *analysis)
{
    return analysis->catalog;
}

Symbols *analysis_symbols(const Analysis *analysis)
{
    return analysis->symbols;
}

History *analysis_history(Analysis *analysis)
{
    if (analysis->model && !analysis->revised)
        model_peek(analysis->model, analysis_is_live(analysis), history_revise(analysis->history));
    analysis->revised = true;
    return analysis->history;
}

bool analysis_events(Analysis *analysis, Range range,
                     bool (*visit)(const ListedEvent *event, void *data), void *data,
                     GError **error)
{
    if (!analysis->backlog)
        return listing_decode(analysis->inputs, analysis->catalog, analysis_history(analysis),
                              range, visit, data, error);
    backlog_visit(analysis->backlog, analysis->catalog, range, visit, data);
    return true;
}
