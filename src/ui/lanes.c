#include "ui/lanes.h"

#include "ui/screen.h"

int lanes_label_width(int screen_width)
{
    return screen_width >= 120 ? 26 : 19;
}

int lanes_width(int screen_width)
{
    return MAX(screen_width - lanes_label_width(screen_width) - 1, 1);
}

const char *state_glyph(LaneState state)
{
    const char *glyphs[] = {[LANE_RUNNING] = glyph("▇", "#"),
                            [LANE_RUNNABLE] = glyph("▒", "w"),
                            [LANE_BLOCKED] = glyph("─", "-"),
                            [LANE_LOST] = "?",
                            [LANE_STATES] = " "};
    return glyphs[state];
}

Style state_style(LaneState state)
{
    static const Style styles[] = {STYLE_RUNNING, STYLE_RUNNABLE, STYLE_BLOCKED, STYLE_WARNING,
                                   STYLE_PLAIN};
    return styles[state];
}

static void add_time_spot(Ui *ui, const Timeline *timeline, Pen pen)
{
    ui_add_spot(ui, pen, (int)timeline->bins, (Spot){.kind = SPOT_TIME, .range = timeline->range});
}

/* An offset with no more decimals than the ticks need: "1.25s". */
static char *tick_label(const Ui *ui, Time time, int64_t step)
{
    char *label = g_strdup(ui_offset(ui, time, 1).text + 1);
    char *end = strchr(label, '.');
    for (int64_t unit = SECOND; end && step % unit; unit /= 10)
        end += unit == SECOND ? 2 : 1;
    if (end)
        g_strlcpy(end, "s", 2);
    return label;
}

static void draw_mark(const Timeline *timeline, Pen pen, Time time, Style style, const char *mark)
{
    if (time < timeline->range.from || time > timeline->range.to)
        return;
    pen.x += bin_of_time(timeline->range, timeline->bins, MIN(time, timeline->range.to - 1));
    pen_text(&pen, style, mark);
}

void axis_draw(Ui *ui, const Timeline *timeline, Pen pen)
{
    Range range = timeline->range;
    if (!range_length(range))
        return;
    int64_t column_ns = MAX(range_length(range) / timeline->bins, 1);
    g_autofree char *scale = g_strdup_printf(" %s/column", units_duration(column_ns).text);
    pen_fitted(&pen, STYLE_DIM, scale, lanes_label_width(ui->area.width), FIT_LEFT);
    add_time_spot(ui, timeline, pen);

    /* A round step is at least 2/5 of what is asked for, and must leave room for a label. */
    int64_t widest = (int64_t)strlen(ui_offset(ui, range.to, column_ns * 10).text);
    int64_t step = round_length(MIN(column_ns, TIME_MAX / 128) * widest * 5 / 2);
    Time origin = ui->state.read.from;
    for (Time tick = origin + (MAX(range.from - origin, 0) + step - 1) / step * step;
         tick < range.to; tick += step) {
        Pen at = pen;
        at.x += bin_of_time(range, timeline->bins, tick);
        g_autofree char *label = tick_label(ui, tick, step);
        if ((int)strlen(label) < pen_room(&at))
            pen_printf(&at, STYLE_DIM, "%s%s", glyph("╷", "|"), label);
    }
    draw_mark(timeline, pen, ui->markers[0], STYLE_MARKED, "[");
    draw_mark(timeline, pen, ui->markers[1], STYLE_MARKED, "]");
    if (range_holds(range, ui->period.cursor))
        draw_mark(timeline, pen, ui->period.cursor, STYLE_ACCENT, glyph("▼", "v"));
}

static LaneState main_state(const Lane *lane, int bin)
{
    LaneState main = LANE_STATES;
    double most = 0;
    for (int state = 0; state < LANE_STATES; state++) {
        if (lane->share[state][bin] > most) {
            most = lane->share[state][bin];
            main = state;
        }
    }
    return main;
}

