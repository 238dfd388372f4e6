#include "ui/rows.h"

#include "ui/screen.h"

enum { MAX_FIELDS = 32 };

static void arrange(Ui *ui, Table *table, const char *name)
{
    if (ui->first_sort && range_length(ui->state.read)) {
        int first = table_find_column(table, ui->first_sort);
        if (first < 0)
            ui_warn(ui, "this panel has no column %s to sort by; r lists them", ui->first_sort);
        else
            settings_set_order(ui->settings, name, table_column(table, first)->key,
                               column_is_figure(table_column(table, first)), false);
        ui->first_sort = NULL;
    }
    bool descending;
    const char *key = settings_order(ui->settings, name, &descending);
    int column = key ? table_find_column(table, key) : -1;
    if (column >= 0 && (column != table->sort_column || descending != table->descending))
        table_sort(table, column, descending);
    if (table->query.tree)
        table_sort_tree(table);
}

void rows_list(Ui *ui, View *view, Table *table, const char *name)
{
    Section *section = &view->sections[view->section_count++];
    *section = (Section){table, name, (int)view->items->len, 0, section->top};
    arrange(ui, table, name);
    for (unsigned i = 0; i < table->rows->len; i++)
        view_add(view, (Item){row_key(table_row(table, i)), table_row(table, i), section});
    section->count = (int)view->items->len - section->first;
}

bool row_matches(const Table *table, const Row *row, const Match *match)
{
    Field fields[2 * MAX_FIELDS];
    char ids[MAX_FIELDS][24];
    unsigned count = 0;
    for (unsigned i = 0; i < MIN(table->columns->len, MAX_FIELDS); i++) {
        const Column *column = table_column(table, i);
        const char *value = column_is_text(column) ? row->cells[i].text : NULL;
        if (column->type == COLUMN_ID && row->cells[i].number != UNKNOWN) {
            g_snprintf(ids[i], sizeof ids[i], "%" G_GINT64_FORMAT, (gint64)row->cells[i].number);
            value = ids[i];
        }
        /* A word that the only host's name holds would match every row. */
        if (!value || (column->flags & COLUMN_EXTRA && g_str_equal(column->key, "host")))
            continue;
        fields[count++] = (Field){column->key, value};
        fields[count++] = (Field){column->title, value};
    }
    return match_test(match, fields, count, NULL);
}

bool rows_match(const Item *item, const Match *match)
{
    return row_matches(item->section->table, item->thing, match);
}

const char *row_text(const Table *table, const Row *row, const char *key)
{
    int column = table_find_column(table, key);
    return column >= 0 && column_is_text(table_column(table, column)) ? row->cells[column].text
                                                                      : NULL;
}

int64_t row_number(const Table *table, const Row *row, const char *key)
{
    int column = table_find_column(table, key);
    return column >= 0 && !column_is_text(table_column(table, column)) ? row->cells[column].number
                                                                       : UNKNOWN;
}

Task rows_task(const Ui *ui, const View *view G_GNUC_UNUSED, const Item *item)
{
    const Table *table = item->section->table;
    const Row *row = item->thing;
    if (row->subject.kind == GROUP_CONTAINER)
        return task_named(row->subject, row->process, "container", row->subject.id);
    const char *thread_id = ui->inner_ids ? "vtid" : "tid";
    const char *process_id = ui->inner_ids ? "vpid" : "pid";
    int64_t id = row->subject.kind == GROUP_THREAD ? UNKNOWN : row_number(table, row, process_id);
    id = id == UNKNOWN ? row_number(table, row, thread_id) : id;
    return task_named(row->subject, row->process, row_text(table, row, "comm"), id);
}

char *row_label(const Ui *ui, const Item *item)
{
    const Table *table = item->section->table;
    const Row *row = item->thing;
    Task task = rows_task(ui, NULL, item);
    GString *label = g_string_new(task_exists(task) ? task.label : "");
    for (unsigned i = 0; i < table->columns->len; i++) {
        const Column *column = table_column(table, i);
        bool names_task =
            column->flags & (COLUMN_INNER_ID | COLUMN_OUTER_ID) || g_str_equal(column->key, "comm");
        if (!(column->flags & COLUMN_IDENTITY) || column->flags & COLUMN_EXTRA || names_task)
            continue;
        g_string_append(label, label->len ? " " : "");
        if (column->type == COLUMN_ID)
            g_string_append_printf(label, "%s ", column->title);
        cell_append(label, column, row->cells[i]);
    }
    return g_string_free(label, false);
}

bool column_is_shown(const Ui *ui, const Section *section, const Column *column)
{
    bool by_default = !(column->flags & COLUMN_EXTRA);
    if (ui->inner_ids && column->flags & (COLUMN_INNER_ID | COLUMN_OUTER_ID))
        by_default = column->flags & COLUMN_INNER_ID;
    return settings_shows(ui->settings, section->name, column, by_default);
}

Section *view_section(View *view)
{
    const Item *item = view_current(view);
    if (item && item->section)
        return item->section;
    return view->section_count ? &view->sections[0] : NULL;
}

void rows_sort_by(Ui *ui, View *view, const Section *section, int column)
{
    const Table *table = section->table;
    const Column *chosen = table_column(table, column);
    bool descending = column == table->sort_column ? !table->descending : column_is_figure(chosen);
    settings_set_order(ui->settings, section->name, chosen->key, descending, true);
    rows_keep_settings(ui);
    view->follows_selected = false;
    view->cursor = section->first;
    view_relist(ui, view);
}

void rows_keep_settings(Ui *ui)
{
    g_autoptr(GError) error = NULL;
    if (!settings_save(ui->settings, &error))
        ui_warn(ui, "settings are not saved: %s", error->message);
}
