/* Commands that move through time. */
#include "ui/commands.h"
#include "ui/lanes.h"
#include "ui/screen.h"

enum { PLAY_MICROSECONDS = 1000 * 1000 };

static bool is_growing(const Ui *ui)
{
    return ui->state.live && ui->state.phase == ENGINE_READING;
}

static bool step(Ui *ui, int direction)
{
    return period_step(&ui->period, direction, ui_interval(ui), ui->state.browsable);
}

void command_step(Ui *ui, int direction)
{
    ui->play_due = 0;
    if (step(ui, direction))
        return;
    if (direction > 0 && is_growing(ui))
        command_present(ui, 0);
    else
        ui_say(ui, "this is the %s of the trace", direction > 0 ? "end" : "start");
}

void command_zoom(Ui *ui, int direction)
{
    period_zoom(&ui->period, direction, ui->state.browsable);
}

void command_whole(Ui *ui, int unused G_GNUC_UNUSED)
{
    ui->play_due = 0;
    ui->period.mode = PERIOD_WHOLE;
}

void command_present(Ui *ui, int unused G_GNUC_UNUSED)
{
    command_whole(ui, 0);
    if (is_growing(ui))
        ui->period = (Period){PERIOD_PRESENT, {0, ui_interval(ui)}, UNKNOWN};
    else
        step(ui, -1);
}

void command_play(Ui *ui, int unused G_GNUC_UNUSED)
{
    if (ui->period.mode == PERIOD_PRESENT) {
        bool shown = ui->latest && ui->answered == ui->asked;
        Range range = shown ? ui->latest->range : ui_range(ui);
        if (range_length(range))
            period_fix(&ui->period, range);
    } else if (is_growing(ui)) {
        command_present(ui, 0);
    } else if (ui->play_due) {
        ui->play_due = 0;
    } else {
        Range range = ui_range(ui);
        if (ui->period.mode == PERIOD_WHOLE || range.to >= ui->state.browsable.to) {
            int64_t length =
                ui->period.mode == PERIOD_WHOLE ? ui_interval(ui) : range_length(range);
            ui->period.mode = PERIOD_WHOLE;
            period_step(&ui->period, 1, length, ui->state.browsable);
        }
        ui->play_due = g_get_monotonic_time() + PLAY_MICROSECONDS;
    }
}

void play_on(Ui *ui)
{
    gint64 now = g_get_monotonic_time();
    if (!ui->play_due || now < ui->play_due)
        return;
    bool unread = ui->state.phase == ENGINE_READING && ui_range(ui).to > ui->state.read.to;
    ui->play_due = unread || step(ui, 1) ? now + PLAY_MICROSECONDS : 0;
    ui->stale = true;
}

void go_to_time(Ui *ui, Time time)
{
    Topic topic = ui_main_view(ui)->type->topic;
    bool has_cursor = topic == TOPIC_EVENTS || topic == TOPIC_TIMELINE;
    if (!has_cursor) {
        int64_t length =
            ui->period.mode == PERIOD_WHOLE ? ui_interval(ui) : range_length(ui_range(ui));
        period_fix(&ui->period, (Range){time, time + MIN(length, TIME_MAX)});
    }
    period_reveal(&ui->period, time, ui->state.browsable);
    ui->play_due = 0;
    ui->stale = true;
}

static bool accept_time(Ui *ui, const char *text, GError **error)
{
    Range range, trace = {ui->state.read.from, ui->state.browsable.to};
    if (!*text)
        return true;
    if (!period_parse(text, trace, &range, error))
        return false;
    go_to_time(ui, range.from);
    if (range_length(range))
        period_fix(&ui->period, range);
    return true;
}

void command_go_to(Ui *ui, int unused G_GNUC_UNUSED)
{
    static const PromptType prompt = {
        "Go to", "an offset (1.5s), a time of day (16:40:03.5), or a range: 1s..1.2s or 1s+200ms",
        NULL, accept_time};
    prompt_open(ui, &prompt, NULL);
}

void command_cursor(Ui *ui, int direction)
{
    Range range = ui_range(ui);
    range.to = MIN(range.to, ui->state.browsable.to);
    if (!range_length(range))
        return;
    unsigned bins = (unsigned)MIN(lanes_width(ui->area.width), range_length(range));
    Time cursor = ui->period.cursor;
    if (range_holds(range, cursor)) {
        int bin = bin_of_time(range, bins, cursor) + direction;
        cursor = bin < 0 ? range.from - 1 : bin_start(range, bins, bin);
    } else {
        cursor = range.from + range_length(range) / 2;
    }
    period_reveal(&ui->period, cursor, ui->state.browsable);
}

void command_marker(Ui *ui, int which)
{
    View *view = ui_view(ui);
    Range range = ui_range(ui);
    if (!range_length(range))
        return;
    if (view->type == &events_view)
        view_move(ui, view, view->cursor);
    bool has_cursor = view->type == &events_view || view->type == &timeline_view;
    Time cursor = has_cursor ? period_cursor(&ui->period, ui->state.read) : UNKNOWN;
    ui->markers[which] = cursor != UNKNOWN ? cursor : which ? range.to : range.from;
    if (which && ui->markers[0] != UNKNOWN)
        command_between_markers(ui, 0);
}

void command_between_markers(Ui *ui, int unused G_GNUC_UNUSED)
{
    Range range = {MIN(ui->markers[0], ui->markers[1]), MAX(ui->markers[0], ui->markers[1])};
    if (range.from == UNKNOWN || range.from == range.to) {
        ui_warn(ui, "set the markers at two different times, with [ and ]");
        return;
    }
    ui->play_due = 0;
    period_fix(&ui->period, range);
}

void command_clear_markers(Ui *ui, int unused G_GNUC_UNUSED)
{
    ui->markers[0] = ui->markers[1] = UNKNOWN;
}

void command_baseline(Ui *ui, int unused G_GNUC_UNUSED)
{
    ui->baseline = range_length(ui->baseline) ? (Range){0, 0} : ui_range(ui);
    if (range_length(ui->baseline))
        ui_say(ui, "this range is the baseline: move in time to see what changed; b unpins it");
}