/* A column shows its main state, except that running shows however short it was. */
static void draw_state(const Lane *lane, int bin, Pen *pen)
{
    LaneState state = main_state(lane, bin);
    double running = lane->share[LANE_RUNNING][bin];
    if (running > 0 && (state == LANE_RUNNING || state == LANE_BLOCKED))
        pen_repeat(pen, STYLE_RUNNING,
                   glyph(glyph_of_share(running), state == LANE_RUNNING ? "#" : "+"), 1);
    else if (lane->cpu && state == LANE_BLOCKED)
        pen_repeat(pen, STYLE_DIM, glyph("·", "."), 1);
    else
        pen_repeat(pen, state_style(state), state_glyph(state), 1);
}

/* A name that is cut keeps its last character, which often is all that tells threads apart. */
static void draw_short_name(const char *name, Style style, Pen *pen)
{
    const char *last = g_utf8_find_prev_char(name, name + strlen(name));
    if (text_width(name) <= pen_room(pen)) {
        pen_text(pen, style, name);
    } else if (last && pen_room(pen) >= text_width(last) + 2) {
        pen_fitted(pen, style, name, pen_room(pen) - text_width(last), FIT_LEFT);
        pen_text(pen, style, last);
    } else if (g_ascii_isgraph(*name)) {
        pen_printf(pen, style, "%c", *name);
        if (last && text_width(last) <= pen_room(pen))
            pen_text(pen, style, last);
    }
}

/* Gives the columns drawn: those from `bin` on that one thread mostly has. */
static int draw_occupant(const Timeline *timeline, const Lane *lane, int bin, Pen *pen)
{
    const Actor *actor = &lane->occupants[bin];
    int end = bin;
    while (end < (int)timeline->bins && main_state(lane, end) == LANE_RUNNING &&
           subject_equal(lane->occupants[end].thread, actor->thread))
        end++;
    if (end == bin || actor->thread.kind == GROUP_DEFAULT)
        return 0;
    g_autofree char *name = text_safe(actor->name ? actor->name : "-");
    Style style = style_of_task(actor->thread.id);
    Pen run = *pen;
    run.end = MIN(run.end, run.x + end - bin);
    if (end - bin > 1)
        pen_text(&run, style, glyph("▏", "|"));
    draw_short_name(name, style, &run);
    pen_fill(&run, style);
    pen->x = run.x;
    return end - bin;
}

/* The name gives way to the id. */
static void append_task(GString *out, const char *label, int room)
{
    const char *id = strrchr(label, ' ');
    if (!id || text_width(label) <= room || text_width(id) >= room) {
        g_string_append(out, label);
        return;
    }
    text_append_fitted(out, label, room - text_width(id), FIT_LEFT);
    g_string_append(out, id);
}

static void draw_label(const Ui *ui, const Lane *lane, Pen *pen)
{
    bool marked = ui_is_marked(ui, lane->actor.thread, lane->actor.process);
    bool hosts = ui->latest && ui->latest->hosts->len > 1;
    g_autoptr(GString) label = g_string_new(marked ? "*" : " ");
    if (hosts && lane->host) {
        text_append_safe(label, lane->host);
        g_string_append_c(label, ' ');
    }
    int width = lanes_label_width(ui->area.width) - 1;
    if (lane->cpu)
        g_string_append_printf(label, "CPU %d", lane->cpu_number);
    else
        append_task(label, task_of_actor(ui, lane->actor).label, width - text_width(label->str));
    Style style = marked ? STYLE_MARKED : lane->cpu ? STYLE_BOLD : STYLE_PLAIN;
    pen_fitted(pen, style, label->str, width, FIT_LEFT);
    pen->selected = false;
    pen_text(pen, STYLE_PLAIN, " ");
}

void lane_draw(Ui *ui, const Timeline *timeline, const Lane *lane, Pen *pen)
{
    bool selected = pen->selected;
    draw_label(ui, lane, pen);
    add_time_spot(ui, timeline, *pen);
    Pen cursor = *pen;
    for (int bin = 0; bin < (int)timeline->bins;) {
        int drawn = lane->cpu ? draw_occupant(timeline, lane, bin, pen) : 0;
        if (!drawn)
            draw_state(lane, bin, pen);
        bin += MAX(drawn, 1);
    }
    if (selected && range_holds(timeline->range, ui->period.cursor))
        draw_mark(timeline, cursor, ui->period.cursor, STYLE_TAB, glyph("┃", "I"));
}
