/* The events of the range, of which only an excerpt around the time cursor is ever held. */
#include "ui/commands.h"
#include "ui/grid.h"
#include "ui/screen.h"

enum { MARGIN = 150, SHIFT_COLUMNS = 16, NAME_WIDTH = 28 };

static const Entry *entry_at(const View *view, int index)
{
    const Item *item = view_item(view, index);
    return item ? item->thing : NULL;
}

static Time anchor_of(const Ui *ui)
{
    Time cursor = period_cursor(&ui->period, ui->state.read);
    if (ui->period.mode == PERIOD_PRESENT)
        return TIME_MAX;
    return cursor == UNKNOWN ? TIME_MIN : cursor;
}

static void ask_events(Ui *ui, View *view, Question *question)
{
    question->filter = view->filter;
    question->anchor = anchor_of(ui);
    if (view->search_direction && view->answer) {
        Range covered = view->answer->excerpt->covered;
        question->search = ui->search;
        question->search_direction = view->search_direction;
        question->anchor = view->search_direction > 0 ? covered.to : covered.from;
    }
}

static bool search_further(Ui *ui, View *view, int direction)
{
    /* A search through the whole trace waits for Enter. */
    if (ui->prompt.type && ui->search_origin >= 0)
        return true;
    view->search_direction = direction;
    ui->stale = true;
    return true;
}

/* The answer to a search only moves the cursor; the excerpt around it is asked for next. */
static bool screen_answer(Ui *ui, View *view, const Answer *answer)
{
    if (!answer->question->search)
        return true;
    if (answer->question->serial != ui->asked || !view->search_direction)
        return false;
    const Excerpt *excerpt = answer->excerpt;
    bool forward = view->search_direction > 0;
    if (!excerpt->finished) {
        Time reached = forward ? excerpt->covered.to : excerpt->covered.from;
        ui_say(ui, "searching, now at %s; any key stops", ui_offset(ui, reached, SECOND).text);
        return false;
    }
    g_clear_pointer(&ui->message, g_free);
    if (excerpt->entries->len) {
        const Entry *found = excerpt->entries->pdata[forward ? 0 : excerpt->entries->len - 1];
        period_reveal(&ui->period, found->time, ui->state.read);
        view->follows_selected = false;
        view->found = true;
    } else {
        ui_warn(ui, "no %s event in this range matches", forward ? "later" : "earlier");
    }
    view->search_direction = 0;
    ui->stale = true;
    return false;
}

static void list_entries(Ui *ui G_GNUC_UNUSED, View *view)
{
    const GPtrArray *entries = view->answer->excerpt->entries;
    for (unsigned i = 0, tie = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        tie = i && entry->time == ((Entry *)entries->pdata[i - 1])->time ? tie + 1 : 0;
        RowKey key = {.a = (uint32_t)(entry->time >> 32), .b = (uint32_t)entry->time, .c = tie};
        view_add(view, (Item){key, entry, NULL});
    }
}

static void choose_match_among_ties(const Ui *ui, View *view)
{
    g_autoptr(Match) match = match_new(ui->search);
    const Entry *entry;
    for (int i = view->cursor; (entry = entry_at(view, i)) && entry->time == ui->period.cursor;
         i++) {
        if (entry_matches(entry, match)) {
            view->cursor = i;
            view->selected = view_item(view, i)->key;
            view->follows_selected = true;
            break;
        }
    }
    view->found = false;
}

static void place_cursor(Ui *ui, View *view, int previous_cursor)
{
    Time anchor = anchor_of(ui);
    const Entry *current = entry_at(view, view->cursor);
    if (!current || !view->follows_selected || current->time != anchor) {
        view->cursor = 0;
        while (entry_at(view, view->cursor + 1) && entry_at(view, view->cursor)->time < anchor)
            view->cursor++;
        if (view->found)
            choose_match_among_ties(ui, view);
        view->top = view->cursor - view->page / 2;
    } else {
        view->top += view->cursor - previous_cursor;
    }
}

