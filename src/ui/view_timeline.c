/* A lane for each CPU and for each thread, across the range. */
#include "ui/commands.h"
#include "ui/grid.h"
#include "ui/lanes.h"
#include "ui/screen.h"

static void ask_timeline(Ui *ui, View *view, Question *question)
{
    if (task_exists(view->focus))
        question->chosen[question->chosen_count++] = view->focus.subject;
    for (unsigned i = 0; i < ui->marked->len && question->chosen_count < MAX_CHOSEN; i++)
        question->chosen[question->chosen_count++] = g_array_index(ui->marked, Task, i).subject;
}

static void list_lanes(Ui *ui G_GNUC_UNUSED, View *view)
{
    const GPtrArray *lanes = view->answer->timeline->lanes;
    for (unsigned i = 0; i < lanes->len; i++) {
        Lane *lane = lanes->pdata[i];
        view_add(view, (Item){{.subject = lane->actor.thread, .a = lane->cpu}, lane, NULL});
    }
}

/* A timeline that was opened for a task starts on its lane. */
static void select_focus(Ui *ui, View *view, int previous_cursor G_GNUC_UNUSED)
{
    for (int i = 0; task_exists(view->focus) && !view->top && view_item(view, i); i++) {
        const Lane *lane = view_item(view, i)->thing;
        if (!view->follows_selected && !view->selected.subject.kind && lane->chosen)
            view_move(ui, view, i);
    }
}

static bool lane_matches(const Item *item, const Match *match)
{
    const Lane *lane = item->thing;
    char number[16];
    g_snprintf(number, sizeof number, "%d", lane->cpu ? lane->cpu_number : lane->actor.tid);
    Field fields[] = {{"task", lane->cpu ? "CPU" : lane->actor.name},
                      {lane->cpu ? "cpu" : "task", number},
                      {"tid", lane->cpu ? NULL : number}};
    return match_test(match, fields, G_N_ELEMENTS(fields), NULL);
}

/* Of a CPU: who is on it at the cursor, else who had most of that column. */
static Task lane_task(const Ui *ui, const View *view, const Item *item)
{
    const Lane *lane = item->thing;
    const Timeline *timeline = view->answer->timeline;
    if (!lane->cpu)
        return task_of_actor(ui, lane->actor);
    if (lane->moment.state == LANE_RUNNING)
        return task_of_actor(ui, lane->moment.other);
    if (!range_holds(timeline->range, ui->period.cursor))
        return (Task){0};
    int bin = bin_of_time(timeline->range, timeline->bins, ui->period.cursor);
    return task_of_actor(ui, lane->occupants[bin]);
}

static void append_blockage(const Ui *ui, const LaneMoment *moment, GString *text)
{
    const char *parts[][2] = {
        {" in ", moment->call}, {" on ", moment->target}, {", until ", moment->interrupt}};
    g_string_append(text, "blocked");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i][1]) {
            g_string_append(text, parts[i][0]);
            text_append_safe(text, parts[i][1]);
        }
    }
    Task waker = task_of_actor(ui, moment->other);
    if (task_exists(waker))
        g_string_append_printf(text, ", until %s wakes it", waker.label);
}

static void append_moment(const Ui *ui, const Lane *lane, Time time, GString *text)
{
    const LaneMoment *moment = &lane->moment;
    if (lane->cpu)
        g_string_append_printf(text, "CPU %d ", lane->cpu_number);
    else
        g_string_append_printf(text, "%s is ", task_of_actor(ui, lane->actor).label);
    if (!lane->cpu && !range_holds(lane->life, time))
        g_string_append(text, time < lane->life.from ? "not born yet" : "dead");
    else if (moment->state >= LANE_LOST)
        g_string_append(text, lane->cpu ? "is not accounted for" : "not accounted for");
    else if (lane->cpu && moment->state == LANE_RUNNING)
        g_string_append_printf(text, "runs %s", task_of_actor(ui, moment->other).label);
    else if (lane->cpu)
        g_string_append(text, "is idle");
    else if (moment->state == LANE_BLOCKED)
        append_blockage(ui, moment, text);
    else if (moment->cpu < 0)
        g_string_append(text, moment->state == LANE_RUNNING ? "running" : "waiting for a CPU");
    else
        g_string_append_printf(text, "%s CPU %d",
                               moment->state == LANE_RUNNING ? "running on" : "waiting for",
                               moment->cpu);
}

static void draw_legend(Pen pen)
{
    static const char *const names[] = {"running", "runnable", "blocked", "lost"};
    for (int state = 0; state < LANE_STATES; state++) {
        pen_printf(&pen, state_style(state), " %s ", state_glyph(state));
        pen_printf(&pen, STYLE_DIM, "%s ", names[state]);
    }
    pen_printf(&pen, STYLE_DIM, " %s idle  ", glyph("·", "."));
    pen_printf(&pen, STYLE_RUNNING, "%s ", glyph("▂", "+"));
    pen_text(&pen, STYLE_DIM, "ran for a part");
}

static void draw_item(Ui *ui, const View *view, const Item *item, Pen *pen)
{
    lane_draw(ui, view->answer->timeline, item->thing, pen);
}

static void draw_timeline(Ui *ui, View *view, Area area)
{
    const Timeline *timeline = view->answer->timeline;
    const Item *item = view_current(view);
    if (range_length(ui->state.read) && !(view->answer->features & HAS_SWITCHES)) {
        draw_recipe(panel_named("why")->record_with, area);
        return;
    }
    if (!item) {
        draw_emptiness(ui, view, area);
        return;
    }
    axis_draw(ui, timeline, pen_on(area_take_top(&area, 1), 0));
    draw_legend(pen_on(area_take_bottom(&area, 1), 0));
    Time moment = view->answer->question->period.cursor;
    if (range_holds(timeline->range, moment)) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_moment(ui, item->thing, moment, text);
        Pen pen = pen_on(area_take_bottom(&area, 1), 0);
        int64_t column_ns = range_length(timeline->range) / timeline->bins;
        pen_printf(&pen, STYLE_ACCENT, " %s ", ui_offset(ui, moment, column_ns).text);
        pen_text(&pen, STYLE_PLAIN, text->str);
    }
    view_draw_items(ui, view, area, draw_item);
}

static void open_lane(Ui *ui, View *view G_GNUC_UNUSED, const Item *item G_GNUC_UNUSED)
{
    command_why(ui, 0);
}

static const Hint hints[] = {
    {"w", "Why"},    {".", "Cursor"}, {"+", "Zoom"},     {"Right", "Time"}, {"e", "Events"},
    {"[", "Marker"}, {"g", "Go to"},  {"Space", "Mark"}, {"f", "Filter"},   {0}};

const ViewType timeline_view = {
    .topic = TOPIC_TIMELINE,
    .hints = hints,
    .list = list_lanes,
    .matches = lane_matches,
    .draw = draw_timeline,
    .ask = ask_timeline,
    .listed = select_focus,
    .task = lane_task,
    .open = open_lane,
};
