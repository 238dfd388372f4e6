#include "ui/extract.h"

#include "base/interrupt.h"
#include "report/export.h"
#include "ui/rows.h"
#include "ui/screen.h"

#include <errno.h>
#include <glib/gstdio.h>

/* The event list is gathered in memory; --textdump has no limit. */
enum { MAX_EVENTS = 100 * 1000 };

typedef struct {
    FILE *file;
    char *path;
    Format format;
    Question *question;
    char *filter;
    bool inner_ids;
    struct {
        char *sort;
        bool descending;
        GHashTable *shown; /* the keys of the columns on screen */
    } layouts[MAX_TABLES];
} Extract;

static void extract_free(void *data)
{
    Extract *extract = data;
    for (int i = 0; i < MAX_TABLES; i++) {
        g_free(extract->layouts[i].sort);
        g_clear_pointer(&extract->layouts[i].shown, g_hash_table_unref);
    }
    question_free(extract->question);
    g_free(extract->filter);
    g_free(extract->path);
    g_free(extract);
}

static void lay_out_as_shown(const Extract *extract, unsigned index, Table *table)
{
    const char *key = extract->layouts[index].sort;
    int sort = key ? table_find_column(table, key) : -1;
    if (sort >= 0)
        table_sort(table, sort, extract->layouts[index].descending);
    if (table->query.tree)
        table_sort_tree(table);
    for (unsigned i = 0; extract->layouts[index].shown && i < table->columns->len; i++) {
        Column *column = table_column(table, i);
        if (column->flags & (COLUMN_INNER_ID | COLUMN_OUTER_ID))
            continue;
        bool shown = g_hash_table_contains(extract->layouts[index].shown, column->key);
        column->flags = shown ? column->flags & ~COLUMN_EXTRA : column->flags | COLUMN_EXTRA;
    }
}

static unsigned write_tables(const Extract *extract, const Answer *answer, const Catalog *catalog)
{
    g_autoptr(Match) match = match_new(extract->filter);
    Table filtered[MAX_TABLES], *tables[MAX_TABLES];
    unsigned rows = 0;
    for (unsigned i = 0; i < answer->table_count; i++) {
        Table *table = answer->tables[i];
        lay_out_as_shown(extract, i, table);
        filtered[i] = *table;
        filtered[i].rows = g_ptr_array_new();
        for (unsigned row = 0; row < table->rows->len; row++)
            if (row_matches(table, table_row(table, row), match))
                g_ptr_array_add(filtered[i].rows, table_row(table, row));
        rows += filtered[i].rows->len;
        tables[i] = &filtered[i];
    }
    export_page(extract->file, extract->format,
                &(Page){.summary = answer->summary,
                        .catalog = catalog,
                        .tables = tables,
                        .count = answer->table_count,
                        .inner_ids = extract->inner_ids});
    for (unsigned i = 0; i < answer->table_count; i++)
        g_ptr_array_unref(filtered[i].rows);
    return rows;
}

static unsigned write_events(const Extract *extract, const Answer *answer, Analysis *analysis,
                             GError **error)
{
    Query query = {
        .range = answer->range, .filter = answer->filter, .focus = extract->question->focus};
    g_autoptr(Gatherer) gatherer =
        gatherer_new(&query, &(GathererOptions){.filter = extract->filter, .after = MAX_EVENTS});
    while (!gatherer_is_finished(gatherer) && !interrupt_pending())
        gatherer_extend(gatherer, analysis, error);
    Excerpt *excerpt = gatherer_excerpt(gatherer);
    g_autoptr(Table) table = excerpt_table(excerpt);
    export_page(extract->file, extract->format,
                &(Page){.summary = answer->summary, .tables = &table, .count = 1});
    excerpt_free(excerpt);
    return table->rows->len;
}

