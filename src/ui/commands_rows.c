/* Commands that choose rows: the cursor, order, grouping, search and filters. */
#include "ui/commands.h"
#include "ui/rows.h"
#include "ui/scope.h"
#include "ui/screen.h"

enum { MAX_SHIFT = 200 };

void command_move(Ui *ui, int lines)
{
    view_move(ui, ui_view(ui), ui_view(ui)->cursor + lines);
}

void command_page(Ui *ui, int pages)
{
    View *view = ui_view(ui);
    Section *section = view_section(view);
    *(section && view->type != &why_view ? &section->top : &view->top) += pages * view->page;
    command_move(ui, pages * view->page);
}

void command_jump(Ui *ui, int cursor)
{
    view_move(ui, ui_view(ui), cursor);
}

void command_shift(Ui *ui, int direction)
{
    ui_view(ui)->shift = CLAMP(ui_view(ui)->shift + direction, 0, MAX_SHIFT);
}

void command_sort(Ui *ui, int direction)
{
    View *view = ui_view(ui);
    const Section *section = view_section(view);
    if (!section || view->type == &why_view)
        return;
    const Table *table = section->table;
    int count = (int)table->columns->len, column = MAX(table->sort_column, 0);
    for (int tried = 0; direction && tried < count; tried++) {
        column = (column + count + direction) % count;
        if (column_is_shown(ui, section, table_column(table, column)))
            break;
    }
    if (count)
        rows_sort_by(ui, view, section, column);
}

void command_group(Ui *ui, int grouping)
{
    ui->grouping = ui->grouping == (Grouping)grouping ? GROUP_DEFAULT : (Grouping)grouping;
    ui->tree &= ui->grouping != GROUP_NAME && ui->grouping != GROUP_CONTAINER;
}

void command_tree(Ui *ui, int unused G_GNUC_UNUSED)
{
    ui->tree = !ui->tree;
    if (ui->grouping == GROUP_NAME || ui->grouping == GROUP_CONTAINER)
        ui->grouping = GROUP_DEFAULT;
}

void command_inner_ids(Ui *ui, int unused G_GNUC_UNUSED)
{
    ui->inner_ids = !ui->inner_ids;
}

void command_mark(Ui *ui, int unused G_GNUC_UNUSED)
{
    Task task = view_task(ui, ui_view(ui));
    if (!task_exists(task))
        return;
    command_move(ui, 0);
    for (unsigned i = 0; i < ui->marked->len; i++) {
        if (subject_equal(g_array_index(ui->marked, Task, i).subject, task.subject)) {
            g_array_remove_index(ui->marked, i);
            return;
        }
    }
    g_array_append_val(ui->marked, task);
}

void command_unmark_all(Ui *ui, int unused G_GNUC_UNUSED)
{
    g_array_set_size(ui->marked, 0);
}

static void replace_text(char **text, const char *value)
{
    g_free(*text);
    *text = g_strdup(value);
}

static void search_from(Ui *ui, int from, int direction)
{
    if (!view_search(ui, ui_view(ui), ui->search, from, direction))
        ui_warn(ui, "nothing matches %s", ui->search);
}

static void change_search(Ui *ui, const char *text)
{
    replace_text(&ui->search, text);
    view_move(ui, ui_view(ui), ui->search_origin);
    if (*text)
        search_from(ui, ui->search_origin, 1);
}

static bool accept_search(Ui *ui, const char *text, GError **error G_GNUC_UNUSED)
{
    ui->search_origin = -1;
    if (*text)
        search_from(ui, ui_view(ui)->cursor, 1);
    return true;
}

void command_search(Ui *ui, int unused G_GNUC_UNUSED)
{
    static const PromptType prompt = {"Search", "words, or key=value; then n and N find others",
                                      change_search, accept_search};
    ui->search_origin = ui_view(ui)->cursor;
    prompt_open(ui, &prompt, NULL);
}