static void follow_cursor(Ui *ui, View *view, int wanted)
{
    const Entry *entry = entry_at(view, view->cursor);
    if (!entry)
        return;
    Range range = view->answer->range, covered = view->answer->excerpt->covered;
    bool more_before = covered.from > range.from, more_after = covered.to < range.to;
    if (ui->period.mode == PERIOD_PRESENT)
        period_fix(&ui->period, range);
    ui->period.cursor = entry->time;
    view->follows_selected = true;
    if (wanted == FIRST_ITEM && more_before)
        ui->period.cursor = range.from;
    else if (wanted == LAST_ITEM && more_after)
        ui->period.cursor = MIN(range.to, ui->state.read.to) - 1;

    bool near_edge = (more_before && view->cursor < MARGIN) ||
                     (more_after && view->cursor >= (int)view->items->len - MARGIN);
    bool waiting = ui->asked != ui->answered || !view->answer->excerpt->finished;
    ui->stale |= (near_edge && !waiting) || ui->period.cursor != entry->time ||
                 view->answer->question->period.mode != ui->period.mode;
}

static bool item_matches(const Item *item, const Match *match)
{
    return entry_matches(item->thing, match);
}

static Task entry_task(const Ui *ui, const View *view G_GNUC_UNUSED, const Item *item)
{
    return task_of_actor(ui, ((const Entry *)item->thing)->actor);
}

static int host_width(const View *view)
{
    const GArray *hosts = view->answer->hosts;
    int width = 0;
    for (unsigned i = 0; hosts->len > 1 && i < hosts->len; i++) {
        const char *name = g_array_index(hosts, HostNote, i).name;
        width = MAX(width, MAX(name ? (int)strlen(name) : 0, 4) + 1);
    }
    return MIN(width, 16);
}

static int id_width(const View *view)
{
    int32_t highest = 0;
    for (int i = view->top; i < view->top + view->page && entry_at(view, i); i++)
        highest = MAX(highest, entry_at(view, i)->actor.tid);
    return highest > 99999 ? 7 : 5;
}

static bool is_wide(const Ui *ui)
{
    return ui->area.width >= 120;
}

static int task_width(const Ui *ui)
{
    return is_wide(ui) ? 15 : 9;
}

/* On a narrow screen the fields follow the name at once. */
static int name_width(const Ui *ui)
{
    return is_wide(ui) ? NAME_WIDTH : 0;
}

/* A narrow screen leaves the hours and minutes to the header. */
static const char *time_shown(const Ui *ui, const TimeText *text)
{
    return text->text + (is_wide(ui) ? 0 : strlen("00:00:"));
}

static void draw_entry(Ui *ui, const View *view, const Item *item, Pen *pen)
{
    const Entry *entry = item->thing, *before = entry_at(view, item - view_item(view, 0) - 1);
    bool marked = ui_is_marked(ui, entry->actor.thread, entry->actor.process);
    bool at_marker = entry->time == ui->markers[0] || entry->time == ui->markers[1];
    TimeText time = time_of_day(entry->time, 9);
    pen_text(pen, STYLE_MARKED,
             at_marker ? entry->time == ui->markers[0] ? "[" : "]"
             : marked  ? "*"
                       : " ");
    pen_printf(pen, STYLE_DIM, "%s ", time_shown(ui, &time));
    if (is_wide(ui))
        pen_printf(pen, STYLE_DIM, "%8s ",
                   before ? units_duration(entry->time - before->time).text : "");
    g_autofree char *host = text_safe(entry->host ? entry->host : "-");
    pen_fitted(pen, STYLE_PLAIN, host, host_width(view), FIT_LEFT);
    pen_printf(pen, STYLE_PLAIN, "%3s ", units_count(entry->cpu < 0 ? UNKNOWN : entry->cpu).text);
    int32_t tid = ui->inner_ids ? entry->actor.vtid : entry->actor.tid;
    g_autofree char *task = text_safe(entry->actor.name ? entry->actor.name : "-");
    if (tid < 0)
        pen_printf(pen, STYLE_DIM, "%*s ", id_width(view), "-");
    else
        pen_printf(pen, STYLE_PLAIN, "%*d ", id_width(view), tid);
    pen_fitted(pen, marked ? STYLE_MARKED : STYLE_PLAIN, task, task_width(ui), FIT_LEFT);
    g_autofree char *name = text_safe(entry->name);
    pen_text(pen, STYLE_PLAIN, " ");
    pen_fitted(pen, STYLE_IO, name, MAX(name_width(ui), text_width(name)), FIT_LEFT);
    const char *fields = entry->fields;
    for (int skipped = 0; *fields && skipped < view->shift * SHIFT_COLUMNS; skipped++)
        fields = g_utf8_next_char(fields);
    pen_printf(pen, STYLE_PLAIN, " %s", fields);
}