/* Gives the number of rows; UNKNOWN for a format that has none. */
static int64_t write_view(const Extract *extract, Workbench *bench, GError **error)
{
    Question question = *extract->question;
    bool has_tables = question.topic != TOPIC_EVENTS && question.topic != TOPIC_TIMELINE;
    question.topic = has_tables ? question.topic : TOPIC_NONE;
    Workbench own = {.analysis = bench->analysis, .baseline = bench->baseline};
    g_autoptr(Answer) answer = answer_new(&own, &question);
    workbench_clear(&own);
    if (has_tables)
        return write_tables(extract, answer, analysis_catalog(bench->analysis));
    if (extract->question->topic == TOPIC_EVENTS)
        return write_events(extract, answer, bench->analysis, error);
    export_trace_events(extract->file, bench->analysis,
                        &(Query){.range = answer->range, .filter = answer->filter});
    return UNKNOWN;
}

static char *write_extract(Workbench *bench, void *data, GError **error)
{
    Extract *extract = data;
    int64_t rows = write_view(extract, bench, error);
    bool failed = ferror(extract->file);
    if ((fclose(extract->file) != 0 || failed) && !*error)
        (void)fail(error, "cannot write %s: %s", extract->path, g_strerror(errno));
    if (*error || interrupt_pending()) {
        g_unlink(extract->path);
        return NULL;
    }
    if (rows == UNKNOWN)
        return g_strdup_printf("wrote %s, which Perfetto's viewer opens", extract->path);
    if (extract->question->topic == TOPIC_EVENTS && rows >= MAX_EVENTS)
        return g_strdup_printf("wrote only the first %s events to %s; lttngtop -t has no limit",
                               units_count(rows).text, extract->path);
    return g_strdup_printf("wrote %s row%s to %s", units_count(rows).text, rows == 1 ? "" : "s",
                           extract->path);
}

static Format format_of(const View *view, const char *path)
{
    if (g_str_has_suffix(path, ".folded") && view->type == &flame_view)
        return FORMAT_FOLDED;
    if (g_str_has_suffix(path, ".csv"))
        return FORMAT_CSV;
    return g_str_has_suffix(path, ".json") ? FORMAT_JSON : FORMAT_TEXT;
}

char *extract_suggest_name(const View *view)
{
    const char *subject = ui_tab_name(view);
    const char *suffix = view->type == &timeline_view ? "json"
                         : view->type == &flame_view  ? "folded"
                                                      : "csv";
    char *name = g_strdup_printf("lttngtop-%s.%s", subject, suffix);
    for (int number = 2; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        name = g_strdup_printf("lttngtop-%s-%d.%s", subject, number, suffix);
    }
    return name;
}

static void copy_layout(const Ui *ui, const Section *section, Extract *extract, unsigned index)
{
    const Table *table = section->table;
    GHashTable *shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < table->columns->len; i++) {
        const Column *column = table_column(table, i);
        if (column_is_shown(ui, section, column))
            g_hash_table_add(shown, g_strdup(column->key));
        if ((int)i == table->sort_column)
            extract->layouts[index].sort = g_strdup(column->key);
    }
    extract->layouts[index].descending = table->descending;
    extract->layouts[index].shown = shown;
}

bool extract_start(Ui *ui, View *view, const char *path, GError **error)
{
    if (!view->answer)
        return fail(error, "there is nothing to export yet");
    FILE *file = fopen(path, "wxe");
    if (!file)
        return fail(error, "cannot create %s: %s", path, g_strerror(errno));
    Question question = ui_question(ui, view);
    if (question.period.mode == PERIOD_PRESENT)
        period_fix(&question.period, view->answer->range);

    Extract *extract = g_new0(Extract, 1);
    extract->file = file;
    extract->path = g_strdup(path);
    extract->format = format_of(view, path);
    extract->question = question_copy(&question);
    extract->filter = view->type == &flame_view ? NULL : g_strdup(view->filter);
    extract->inner_ids = ui->inner_ids;
    for (unsigned i = 0; i < view->section_count; i++)
        copy_layout(ui, &view->sections[i], extract, i);
    engine_run(ui->engine, write_extract, extract, extract_free);
    ui_say(ui, "writing %s", path);
    return true;
}
