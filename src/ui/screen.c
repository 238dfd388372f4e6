#include "ui/screen.h"

#include "ui/header.h"
#include "ui/lanes.h"

enum { MAX_DEPTH = 64 };

View *ui_main_view(const Ui *ui)
{
    View *view = ui_view(ui);
    return view->type->is_aside ? ui->stack->pdata[ui->stack->len - 2] : view;
}

int64_t ui_interval(const Ui *ui)
{
    if (ui->options->interval > 0)
        return ui->options->interval;
    bool growing = ui->state.live && ui->state.phase == ENGINE_READING;
    return growing ? SECOND : default_interval(ui->state.browsable);
}

G_GNUC_PRINTF(3, 0)
static void set_message(Ui *ui, bool is_warning, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_free(ui->message);
    ui->message = text_safe(text);
    ui->message_is_warning = is_warning;
}

void ui_say(Ui *ui, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(ui, false, format, arguments);
    va_end(arguments);
}

void ui_warn(Ui *ui, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(ui, true, format, arguments);
    va_end(arguments);
}

void ui_add_spot(Ui *ui, Pen at, int width, Spot spot)
{
    spot.y = at.y;
    spot.x = at.x;
    spot.width = MIN(width, pen_room(&at));
    g_array_append_val(ui->spots, spot);
}

static void add_panel_tabs(Ui *ui, bool optional)
{
    for (const Panel *const *panel = panels; *panel; panel++)
        if (!((*panel)->flags & (PANEL_ON_DEMAND | PANEL_NEEDS_TASKS)) &&
            optional == !!((*panel)->flags & PANEL_OPTIONAL))
            g_ptr_array_add(ui->tabs, view_new(&panel_view, *panel, (*panel)->title));
}

void ui_make_tabs(Ui *ui)
{
    ui->tabs = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    add_panel_tabs(ui, false);
    add_panel_tabs(ui, true);
    g_ptr_array_add(ui->tabs, view_new(&timeline_view, NULL, "Timeline"));
    g_ptr_array_add(ui->tabs, view_new(&events_view, NULL, "List"));
    ui->stack = g_ptr_array_new();
    g_ptr_array_add(ui->stack, ui->tabs->pdata[0]);
}

bool ui_panel_is_fed(const Ui *ui, const Panel *panel)
{
    for (unsigned i = 0; panels[i]; i++)
        if (panels[i] == panel)
            return ui->state.fed >> i & 1;
    return false;
}

bool ui_tab_is_offered(const Ui *ui, const View *tab)
{
    return !tab->panel || !(tab->panel->flags & PANEL_OPTIONAL) || tab == ui->stack->pdata[0] ||
           ui_panel_is_fed(ui, tab->panel);
}

const char *ui_tab_name(const View *tab)
{
    if (tab->panel)
        return tab->panel->name;
    return tab->type == &timeline_view ? "timeline"
           : tab->type == &events_view ? "list"
                                       : "details";
}

View *ui_tab_named(const Ui *ui, const char *name)
{
    for (unsigned i = 0; i < ui->tabs->len; i++)
        if (name && !g_ascii_strcasecmp(ui_tab_name(ui->tabs->pdata[i]), name))
            return ui->tabs->pdata[i];
    return NULL;
}

void ui_show_tab(Ui *ui, View *tab)
{
    /* The range stays as it is, to be seen in the other panel. */
    Period period = ui->period;
    ui_close_to(ui, 1);
    ui->period = period;
    if (tab != ui_view(ui))
        view_receive(ui, ui_view(ui), NULL);
    ui->stack->pdata[0] = tab;
    ui->stale = true;
}

View *ui_open(Ui *ui, const ViewType *type, const Panel *panel, const char *title, Task focus)
{
    if (ui_view(ui)->type->is_aside)
        ui_close_to(ui, ui->stack->len - 1);
    if (ui->stack->len >= MAX_DEPTH)
        view_free(g_ptr_array_steal_index(ui->stack, 1));
    g_autofree char *whole = g_strjoin(" ", title, task_exists(focus) ? focus.label : NULL, NULL);
    View *view = view_new(type, panel, g_strstrip(whole));
    view->focus = focus;
    g_ptr_array_add(ui->stack, view);
    view_relist(ui, view);
    ui->stale = true;
    return view;
}

void ui_remember_period(Ui *ui)
{
    ui_view(ui)->period_before = ui->period;
    ui_view(ui)->narrowed = true;
    ui->play_due = 0;
}

void ui_close_to(Ui *ui, unsigned depth)
{
    while (ui->stack->len > MAX(depth, 1)) {
        View *view = g_ptr_array_steal_index(ui->stack, ui->stack->len - 1);
        if (view->narrowed)
            ui->period = view->period_before;
        view_free(view);
        ui->stale = true;
    }
    view_relist(ui, ui_view(ui));
}

bool ui_is_marked(const Ui *ui, Subject subject, Subject process)
{
    for (unsigned i = 0; subject.kind != GROUP_DEFAULT && i < ui->marked->len; i++) {
        const Task *task = &g_array_index(ui->marked, Task, i);
        if (subject_equal(task->subject, subject) || subject_equal(task->subject, process) ||
            subject_equal(task->process, subject))
            return true;
    }
    return false;
}

Question ui_question(Ui *ui, View *view)
{
    Question question = {
        .serial = ui->asked,
        .asker = view->id,
        .topic = view->type->topic,
        .panel = view->panel,
        .period = ui->period,
        .baseline = ui->baseline,
        .grouping = ui->grouping,
        .tree = ui->tree,
        .focus = view->focus.subject,
        .one_row = view->from_row,
        .row = view->origin,
        .overview_bins = header_strip_width(ui->area.width),
        .sparkline_bins = CLAMP(ui->area.width / 2 - 20, 12, 100),
        .lane_bins = lanes_width(ui->area.width),
        .scope = ui->scope,
    };
    if (view->type->ask)
        view->type->ask(ui, view, &question);
    return question;
}

TimeText ui_offset(const Ui *ui, Time time, int64_t resolution)
{
    int64_t offset = time - ui->state.read.from;
    char fraction[16];
    g_snprintf(fraction, sizeof fraction, "%09d", (int)(ABS(offset) % SECOND));
    TimeText text;
    g_snprintf(text.text, sizeof text.text, "%c%" G_GINT64_FORMAT ".%.*s s", offset < 0 ? '-' : '+',
               (gint64)(ABS(offset) / SECOND), decimals_for(resolution), fraction);
    return text;
}