void command_search_again(Ui *ui, int direction)
{
    if (ui->search && *ui->search)
        search_from(ui, ui_view(ui)->cursor + direction, direction);
    else
        command_search(ui, 0);
}

static void change_filter(Ui *ui, const char *text)
{
    View *view = ui_view(ui);
    replace_text(&view->filter, *text ? text : NULL);
    view_relist(ui, view);
    ui->stale |= view->type == &events_view;
}

void command_filter(Ui *ui, int unused G_GNUC_UNUSED)
{
    static const PromptType rows = {
        "Filter", "words that rows must hold, !word to leave out, or a column: name=rival*",
        change_filter, NULL};
    static const PromptType events = {
        "Filter", "words, task=client cpu=0 event=sched_*, a field: fd=3 ret<0, or !term",
        change_filter, NULL};
    prompt_open(ui, ui_view(ui)->type == &events_view ? &events : &rows, ui_view(ui)->filter);
}

static void set_scope(Ui *ui, Filter *filter)
{
    g_free(ui->scope);
    ui->scope = scope_format(filter);
    ui->stale = true;
    scope_free(filter);
}

static bool accept_scope(Ui *ui, const char *text, GError **error)
{
    Filter *filter = scope_parse(text, error);
    if (filter)
        set_scope(ui, filter);
    return filter != NULL;
}

void command_scope(Ui *ui, int unused G_GNUC_UNUSED)
{
    static const PromptType prompt = {
        "Only", "pid=1,2 name=rival* children host=NAME container=INODE event=NAME level=6", NULL,
        accept_scope};
    prompt_open(ui, &prompt, ui->scope);
}

static char **list_of_one(const char *text)
{
    char **list = g_new0(char *, 2);
    list[0] = g_strdup(text);
    return list;
}

static Filter *filter_for_row(const Ui *ui, const Table *table, const Row *row)
{
    Filter *filter = g_new0(Filter, 1);
    Grouping kind = row->subject.kind;
    int64_t id = kind == GROUP_CONTAINER
                     ? row->subject.id
                     : row_number(table, row, kind == GROUP_THREAD ? "tid" : "pid");
    id = id == UNKNOWN ? row_number(table, row, "tid") : id;
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, (gint64)id);
    const char *host = row_text(table, row, "host"), *name = row_text(table, row, "comm");
    if (host && ui->latest->hosts->len > 1)
        filter->hosts = list_of_one(host);
    if (id >= 0)
        *(kind == GROUP_CONTAINER ? &filter->containers : &filter->pids) = list_of_one(number);
    else if (name)
        filter->names = list_of_one(name);
    return filter;
}

void command_only(Ui *ui, int unused G_GNUC_UNUSED)
{
    const Item *item = view_current(ui_view(ui));
    Filter *filter = NULL;
    if (item && item->section && item->key.subject.kind != GROUP_DEFAULT)
        filter = filter_for_row(ui, item->section->table, item->thing);
    g_autofree char *before = g_strdup(ui->scope);
    set_scope(ui, filter);
    if (g_str_equal(before, ui->scope))
        set_scope(ui, NULL);
}

void command_next_host(Ui *ui, int unused G_GNUC_UNUSED)
{
    if (!ui->latest || ui->latest->hosts->len < 2) {
        ui_warn(ui, "there is only one host");
        return;
    }
    Filter *filter = scope_parse(ui->scope, NULL);
    if (!filter)
        return;
    const GArray *hosts = ui->latest->hosts;
    unsigned next = 0;
    for (unsigned i = 0; filter->hosts && i < hosts->len; i++)
        if (!g_strcmp0(g_array_index(hosts, HostNote, i).name, filter->hosts[0]))
            next = i + 1;
    g_clear_pointer(&filter->hosts, g_strfreev);
    if (next < hosts->len && g_array_index(hosts, HostNote, next).name)
        filter->hosts = list_of_one(g_array_index(hosts, HostNote, next).name);
    set_scope(ui, filter);
}
