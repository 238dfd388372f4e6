/* Where a task's time went: running, waiting for a CPU, or blocked, and because of whom. */
#include "ui/grid.h"
#include "ui/lanes.h"
#include "ui/rows.h"
#include "ui/screen.h"

/* Between the softirq of a loopback packet and the thread that sent it. */
#define SENT_BY ", sent by "

static const char *const state_names[] = {[LANE_RUNNING] = "running",
                                          [LANE_RUNNABLE] = "runnable",
                                          [LANE_BLOCKED] = "blocked",
                                          [LANE_LOST] = "unknown"};

enum { LEGEND_WIDTH = 26 }; /* of one state, with its share */

typedef struct {
    LaneState state;
    int64_t ns;
    const char *call, *target;
    const char *by; /* who or what held the CPU, or woke it; raw */
    bool by_idle_cpu;
    Task agent; /* the thread to follow */
    Range longest;
} Cause;

static Cause cause_of(const Table *table, const Row *row)
{
    const char *by = row_text(table, row, "by");
    int64_t by_tid = row_number(table, row, "by_tid");
    const char *sender = by && by_tid == UNKNOWN ? strstr(by, SENT_BY) : NULL;
    Cause cause = {.state = LANE_LOST,
                   .ns = MAX(row_number(table, row, "ns"), 0),
                   .call = row_text(table, row, "syscall"),
                   .target = row_text(table, row, "target"),
                   .by = by_tid == UNKNOWN ? by : NULL,
                   .by_idle_cpu = by_tid == 0,
                   .agent = task_named(row->link, (Subject){0},
                                       sender ? sender + strlen(SENT_BY) : by, by_tid),
                   .longest = row->worst};
    for (int state = 0; state < LANE_STATES; state++)
        if (!g_strcmp0(row_text(table, row, "state"), state_names[state]))
            cause.state = state;
    return cause;
}

static Cause cause_of_item(const Item *item)
{
    return cause_of(item->section->table, item->thing);
}

static int64_t sum_states(const Table *table, int64_t ns[LANE_STATES])
{
    int64_t total = 0;
    int state_column = table_find_column(table, "state"),
        ns_column = table_find_column(table, "ns");
    for (unsigned i = 0; i < table->rows->len; i++) {
        const Cell *cells = table_row(table, i)->cells;
        for (int state = 0; state < LANE_STATES; state++)
            if (!g_strcmp0(cells[state_column].text, state_names[state]))
                ns[state] += cells[ns_column].number;
        total += cells[ns_column].number;
    }
    return total;
}

static void list_causes(Ui *ui, View *view)
{
    rows_list(ui, view, view->answer->tables[0], view->panel->name);
}

static void ask_why(Ui *ui G_GNUC_UNUSED, View *view, Question *question)
{
    question->grouping = view->focus.subject.kind;
    question->chosen[question->chosen_count++] = view->focus.subject;
    question->sparkline_bins = question->lane_bins;
}

static const char *split_glyph(LaneState state)
{
    if (state == LANE_RUNNING)
        return glyph("█", "#");
    return state == LANE_BLOCKED ? glyph("░", "-") : state_glyph(state);
}

/* One bar in the proportions of the states, and under it their figures. */
static void draw_split(const View *view, Area *area)
{
    int64_t ns[LANE_STATES] = {0}, total = sum_states(view->answer->tables[0], ns), before = 0;
    Pen title = pen_on(area_take_top(area, 1), 0), bar = pen_on(area_take_top(area, 1), 0);
    Pen legend = pen_on(area_take_top(area, 1), 0);
    unsigned threads = view->answer->timeline->lanes->len;
    pen_printf(&title, STYLE_BOLD, " %s", view->focus.label);
    pen_text(&title, STYLE_PLAIN, threads > 1 ? ": its threads lived " : " lived ");
    pen_text(&title, STYLE_BOLD, units_duration(total).text);
    pen_text(&title, STYLE_PLAIN, threads > 1 ? " in all in this range" : " in this range");

    int width = area->width - 2, origin = ++bar.x;
    int present = 0;
    for (int state = 0; state < LANE_STATES; state++)
        present += ns[state] > total / 1000;
    bool terse = present * LEGEND_WIDTH > area->width;
    for (int state = 0; total && state < LANE_STATES; state++) {
        if (!ns[state])
            continue;
        before += ns[state];
        int end = origin + (int)((double)before / (double)total * width + 0.5);
        pen_repeat(&bar, state_style(state), split_glyph(state), end - bar.x);
        bool trifle = ns[state] <= total / 1000;
        if (trifle && present * LEGEND_WIDTH + LEGEND_WIDTH > area->width)
            continue;
        pen_printf(&legend, state_style(state), " %s %s ", split_glyph(state), state_names[state]);
        pen_text(&legend, STYLE_BOLD, units_duration(ns[state]).text);
        if (!terse)
            pen_printf(&legend, STYLE_PLAIN, " %.1f%% ", 100.0 * (double)ns[state] / (double)total);
    }
}

