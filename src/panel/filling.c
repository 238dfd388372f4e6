#include "panel/filling.h"

#include "panel/summary.h"

#include <math.h>

void filling_add_column(Filling *filling, Column column)
{
    g_array_append_val(filling->table->columns, column);
}

const char *filling_keep(Filling *filling, const char *text)
{
    return g_string_chunk_insert(filling->table->strings, text);
}

bool filling_is_idle(const Filling *filling, uint32_t thread)
{
    return catalog_thread(filling->catalog, catalog_real_thread(filling->catalog, thread))->flags &
           THREAD_IDLE;
}

Features filling_features(const Filling *filling, const Row *row)
{
    return catalog_host(filling->catalog, row->subject.host)->features;
}

int64_t scaled_ratio(int64_t amount, int64_t scale, int64_t whole)
{
    if (amount == UNKNOWN || whole <= 0)
        return UNKNOWN;
    return llround(MIN((double)amount * (double)scale / (double)whole, 0x1p62));
}

void row_note_case(Row *row, Time end, int64_t length)
{
    int64_t longest = row->worst.to - row->worst.from;
    if (length > longest || (length == longest && end < row->worst.to))
        row->worst = (Range){end - length, end};
}

static Row *row_for(Filling *filling, Subject subject, uint32_t thread, uint32_t a, uint32_t b,
                    uint32_t c)
{
    Table *table = filling->table;
    filling->last_row = keyset_number(&filling->keys, (Key){{subject.host, subject.id, a, b, c}});
    if (filling->last_row < table->rows->len)
        return table_row(table, filling->last_row);
    Row *row = table_new_row(table);
    row->subject = subject;
    row->a = a;
    row->b = b;
    row->c = c;
    for (guint i = filling->own; i < table->columns->len; i++) {
        if (column_is_figure(table_column(table, i)))
            row->cells[i].number = 0;
    }
    subject_describe(filling, row, thread);
    g_ptr_array_add(table->rows, row);
    return row;
}

Row *filling_row(Filling *filling, uint32_t thread, uint32_t a, uint32_t b, uint32_t c)
{
    if (filling->selection && !selection_has_thread(filling->selection, thread))
        return NULL;
    return row_for(filling,
                   subject_of(filling->catalog, thread, filling->grouping, filling->range.to),
                   thread, a, b, c);
}

Row *filling_existing_row(Filling *filling, uint32_t thread)
{
    Subject subject = subject_of(filling->catalog, thread, filling->grouping, filling->range.to);
    uint32_t place = keyset_find(&filling->keys, (Key){{subject.host, subject.id}});
    return place < filling->keys.count && selection_has_thread(filling->selection, thread)
               ? table_row(filling->table, place)
               : NULL;
}

Row *filling_host_row(Filling *filling, uint32_t host, uint32_t a, uint32_t b, uint32_t c)
{
    return selection_has_host(filling->selection, host)
               ? row_for(filling, (Subject){.host = host}, 0, a, b, c)
               : NULL;
}

void filling_begin(Filling *filling, const Panel *panel, Analysis *analysis, const Query *query)
{
    Grouping usual = panel->flags & PANEL_PER_TASK ? GROUP_PROCESS : GROUP_DEFAULT;
    *filling = (Filling){
        .panel = panel,
        .table = table_new(panel, query),
        .analysis = analysis,
        .history = analysis_history(analysis),
        .catalog = analysis_catalog(analysis),
        .range = query->range,
        .duration = summary_duration(analysis, query->range),
        .grouping = panel->flags & PANEL_NO_TASKS || !query->grouping ? usual : query->grouping,
        .selection = selection_new(analysis_catalog(analysis), query),
    };
    keyset_init(&filling->keys);
    subject_add_columns(filling);
    filling->own = filling->table->columns->len;
    g_array_append_vals(filling->table->columns, panel->columns, panel->column_count);
    if (panel->prepare)
        panel->prepare(filling);
}

/* The kinds whose series will be asked for their rows again. */
static FactKinds mapped_kinds(const Filling *filling)
{
    const Panel *panel = filling->panel;
    return panel->latencies | panel->waits | (filling->table->query.bins ? panel->sparkline : 0);
}

static void add_total(Series series, const Total *total, void *data)
{
    Filling *filling = data;
    const Panel *panel = filling->panel;
    Row *row = panel->add(filling, series, total);
    if (row && FACTS(series.kind) & mapped_kinds(filling))
        filling->rows_by_series[total->series] = filling->last_row + 1;
    if (row && FACTS(series.kind) & (panel->latencies | panel->waits))
        row_note_case(row, total->max_time, total->max);
}

void filling_add_totals(Filling *filling)
{
    if (mapped_kinds(filling))
        filling->rows_by_series = g_new0(uint32_t, filling->catalog->series.count + 1);
    history_each_total(filling->history, filling->range, filling->panel->facts, add_total, filling);
}

Row *filling_row_of_series(const Filling *filling, uint32_t series)
{
    uint32_t place = filling->rows_by_series[series];
    return place ? table_row(filling->table, place - 1) : NULL;
}

Table *filling_end(Filling *filling)
{
    keyset_clear(&filling->keys);
    g_free(filling->rows_by_series);
    g_free(filling->data);
    selection_free(filling->selection);
    return filling->table;
}
