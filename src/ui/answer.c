#include "ui/answer.h"

#include "ui/scope.h"

/* With very many rows, long sparklines would take more memory than all else. */
enum { MANY_SERIES = 200 * 1000, FEW_BINS = 12 };
enum { WORST_CASES = 100, EVENTS_EACH_WAY = 400 };

Question *question_copy(const Question *question)
{
    Question *copy = g_memdup2(question, sizeof *question);
    copy->scope = g_strdup(question->scope);
    copy->filter = g_strdup(question->filter);
    copy->search = g_strdup(question->search);
    return copy;
}

void question_free(Question *question)
{
    g_free(question->scope);
    g_free(question->filter);
    g_free(question->search);
    g_free(question);
}

static void answer_clear(void *data)
{
    Answer *answer = data;
    for (unsigned i = 0; i < answer->table_count; i++)
        table_free(answer->tables[i]);
    g_clear_pointer(&answer->timeline, timeline_free);
    g_clear_pointer(&answer->excerpt, excerpt_free);
    g_clear_pointer(&answer->flame, flame_free);
    histogram_clear(&answer->histogram);
    summary_free(answer->summary);
    overview_free(answer->overview);
    g_array_unref(answer->hosts);
    g_ptr_array_unref(answer->damage);
    g_free(answer->problem);
    scope_free(answer->filter);
    question_free(answer->question);
}

Answer *answer_ref(Answer *answer)
{
    return g_rc_box_acquire(answer);
}

void answer_unref(Answer *answer)
{
    g_rc_box_release_full(answer, answer_clear);
}

Range browsable_range(Analysis *analysis)
{
    Range read = analysis_range(analysis), range = analysis_expected_range(analysis);
    if (!range_length(read))
        return read;
    range = (Range){read.from, MAX(range.to, read.to)};
    if (analysis_is_live(analysis))
        range.from = CLAMP(history_horizon(analysis_history(analysis)), range.from, range.to);
    return range;
}

static bool range_equal(Range a, Range b)
{
    return a.from == b.from && a.to == b.to;
}

static void describe_trace(Answer *answer, const Catalog *catalog)
{
    answer->features = catalog_features(catalog);
    answer->hosts = g_array_new(false, false, sizeof(HostNote));
    for (uint32_t id = 1; id < catalog->hosts->len; id++) {
        const Host *host = catalog_host(catalog, id);
        HostNote note = {catalog_text(catalog, host->name), catalog_text(catalog, host->kernel),
                         catalog_text(catalog, host->tracers),
                         catalog_text(catalog, host->contexts)};
        g_array_append_val(answer->hosts, note);
    }
    answer->damage = g_ptr_array_new();
    for (unsigned i = 0; i < catalog->damage->len; i++) {
        const char *line = catalog_text(catalog, g_array_index(catalog->damage, Name, i));
        if (line)
            g_ptr_array_add(answer->damage, (char *)line);
    }
}

static Summary *summary_copy(const Summary *summary)
{
    Summary *copy = g_memdup2(summary, sizeof *summary);
    copy->cpus = g_array_copy(summary->cpus);
    return copy;
}

/* An answer with what the header shows, taken from the previous one where that still holds. */
static Answer *answer_header(Workbench *bench, const Question *question)
{
    Analysis *analysis = bench->analysis;
    Answer *answer = g_rc_box_new0(Answer);
    answer->question = question_copy(question);
    answer->filter = scope_parse(question->scope, NULL);
    answer->range = period_range(&question->period, analysis_range(analysis));
    describe_trace(answer, analysis_catalog(analysis));

    const Answer *previous = bench->previous;
    bool same = previous && range_equal(bench->read, analysis_range(analysis)) &&
                g_str_equal(previous->question->scope, question->scope);
    Query query = {.range = answer->range, .filter = answer->filter};
    if (same && range_equal(previous->range, answer->range)) {
        answer->summary = summary_copy(previous->summary);
    } else {
        answer->summary = summary_new(analysis, &query);
        summary_take_census(answer->summary, analysis, &query);
    }
    query.range = browsable_range(analysis);
    query.bins = question->overview_bins;
    same = same && previous->overview->bins == query.bins &&
           range_equal(previous->overview->range, query.range);
    answer->overview = same ? overview_copy(previous->overview) : overview_new(analysis, &query);
    return answer;
}

static Table *add_table(Answer *answer, Table *table)
{
    return answer->tables[answer->table_count++] = table;
}

static void answer_panel(Answer *answer, const Workbench *bench, Query query)
{
    const Question *question = answer->question;
    query.tree = question->tree;
    if (analysis_catalog(bench->analysis)->series.count > MANY_SERIES)
        query.bins = MIN(query.bins, FEW_BINS);
    Table *table = add_table(answer, panel_fill(question->panel, bench->analysis, &query));
    bool pinned = range_length(question->baseline) > 0;
    /* A task of this trace is nobody in the second one. */
    bool comparable = bench->baseline && query.focus.kind == GROUP_DEFAULT;
    if (table->missing || !(pinned || comparable))
        return;
    Analysis *other = pinned ? bench->analysis : bench->baseline;
    query.range = pinned ? question->baseline : analysis_range(other);
    query.bins = 0;
    g_autoptr(Table) baseline = panel_fill(question->panel, other, &query);
    table_compare(table, baseline, !pinned);
}