static void draw_lanes(Ui *ui, const View *view, Area *area)
{
    const Timeline *timeline = view->answer->timeline;
    int count = MIN((int)timeline->lanes->len, area->height / 5);
    if (!count)
        return;
    area_take_top(area, area->height > 20);
    axis_draw(ui, timeline, pen_on(area_take_top(area, 1), 0));
    for (int i = 0; i < count; i++) {
        Pen pen = pen_on(area_take_top(area, 1), 0);
        lane_draw(ui, timeline, timeline->lanes->pdata[i], &pen);
    }
    const Item *item = view_current(view);
    const Row *row = item ? item->thing : NULL;
    Pen pen = pen_on(area_take_top(area, 1), 0);
    if (row && row->bins) {
        int bins = (int)item->section->table->query.bins;
        pen_fitted(&pen, STYLE_DIM, " selected cause", lanes_label_width(area->width), FIT_LEFT);
        pen_sparkline(&pen, state_style(cause_of_item(item).state), row->bins, bins,
                      greatest_of(row->bins, bins));
    }
    area_take_top(area, area->height > 20);
}

/* Who is to blame, as safe text; NULL for nobody. Short of room, a packet is its sender. */
static char *culprit_of(const Cause *cause, int room)
{
    if (cause->state == LANE_RUNNING || cause->by_idle_cpu)
        return NULL;
    g_autofree char *by = cause->by ? text_safe(cause->by) : NULL;
    if (!task_exists(cause->agent))
        return g_steal_pointer(&by);
    bool whole = by && text_width(by) < room / 3;
    return g_strconcat(whole ? by : cause->agent.label, glyph(" ›", " >"), NULL);
}

/* The target gives way when the line is short, so that who is to blame always shows. */
static void draw_sentence(const Cause *cause, Pen *pen)
{
    g_autofree char *culprit = culprit_of(cause, pen_room(pen));
    bool mutex = cause->target && g_str_has_prefix(cause->target, "mutex 0x");
    const char *relation = cause->state == LANE_RUNNABLE ? " behind "
                           : mutex                       ? ", held by "
                                                         : ", woken by ";
    pen_text(pen, state_style(cause->state), state_names[cause->state]);
    if (cause->call) {
        g_autofree char *call = text_safe(cause->call);
        pen_text(pen, STYLE_DIM, " in ");
        pen_text(pen, STYLE_PLAIN, call);
    }
    int reserved = culprit ? (int)strlen(relation) + text_width(culprit) : 0;
    int room = pen_room(pen) - reserved - (int)strlen(" on ");
    if (cause->target && room >= 4) {
        g_autofree char *target = text_safe(cause->target);
        pen_text(pen, STYLE_DIM, " on ");
        pen_fitted(pen, STYLE_PLAIN, target, MIN(text_width(target), room), FIT_PATH);
    }
    if (culprit) {
        pen_text(pen, STYLE_DIM, relation);
        pen_text(pen, task_exists(cause->agent) ? STYLE_ACCENT : STYLE_PLAIN, culprit);
    } else if (cause->by_idle_cpu) {
        pen_text(pen, STYLE_DIM, " on an idle CPU");
    }
}

static int bar_width(const Ui *ui)
{
    return ui->area.width >= 120 ? ui->area.width / 8 : 0;
}

static void draw_cause(Ui *ui, const View *view G_GNUC_UNUSED, const Item *item, Pen *pen)
{
    Cause cause = cause_of_item(item);
    double percent =
        (double)MAX(row_number(item->section->table, item->thing, "percent"), 0) / 1000;
    pen_printf(pen, STYLE_BOLD, " %8s", units_duration(cause.ns).text);
    pen_printf(pen, STYLE_PLAIN, " %5.1f%%  ", percent);
    if (bar_width(ui)) {
        int64_t longest = range_length(cause.longest);
        pen_bar(pen, state_style(cause.state), percent / 100, bar_width(ui));
        pen_printf(pen, STYLE_PLAIN, " %8s  ", units_duration(longest ? longest : UNKNOWN).text);
    }
    draw_sentence(&cause, pen);
}

