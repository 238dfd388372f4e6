#include "ui/actions.h"

#include "ui/commands.h"
#include "ui/rows.h"
#include "ui/screen.h"

enum { WHEEL_LINES = 3, BY_KEY = INT_MIN /* the argument is the key's place among the keys */ };

/* clang-format off */
#define HEADING(title) {NULL, title, NULL, 0, 0}

const Action actions[] = {
    HEADING("Looking closer"),
    {"Enter", "Open the row: details, latencies, or whom it waited for", command_open, 0, ON_ROWS},
    {"Esc Backspace", "Go back; in a tab, clear the filter", command_back, 0, ASKS},
    {"w", "Why: split the task's time by cause", command_why, 0, ON_ROWS},
    {"d", "Details: threads, counters, files and calls", command_details, 0, ON_ROWS},
    {"l", "Histogram and worst cases of the row", command_latency, true, ON_ROWS},
    {"L", "Histogram and worst cases of all rows", command_latency, false, ON_ROWS},
    {"T", "Timeline", command_timeline, 0, 0},
    {"e", "Event list", command_events, 0, 0},
    {"F", "Flame graph", command_flame, 0, ON_ROWS},
    {"i", "About the trace: hosts, losses and damage", command_info, 0, 0},

    HEADING("Time"),
    {"Left", "Previous interval", command_step, -1, ASKS},
    {"Right", "Next interval", command_step, 1, ASKS},
    {"+ =", "Zoom in, around the time cursor", command_zoom, 1, ASKS},
    {"-", "Zoom out", command_zoom, -1, ASKS},
    {"a", "The whole trace", command_whole, 0, ASKS},
    {"p", "Play or pause", command_play, 0, ASKS},
    {"P", "The present, or the last interval", command_present, 0, ASKS},
    {"g", "Go to a typed time or range", command_go_to, 0, 0},
    {",", "Move the time cursor back", command_cursor, -1, ASKS},
    {".", "Move the time cursor on", command_cursor, 1, ASKS},
    {"[", "Set the first marker", command_marker, 0, ASKS},
    {"]", "Set the second marker, and show what lies between", command_marker, 1, ASKS},
    {"m", "Show what lies between the markers", command_between_markers, 0, ASKS},
    {"M", "Clear the markers", command_clear_markers, 0, 0},
    {"b", "Pin the range as the baseline, or unpin it", command_baseline, 0, ASKS},

    HEADING("Panels"),
    {"Tab", "Next tab", command_next_tab, 1, 0},
    {"Shift-Tab", "Previous tab", command_next_tab, -1, 0},
    {"1 2 3 4 5 6 7 8 9 0", "The first ten tabs", command_tab, BY_KEY, 0},
    {"F2 F3 F4", "CPU, Perf and I/O, as 1, 2 and 3 are", command_tab, BY_KEY, 0},

    HEADING("Rows"),
    {"Up k", "Previous row", command_move, -1, ON_ROWS},
    {"Down j", "Next row", command_move, 1, ON_ROWS},
    {"PgUp Ctrl-B", "Previous page", command_page, -1, ON_ROWS},
    {"PgDn Ctrl-F", "Next page", command_page, 1, ON_ROWS},
    {"Home K", "First row", command_jump, FIRST_ITEM, ON_ROWS},
    {"End J", "Last row", command_jump, LAST_ITEM, ON_ROWS},
    {"Space", "Highlight the task everywhere, and give it a lane", command_mark, 0, ASKS | ON_ROWS},
    {"U", "Clear all highlights", command_unmark_all, 0, ASKS},
    {"t", "A row for each thread, or back", command_group, GROUP_THREAD, ASKS},
    {"u", "A row for each process, or back", command_group, GROUP_PROCESS, ASKS},
    {"G", "A row for each name, or back", command_group, GROUP_NAME, ASKS},
    {"c", "A row for each container, or back", command_group, GROUP_CONTAINER, ASKS},
    {"y F5", "Process tree", command_tree, 0, ASKS},

    HEADING("Finding"),
    {"/", "Search", command_search, 0, ON_ROWS},
    {"n", "Next match", command_search_again, 1, ON_ROWS},
    {"N", "Previous match", command_search_again, -1, ON_ROWS},
    {"f \\", "Filter this view's rows or events", command_filter, 0, 0},
    {"o", "Limit every panel to some tasks, hosts or containers", command_scope, 0, 0},
    {"O", "Limit every panel to the row's task, or back", command_only, 0, ON_ROWS},
    {"H", "Limit every panel to the next host", command_next_host, 0, 0},

    HEADING("Columns"),
    {"<", "Sort by the previous column", command_sort, -1, ON_ROWS},
    {">", "Sort by the next column", command_sort, 1, ON_ROWS},
    {"I", "Invert the order", command_sort, 0, ON_ROWS},
    {"r F6", "Choose columns: Space shows or hides, s sorts", command_columns, 0, ON_ROWS},
    {"{ Shift-Left", "Scroll left", command_shift, -1, 0},
    {"} Shift-Right", "Scroll right", command_shift, 1, 0},
    {"v", "Show ids as their namespaces see them, or back", command_inner_ids, 0, 0},

    HEADING("Program"),
    {"x", "Export this view to a file", command_export, 0, ON_ROWS},
    {"S", "Save the view, to reopen with --view", command_save_view, 0, 0},
    {"R", "Pause or resume tracing", command_tracing, 0, 0},
    {"D", "Save a snapshot of a flight recording", command_snapshot, 0, 0},
    {"? h F1", "This help", command_help, 0, 0},
    {"Ctrl-L", "Redraw", command_repaint, 0, 0},
    {"Ctrl-Z", "Suspend", command_suspend, 0, 0},
    {"q F10 Ctrl-C", "Quit", command_quit, 0, 0},
    {0},
};
/* clang-format on */

