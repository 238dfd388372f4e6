#include "panel/filling.h"

/* In the order of the tabs. Each is defined in the file of its name. */
#define PANELS(X)                                                                                  \
    X(cputop)                                                                                      \
    X(perftop)                                                                                     \
    X(iotop)                                                                                       \
    X(files)                                                                                       \
    X(sched)                                                                                       \
    X(syscalls)                                                                                    \
    X(disk)                                                                                        \
    X(irq)                                                                                         \
    X(net)                                                                                         \
    X(events)                                                                                      \
    X(kprobes)                                                                                     \
    X(tracepoints)                                                                                 \
    X(malloc)                                                                                      \
    X(unfreed)                                                                                     \
    X(locks)                                                                                       \
    X(functions)                                                                                   \
    X(stacks)                                                                                      \
    X(spans)                                                                                       \
    X(why)

#define DECLARE(name) extern const Panel name##_panel;
#define LIST(name) &name##_panel,

PANELS(DECLARE)
const Panel *const panels[] = {PANELS(LIST) NULL};

const Panel *panel_named(const char *name)
{
    const Panel *const *panel = panels;
    while (*panel && g_ascii_strcasecmp((*panel)->name, name) != 0)
        panel++;
    return *panel;
}

bool panel_is_fed(const Panel *panel, const Catalog *catalog)
{
    Features features = catalog_features(catalog);
    return (features & panel->needs) == panel->needs || features & panel->or_else;
}

static Histogram *histogram_of(uint32_t series, void *filling)
{
    Row *row = filling_row_of_series(filling, series);
    return row ? &row->histogram : NULL;
}

static double *bins_of(uint32_t series, void *data)
{
    const Filling *filling = data;
    Row *row = filling_row_of_series(filling, series);
    if (row && !row->bins)
        row->bins = g_new0(double, filling->table->query.bins);
    return row ? row->bins : NULL;
}

static void set_latencies(const Table *table, Row *row)
{
    int64_t max = row->histogram.total ? row->worst.to - row->worst.from : UNKNOWN;
    for (guint i = 0; i < table->columns->len; i++) {
        unsigned flags = table_column(table, i)->flags;
        if (flags & COLUMN_MAX) {
            row->cells[i].number = max;
        } else if (flags & (COLUMN_MEDIAN | COLUMN_P99)) {
            int percent = flags & COLUMN_MEDIAN ? 50 : 99;
            bool last = row->histogram.total * (100 - percent) < 100; /* then it is the maximum */
            int64_t estimate = histogram_percentile(&row->histogram, percent);
            row->cells[i].number = last ? max : MIN(estimate, max);
        }
    }
}

static void sort_by_default(const Filling *filling)
{
    Table *table = filling->table;
    int column = filling->panel->sort ? table_find_column(table, filling->panel->sort) : -1;
    for (guint i = filling->own; column < 0 && i < table->columns->len; i++)
        column = column_is_figure(table_column(table, i)) ? (int)i : -1;
    column = MAX(column, 0);
    table_sort(table, column, column_is_figure(table_column(table, column)));
}

Table *panel_fill(const Panel *panel, Analysis *analysis, const Query *query)
{
    Filling filling;
    filling_begin(&filling, panel, analysis, query);
    Table *table = filling.table;
    if (!panel_is_fed(panel, filling.catalog)) {
        table->missing = panel->record_with;
    } else {
        filling_add_totals(&filling);
        if (panel->latencies)
            history_histograms(filling.history, filling.range, panel->latencies, histogram_of,
                               &filling);
        if (query->bins && panel->sparkline)
            history_bins(filling.history, filling.range, panel->sparkline, query->bins, bins_of,
                         &filling);
        if (panel->finish)
            panel->finish(&filling);
        subject_finish(&filling);
    }
    for (guint i = 0; i < table->rows->len; i++) {
        if (panel->latencies)
            set_latencies(table, table_row(table, i));
        if (panel->finish_row)
            panel->finish_row(&filling, table_row(table, i));
    }
    sort_by_default(&filling);
    return filling_end(&filling);
}