static void draw_headings(const Ui *ui, Pen pen)
{
    pen_printf(&pen, STYLE_HEADING, " %8s %6s  ", "TIME", "SHARE");
    if (bar_width(ui))
        pen_printf(&pen, STYLE_HEADING, "%*s %8s  ", bar_width(ui), "", "LONGEST");
    pen_text(&pen, STYLE_HEADING, "CAUSE");
    pen_fill(&pen, STYLE_HEADING);
}

static void explain(const Ui *ui, const Cause *cause, Area area)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t longest = range_length(cause->longest);
    if (cause->state == LANE_LOST)
        g_string_append(text, "The trace does not tell: events were lost, or none had named it. ");
    if (cause->target) {
        g_string_append(text, "On ");
        text_append_safe(text, cause->target);
        g_string_append(text, ". ");
    }
    if (cause->by && task_exists(cause->agent))
        g_string_append(text, "Through a loopback packet. ");
    if (cause->state == LANE_RUNNING)
        g_string_append(text,
                        "On a CPU, in its own code, its calls or interrupts; d has the details.");
    if (cause->by_idle_cpu)
        g_string_append(text, "Its CPU was idle, and took this long to start it. ");
    if (longest)
        g_string_append_printf(text, "The longest took %s, from %s. ", units_duration(longest).text,
                               ui_offset(ui, cause->longest.from, longest / 10).text);
    if (task_exists(cause->agent))
        g_string_append_printf(text, "Enter shows what %s did meanwhile.", cause->agent.label);
    else if (longest)
        g_string_append(text, "Enter shows it on the timeline.");
    Pen rule = pen_on(area_take_top(&area, 1), 0);
    pen_repeat(&rule, STYLE_DIM, glyph("─", "-"), area.width);
    area_write(area, STYLE_PLAIN, text->str);
}

static void draw_why(Ui *ui, View *view, Area area)
{
    const Table *table = view->answer->tables[0];
    if (table->missing) {
        grid_draw(ui, view, &view->sections[0], area);
        return;
    }
    if (!table->rows->len) {
        g_autofree char *text =
            g_strdup_printf("%s was not alive in this range.", view->focus.label);
        area_write(area, STYLE_DIM, text);
        return;
    }
    draw_split(view, &area);
    draw_lanes(ui, view, &area);
    draw_headings(ui, pen_on(area_take_top(&area, 1), 0));
    const Item *item = view_current(view);
    if (!item) {
        draw_emptiness(ui, view, area);
        return;
    }
    Cause cause = cause_of_item(item);
    int explanation = area.height > 5 ? 3 : 0;
    Area rows = area_take_top(&area, MIN((int)view->items->len, area.height - explanation));
    view_draw_items(ui, view, rows, draw_cause);
    explain(ui, &cause, area);
}

static Task agent_of(const Ui *ui G_GNUC_UNUSED, const View *view G_GNUC_UNUSED, const Item *item)
{
    return cause_of_item(item).agent;
}

static void follow(Ui *ui, View *view, const Item *item)
{
    Cause cause = cause_of_item(item);
    bool timed = range_length(cause.longest) > 0;
    if (task_exists(cause.agent)) {
        ui_open(ui, &why_view, view->panel, "why", cause.agent);
        ui_remember_period(ui);
        if (timed)
            period_fix(&ui->period, cause.longest);
    } else if (timed) {
        ui_open(ui, &timeline_view, NULL, "timeline", view->focus);
        ui_remember_period(ui);
        period_surround(&ui->period, cause.longest, ui->state.browsable);
    }
}

static const Hint hints[] = {
    {"Enter", "Follow"}, {"T", "Timeline"},           {"e", "Events"}, {"Right", "Time"},
    {"+", "Zoom"},       {"w", "Follow, same range"}, {"x", "Export"}, {0}};

const ViewType why_view = {
    .topic = TOPIC_WHY,
    .hints = hints,
    .list = list_causes,
    .matches = rows_match,
    .draw = draw_why,
    .ask = ask_why,
    .task = agent_of,
    .open = follow,
};
