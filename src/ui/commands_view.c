/* Commands that open and close views. */
#include "ui/commands.h"
#include "ui/rows.h"
#include "ui/screen.h"

void command_tab(Ui *ui, int position)
{
    if (position < (int)ui->tabs->len && ui_tab_is_offered(ui, ui->tabs->pdata[position]))
        ui_show_tab(ui, ui->tabs->pdata[position]);
}

void command_next_tab(Ui *ui, int direction)
{
    unsigned index = 0, count = ui->tabs->len;
    g_ptr_array_find(ui->tabs, ui->stack->pdata[0], &index);
    do
        index = (index + count + direction) % count;
    while (!ui_tab_is_offered(ui, ui->tabs->pdata[index]));
    ui_show_tab(ui, ui->tabs->pdata[index]);
}

void command_open(Ui *ui, int unused G_GNUC_UNUSED)
{
    View *view = ui_view(ui);
    const Item *item = view_current(view);
    if (!item || !view->type->open)
        return;
    view->selected = item->key;
    view->follows_selected = true;
    view->type->open(ui, view, item);
}

void command_back(Ui *ui, int unused G_GNUC_UNUSED)
{
    View *view = ui_view(ui);
    if (ui->stack->len > 1) {
        ui_close_to(ui, ui->stack->len - 1);
    } else if (view->filter) {
        g_clear_pointer(&view->filter, g_free);
        view_relist(ui, view);
    }
}

static bool take_task(Ui *ui, Task *task)
{
    *task = view_task(ui, ui_main_view(ui));
    if (!task_exists(*task))
        ui_warn(ui, "select a process or a thread first; t gives this panel a row for each thread");
    return task_exists(*task);
}

static bool is_showing(const Ui *ui, const ViewType *type, Task task)
{
    return ui_view(ui)->type == type && subject_equal(ui_view(ui)->focus.subject, task.subject);
}

void command_details(Ui *ui, int unused G_GNUC_UNUSED)
{
    Task task = ui_main_view(ui)->focus;
    bool found = ui_main_view(ui)->type == &why_view || take_task(ui, &task);
    if (found && !is_showing(ui, &details_view, task))
        ui_open(ui, &details_view, NULL, "", task);
}

void command_why(Ui *ui, int unused G_GNUC_UNUSED)
{
    Task task;
    if (!take_task(ui, &task) || is_showing(ui, &why_view, task))
        return;
    const View *view = ui_main_view(ui);
    const Item *item = view_current(view);
    Range worst = item && view->type == &latency_view ? ((Row *)item->thing)->worst : (Range){0};
    ui_open(ui, &why_view, panel_named("why"), "why", task);
    if (range_length(worst)) {
        ui_remember_period(ui);
        period_fix(&ui->period, worst);
    }
}

void command_latency(Ui *ui, int of_row)
{
    View *view = ui_main_view(ui);
    const Section *section = view_section(view);
    const Item *item = view_current(view);
    if (view->type == &latency_view)
        return;
    if (!section || !section->table->panel->latencies || (of_row && !item)) {
        ui_warn(ui, "this panel has no latencies");
        return;
    }
    g_autofree char *label = of_row ? row_label(ui, item) : g_strdup("all rows");
    g_autofree char *title = g_strconcat("latency of ", label, NULL);
    RowKey key = of_row ? item->key : (RowKey){0};
    Task focus = view->focus;
    View *opened = ui_open(ui, &latency_view, section->table->panel, title, (Task){0});
    opened->focus = focus;
    opened->origin = key;
    opened->from_row = of_row;
}

/* From a tab it is a tab. From deeper down it is about the task at hand, with a way back. */
static void open_tab_view(Ui *ui, const char *name, const char *title)
{
    View *tab = ui_tab_named(ui, name), *view = ui_main_view(ui);
    if (view == ui->stack->pdata[0])
        ui_show_tab(ui, tab);
    else if (view->type != tab->type)
        ui_open(ui, tab->type, NULL, title,
                view->type == &why_view ? view->focus : view_task(ui, view));
}

void command_timeline(Ui *ui, int unused G_GNUC_UNUSED)
{
    open_tab_view(ui, "timeline", "timeline");
}

void command_events(Ui *ui, int unused G_GNUC_UNUSED)
{
    open_tab_view(ui, "list", "events");
}

void command_flame(Ui *ui, int unused G_GNUC_UNUSED)
{
    const Panel *stacks = panel_named("stacks");
    if (!stacks || !ui_panel_is_fed(ui, stacks))
        ui_warn(ui, "this trace has no function calls; record them with: "
                    "lttngtop --ust=functions -- PROGRAM");
    else if (ui_view(ui)->type != &flame_view)
        ui_open(ui, &flame_view, stacks, "flame graph", view_task(ui, ui_main_view(ui)));
}

/* The key that opens an aside also closes it. */
static void toggle_aside(Ui *ui, const ViewType *type, const char *title)
{
    if (ui_view(ui)->type == type)
        command_back(ui, 0);
    else
        ui_open(ui, type, NULL, title, (Task){0});
}

void command_help(Ui *ui, int unused G_GNUC_UNUSED)
{
    toggle_aside(ui, &help_view, "help");
}

void command_info(Ui *ui, int unused G_GNUC_UNUSED)
{
    toggle_aside(ui, &info_view, "about the trace");
}

void command_columns(Ui *ui, int unused G_GNUC_UNUSED)
{
    View *view = ui_main_view(ui);
    if (ui_view(ui)->type == &columns_view || (view_section(view) && view->type != &why_view))
        toggle_aside(ui, &columns_view, "columns");
    else
        ui_warn(ui, "this view has no columns to choose");
}
