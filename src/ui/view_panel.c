/* A panel's table, and the details of a process: several tables about its threads. */
#include "ui/commands.h"
#include "ui/grid.h"
#include "ui/rows.h"
#include "ui/screen.h"

static void list_tables(Ui *ui, View *view)
{
    for (unsigned i = 0; i < view->answer->table_count; i++) {
        Table *table = view->answer->tables[i];
        rows_list(ui, view, table, table->panel->name);
    }
}

static void draw_panel(Ui *ui, View *view, Area area)
{
    grid_draw(ui, view, &view->sections[0], area);
}

static void open_events_named(Ui *ui, const char *name, Task task)
{
    g_autofree char *title = text_safe(name);
    GString *filter = g_string_new(NULL);
    append_term(filter, "event", name);
    ui_open(ui, &events_view, NULL, title, task)->filter = g_string_free(filter, false);
}

/* Leads to whatever says most about the row. */
static void open_row(Ui *ui, View *view, const Item *item)
{
    const Table *table = item->section->table;
    const Panel *panel = table->panel;
    const char *name = row_text(table, item->thing, "name");
    Task task = view_task(ui, view);
    bool names_event = name && panel->facts == FACTS(FACT_EVENT);
    if (names_event)
        open_events_named(ui, name, task);
    else if (panel->facts & FACTS(FACT_FUNCTION))
        command_flame(ui, 0);
    else if (panel->facts & FACTS(FACT_HEAP))
        ui_open(ui, &panel_view, panel_named("unfreed"), "unfreed by", task);
    else if (panel->latencies)
        command_latency(ui, true);
    else if (view->type == &details_view)
        command_why(ui, 0);
    else if (task_exists(task))
        command_details(ui, 0);
}

/* Shares the lines evenly, and passes on what a short table does not need. */
static void share_lines(const View *view, int lines, int heights[MAX_TABLES])
{
    for (bool grew = true; grew && lines > 0;) {
        grew = false;
        for (unsigned i = 0; i < view->section_count && lines > 0; i++) {
            if (heights[i] < MAX(view->sections[i].count, 1)) {
                heights[i]++;
                lines--;
                grew = true;
            }
        }
    }
}

static void draw_details(Ui *ui, View *view, Area area)
{
    int sections = (int)view->section_count, heights[MAX_TABLES] = {0};
    int needed = 0;
    for (int i = 0; i < sections; i++)
        needed += MIN(view->sections[i].count, 4) + 2;
    bool titled = needed <= area.height, spaced = needed + 4 * sections <= area.height;
    share_lines(view, area.height - sections * (1 + titled + spaced), heights);
    for (int i = 0; i < sections; i++) {
        Section *section = &view->sections[i];
        Pen title = pen_on(area_take_top(&area, titled), 0);
        pen_printf(&title, STYLE_ACCENT, " %s", section->table->panel->title);
        if (section->count > heights[i])
            pen_printf(&title, STYLE_DIM, "  %d of %d rows", heights[i], section->count);
        grid_draw(ui, view, section, area_take_top(&area, heights[i] + 1));
        area_take_top(&area, spaced);
    }
    if (!sections)
        area_write(area, STYLE_DIM, "The trace has no kernel events about it; e lists its others.");
}

static const Hint panel_hints[] = {
    {"Enter", "Open"}, {"w", "Why"},      {"/", "Search"},   {"Right", "Time"}, {"+", "Zoom"},
    {"t", "Threads"},  {"p", "Play"},     {"f", "Filter"},   {"g", "Go to"},    {"y", "Tree"},
    {"r", "Columns"},  {"Space", "Mark"}, {"b", "Baseline"}, {"x", "Export"},   {0}};

const ViewType panel_view = {
    .topic = TOPIC_PANEL,
    .hints = panel_hints,
    .list = list_tables,
    .matches = rows_match,
    .draw = draw_panel,
    .task = rows_task,
    .open = open_row,
};

static const Hint details_hints[] = {
    {"w", "Why"},    {"T", "Timeline"}, {"e", "Events"}, {"Right", "Time"},
    {"/", "Search"}, {"r", "Columns"},  {"x", "Export"}, {0}};

const ViewType details_view = {
    .topic = TOPIC_DETAILS,
    .hints = details_hints,
    .list = list_tables,
    .matches = rows_match,
    .draw = draw_details,
    .task = rows_task,
    .open = open_row,
};