static void draw_headings(const Ui *ui, const View *view, Pen pen)
{
    TimeText time = time_of_day(0, 9);
    pen_printf(&pen, STYLE_HEADING, " %-*s %s", (int)strlen(time_shown(ui, &time)),
               is_wide(ui) ? "TIME" : "SECOND", is_wide(ui) ? "   DELTA " : "");
    pen_fitted(&pen, STYLE_HEADING, "HOST", host_width(view), FIT_LEFT);
    pen_printf(&pen, STYLE_HEADING, "CPU %*s %-*s %-*s FIELDS", id_width(view),
               ui->inner_ids ? "VTID" : "TID", task_width(ui), "TASK", name_width(ui),
               is_wide(ui) ? "EVENT" : "EVENT AND");
    pen_fill(&pen, STYLE_HEADING);
}

/* The selected event whole. Its lines grow with it, to at most half the area. */
static void draw_selected(const Ui *ui, const Entry *entry, Area *area)
{
    g_autoptr(GPtrArray) lines = wrap_text(entry->fields, area->width - 2);
    int height = MIN(MAX((int)lines->len, 3), area->height / 2);
    area_write(area_take_bottom(area, height), STYLE_PLAIN, entry->fields);
    Pen rule = pen_on(area_take_bottom(area, 1), 0);
    g_autofree char *name = text_safe(entry->name);
    pen_text(&rule, STYLE_DIM, glyph("─", "-"));
    pen_printf(&rule, STYLE_ACCENT, " %s ", name);
    pen_printf(&rule, STYLE_PLAIN, " %s  %s ", ui_offset(ui, entry->time, 1).text,
               task_of_actor(ui, entry->actor).label);
    pen_repeat(&rule, STYLE_DIM, glyph("─", "-"), pen_room(&rule));
}

static void draw_events(Ui *ui, View *view, Area area)
{
    const Answer *answer = view->answer;
    draw_headings(ui, view, pen_on(area_take_top(&area, 1), 0));
    const Entry *entry = entry_at(view, view->cursor);
    if (entry)
        draw_selected(ui, entry, &area);
    if (answer->problem) {
        g_autofree char *problem = text_safe(answer->problem);
        area_take_top(&area, area_write(area, STYLE_WARNING, problem));
    } else if (!answer->excerpt->finished) {
        Pen pen = pen_on(area_take_bottom(&area, 1), 0);
        int64_t covered = range_length(answer->excerpt->covered);
        pen_printf(&pen, STYLE_RUNNABLE, " looking for more: %d%% of the range is done",
                   (int)(100.0 * (double)covered / (double)MAX(range_length(answer->range), 1)));
    } else if (!entry) {
        draw_emptiness(ui, view, area);
    }
    view_draw_items(ui, view, area, draw_entry);
}

static void show_on_timeline(Ui *ui, View *view, const Item *item)
{
    Time time = ((const Entry *)item->thing)->time;
    ui_open(ui, &timeline_view, NULL, "timeline", view_task(ui, view));
    ui_remember_period(ui);
    period_surround(&ui->period, (Range){time - MILLISECOND / 3, time + MILLISECOND / 3},
                    ui->state.browsable);
    ui->period.cursor = time;
}

static const Hint hints[] = {{"f", "Filter"}, {"/", "Search"}, {"g", "Go to"},
                             {"[", "Marker"}, {"w", "Why"},    {"Enter", "Timeline"},
                             {"}", "Scroll"}, {"x", "Export"}, {0}};

const ViewType events_view = {
    .topic = TOPIC_EVENTS,
    .hints = hints,
    .list = list_entries,
    .matches = item_matches,
    .draw = draw_events,
    .ask = ask_events,
    .screen_answer = screen_answer,
    .listed = place_cursor,
    .moved = follow_cursor,
    .search_further = search_further,
    .task = entry_task,
    .open = show_on_timeline,
};