static void answer_details(Answer *answer, Analysis *analysis, Query query)
{
    static const struct {
        const char *panel;
        Grouping grouping;
    } parts[MAX_TABLES] = {{"cputop", GROUP_THREAD},
                           {"perftop", GROUP_THREAD},
                           {"files", GROUP_DEFAULT},
                           {"syscalls", GROUP_DEFAULT}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const Panel *panel = panel_named(parts[i].panel);
        query.grouping = parts[i].grouping;
        if (panel && panel_is_fed(panel, analysis_catalog(analysis)))
            add_table(answer, panel_fill(panel, analysis, &query));
    }
}

static void answer_latency(Answer *answer, Analysis *analysis, Query query)
{
    const Question *question = answer->question;
    query.bins = 0;
    g_autoptr(Table) table = panel_fill(question->panel, analysis, &query);
    for (unsigned i = 0; i < table->rows->len; i++) {
        const Row *row = table_row(table, i);
        if (question->one_row && !row_key_equal(row_key(row), question->row))
            continue;
        for (const Bar *bar = row->histogram.bars;
             bar && bar < row->histogram.bars + row->histogram.length; bar++)
            histogram_add(&answer->histogram, bar->bucket, bar->count);
    }
    RowKey key = question->row;
    Row row = {.subject = key.subject, .a = key.a, .b = key.b, .c = key.c};
    const Table *worst =
        add_table(answer, panel_worst(question->panel, analysis, &query,
                                      question->one_row ? &row : NULL, WORST_CASES));
    answer->max_ns = UNKNOWN;
    for (unsigned i = 0; i < worst->rows->len; i++)
        answer->max_ns = MAX(answer->max_ns, range_length(table_row(worst, i)->worst));
}

static void answer_timeline(Answer *answer, Analysis *analysis, Query query)
{
    const Question *question = answer->question;
    TimelineOptions options = {question->chosen, question->chosen_count,
                               question->topic == TOPIC_WHY, question->period.cursor};
    query.bins = question->lane_bins;
    query.focus = (Subject){0};
    query.range.to = MIN(query.range.to, MAX(browsable_range(analysis).to, query.range.from));
    answer->timeline = timeline_new(analysis, &query, &options);
}

static void drop_gatherer(Workbench *bench)
{
    g_clear_pointer(&bench->gatherer, gatherer_free);
    g_clear_pointer(&bench->gatherer_filter, scope_free);
}

static void answer_events(Answer *answer, Workbench *bench, Query query)
{
    const Question *question = answer->question;
    if (!bench->gatherer) {
        GathererOptions options = {question->filter, question->search, question->anchor,
                                   EVENTS_EACH_WAY, EVENTS_EACH_WAY};
        if (question->search) {
            options.before = question->search_direction < 0;
            options.after = question->search_direction > 0;
        }
        query.filter = bench->gatherer_filter = scope_parse(question->scope, NULL);
        bench->gatherer = gatherer_new(&query, &options);
        bench->gatherer_serial = question->serial;
    }
    g_autoptr(GError) error = NULL;
    if (!gatherer_extend(bench->gatherer, bench->analysis, &error))
        answer->problem = g_strdup(error->message);
    answer->excerpt = gatherer_excerpt(bench->gatherer);
    if (answer->excerpt->finished)
        drop_gatherer(bench);
}

static void answer_topic(Answer *answer, Workbench *bench)
{
    const Question *question = answer->question;
    Analysis *analysis = bench->analysis;
    Query query = {.range = answer->range,
                   .grouping = question->grouping,
                   .filter = answer->filter,
                   .focus = question->focus,
                   .bins = question->sparkline_bins};
    switch (question->topic) {
    case TOPIC_NONE:
        break;
    case TOPIC_PANEL:
        answer_panel(answer, bench, query);
        break;
    case TOPIC_DETAILS:
        query.filter = NULL;
        answer_details(answer, analysis, query);
        break;
    case TOPIC_LATENCY:
        answer_latency(answer, analysis, query);
        break;
    case TOPIC_WHY:
        /* A chain of waits may well lead outside the scope. */
        query.filter = NULL;
        add_table(answer, panel_fill(question->panel, analysis, &query));
        answer_timeline(answer, analysis, query);
        break;
    case TOPIC_TIMELINE:
        answer_timeline(answer, analysis, query);
        break;
    case TOPIC_EVENTS:
        answer_events(answer, bench, query);
        break;
    case TOPIC_FLAME:
        query.bins = 0;
        answer->flame = flame_new(add_table(answer, panel_fill(question->panel, analysis, &query)));
        break;
    }
}

Answer *answer_new(Workbench *bench, const Question *question)
{
    if (bench->gatherer_serial != question->serial)
        drop_gatherer(bench);
    Answer *header = answer_header(bench, question);
    g_clear_pointer(&bench->previous, answer_unref);
    bench->previous = header;
    bench->read = analysis_range(bench->analysis);

    Answer *answer = answer_header(bench, question);
    answer_topic(answer, bench);
    return answer;
}

void workbench_clear(Workbench *bench)
{
    drop_gatherer(bench);
    g_clear_pointer(&bench->previous, answer_unref);
}