/* NULL for a key that does nothing. */
static const Action *action_of(const char *key, int *argument)
{
    for (const Action *action = actions; action->help; action++) {
        g_auto(GStrv) keys = g_strsplit(action->keys ? action->keys : "", " ", -1);
        for (int place = 0; keys[place]; place++) {
            *argument = action->argument == BY_KEY ? place : action->argument;
            if (g_str_equal(keys[place], key))
                return action;
        }
    }
    return NULL;
}

static void press_key(Ui *ui, const char *key)
{
    View *view = ui_view(ui);
    int argument;
    const Action *action = action_of(key, &argument);
    if ((view->type->intercept && view->type->intercept(ui, view, key)) || !action)
        return;
    action->run(ui, argument);
    ui->stale |= action->flags & ASKS;
}

bool input_must_wait(const Ui *ui, const Input *input)
{
    const View *view = ui_view(ui);
    bool coming =
        !view->answer && view->type->topic != TOPIC_NONE && ui->state.phase != ENGINE_OPENING;
    if (!coming || input->kind != INPUT_KEY || ui->prompt.type)
        return false;
    int argument;
    const Action *action = action_of(input->key, &argument);
    return action && action->flags & ON_ROWS;
}

/* The topmost spot under the mouse, of one kind or with -1 of any. */
static const Spot *spot_under(const Ui *ui, const Input *input, int kind)
{
    for (int i = (int)ui->spots->len - 1; i >= 0; i--) {
        const Spot *spot = &g_array_index(ui->spots, Spot, i);
        if (spot->y == input->y && input->x >= spot->x && input->x < spot->x + spot->width &&
            (kind < 0 || (int)spot->kind == kind))
            return spot;
    }
    return NULL;
}

static void press_mouse(Ui *ui, const Input *input)
{
    View *view = ui_view(ui);
    const Spot *spot = spot_under(ui, input, -1), *item = spot_under(ui, input, SPOT_ITEM);
    if (!spot)
        return;
    if (spot == item && spot->index == view->cursor)
        command_open(ui, 0);
    else if (item)
        view_move(ui, view, item->index);

    if (spot->kind == SPOT_COLUMN && spot->section < view->section_count) {
        const Section *section = &view->sections[spot->section];
        if (spot->index < (int)section->table->columns->len)
            rows_sort_by(ui, view, section, spot->index);
    } else if (spot->kind == SPOT_TAB) {
        command_tab(ui, spot->index);
    } else if (spot->kind == SPOT_CRUMB) {
        ui_close_to(ui, spot->index + 1);
    } else if (spot->kind == SPOT_KEY) {
        press_key(ui, spot->key);
    } else if (spot->kind == SPOT_TIME && range_length(spot->range)) {
        ui->pressed = *spot;
        ui->pressed_x = input->x;
    }
}

/* Over time, a click goes to a moment, and a drag chooses a range. */
static void release_mouse(Ui *ui, const Input *input)
{
    Spot spot = ui->pressed;
    ui->pressed.width = 0;
    if (!spot.width)
        return;
    int from = ui->pressed_x - spot.x, to = CLAMP(input->x - spot.x, 0, spot.width - 1);
    Range range = {bin_start(spot.range, spot.width, MIN(from, to)),
                   bin_start(spot.range, spot.width, MAX(from, to) + 1)};
    if (spot.is_overview)
        go_to_time(ui, range.from);
    else
        period_reveal(&ui->period, range.from, ui->state.browsable);
    if (from != to)
        period_fix(&ui->period, range);
    ui->stale = true;
}

static void turn_wheel(Ui *ui, const Input *input)
{
    const Spot *spot = spot_under(ui, input, SPOT_TIME);
    if (!spot || spot_under(ui, input, SPOT_ITEM)) {
        command_move(ui, input->turn * WHEEL_LINES);
        return;
    }
    if (input->turn < 0)
        period_reveal(&ui->period, bin_start(spot->range, spot->width, input->x - spot->x),
                      ui->state.browsable);
    command_zoom(ui, -input->turn);
    ui->stale = true;
}

void take_input(Ui *ui, const Input *input)
{
    View *view = ui_view(ui);
    if (input->kind != INPUT_RELEASE) {
        g_clear_pointer(&ui->message, g_free);
        ui->stale |= view->search_direction != 0;
        view->search_direction = 0;
    }
    if (input->kind == INPUT_KEY && ui->prompt.type && !g_str_equal(input->key, "Ctrl-Z"))
        prompt_take_key(ui, input);
    else if (input->kind == INPUT_KEY)
        press_key(ui, input->key);
    else if (ui->prompt.type)
        return;
    else if (input->kind == INPUT_PRESS)
        press_mouse(ui, input);
    else if (input->kind == INPUT_RELEASE)
        release_mouse(ui, input);
    else if (input->kind == INPUT_WHEEL)
        turn_wheel(ui, input);
}
