/* The longest latencies behind a panel. */
#include "panel/filling.h"

enum { WHAT, BEGAN, LENGTH };

static const Column columns[] = {
    {"what", "WHAT", COLUMN_PATH, COLUMN_IDENTITY, "the row that it counts in", 0},
    {"began", "BEGAN", COLUMN_MOMENT, 0, "when it began", 0},
    {"ns", "TOOK", COLUMN_DURATION, 0, "how long it took", 0},
};

static const Panel worst_panel = {.name = "worst",
                                  .title = "Worst",
                                  .help = "the longest latencies",
                                  .flags = PANEL_ON_DEMAND,
                                  COLUMNS(columns)};

typedef struct {
    const Filling *source;
    const Row *wanted;
} Choice;

static bool is_chosen(uint32_t series, void *data)
{
    const Choice *choice = data;
    const Row *row = filling_row_of_series(choice->source, series), *wanted = choice->wanted;
    return row && (!wanted || (subject_equal(row->subject, wanted->subject) &&
                               row->a == wanted->a && row->b == wanted->b && row->c == wanted->c));
}

/* The panel's own words for a row; NULL when it has none. */
static const char *describe(Filling *filling, const Filling *source, const Row *row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = source->own; i < source->table->columns->len; i++) {
        const Column *column = table_column(source->table, i);
        Cell cell = row->cells[i];
        if ((column->flags & (COLUMN_IDENTITY | COLUMN_EXTRA)) != COLUMN_IDENTITY ||
            (column_is_text(column) ? !cell.text : cell.number == UNKNOWN))
            continue;
        g_string_append(text, text->len ? " " : "");
        if (column_is_text(column))
            g_string_append(text, cell.text);
        else
            g_string_append_printf(text, "%s %" G_GINT64_FORMAT, column->key, cell.number);
    }
    return text->len ? filling_keep(filling, text->str) : NULL;
}

Table *panel_worst(const Panel *panel, Analysis *analysis, const Query *query, const Row *row,
                   unsigned limit)
{
    Filling source, filling;
    filling_begin(&source, panel, analysis, query);
    filling_add_totals(&source);
    Query own = {.range = query->range,
                 .grouping = panel->flags & PANEL_NO_TASKS ? GROUP_DEFAULT : GROUP_THREAD};
    filling_begin(&filling, &worst_panel, analysis, &own);

    g_autoptr(GArray) facts =
        history_greatest(source.history, query->range, panel->latencies | panel->waits, limit,
                         is_chosen, &(Choice){&source, row});
    bool described = false;
    for (guint i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        Series series = catalog_series(filling.catalog, fact->series);
        const Row *counted = filling_row_of_series(&source, fact->series);
        Row *one = series.thread ? filling_row(&filling, series.thread, i, 0, 0)
                                 : filling_host_row(&filling, counted->subject.host, i, 0, 0);
        one->worst = (Range){fact->time - fact->value, fact->time};
        one->link = counted->link;
        described |=
            (CELL(&filling, one, WHAT).text = describe(&filling, &source, counted)) != NULL;
        CELL(&filling, one, BEGAN).number = one->worst.from;
        CELL(&filling, one, LENGTH).number = fact->value;
    }
    table_column(filling.table, filling.own + WHAT)->flags |= described ? 0 : COLUMN_EXTRA;
    table_sort(filling.table, (int)filling.own + LENGTH, true);
    table_free(filling_end(&source));
    return filling_end(&filling);
}
