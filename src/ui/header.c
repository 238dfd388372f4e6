#include "ui/header.h"

#include "ui/screen.h"

enum { LABEL_WIDTH = 5, FIGURES_WIDTH = 32, MIN_METER_WIDTH = 12, MAX_METER_WIDTH = 40 };

int header_strip_width(int screen_width)
{
    return MAX((screen_width - LABEL_WIDTH - FIGURES_WIDTH) * 3 / 5, 8);
}

static const char *mode_word(const Ui *ui)
{
    if (ui->play_due)
        return "playing";
    if (ui->period.mode == PERIOD_PRESENT)
        return "live";
    if (ui->state.live && ui->state.phase != ENGINE_READING)
        return "ended";
    return ui->period.mode == PERIOD_WHOLE ? "whole" : "paused";
}

/* Writes a raw text after a gap, if all of it fits. */
static void write_if_room(Pen *pen, Style style, const char *text)
{
    g_autofree char *safe = text_safe(text ? text : "");
    if (*safe && text_width(safe) + 3 <= pen_room(pen))
        pen_printf(pen, style, "  %s", safe);
}

static void draw_machine(const Answer *answer, Pen *pen)
{
    g_autoptr(GString) hosts = g_string_new(NULL);
    for (unsigned i = 0; i < answer->hosts->len; i++) {
        const char *name = g_array_index(answer->hosts, HostNote, i).name;
        g_string_append_printf(hosts, "%s%s", i ? ", " : "", name ? name : "-");
    }
    if (answer->hosts->len > 1 && (int)hosts->len + 3 > pen_room(pen))
        g_string_printf(hosts, "%u hosts", answer->hosts->len);
    write_if_room(pen, STYLE_BOLD, hosts->str);
    if (answer->hosts->len == 1)
        write_if_room(pen, STYLE_DIM, g_array_index(answer->hosts, HostNote, 0).kernel);
    unsigned cpus = answer->summary->cpus->len;
    g_autofree char *count = g_strdup_printf("%u CPU%s", cpus, cpus == 1 ? "" : "s");
    write_if_room(pen, STYLE_DIM, cpus ? count : NULL);
}

static void draw_title(const Ui *ui, Pen pen)
{
    pen_text(&pen, STYLE_ACCENT, " lttngtop");
    Range trace = ui->state.browsable, range = ui_range(ui);
    if (ui->latest && ui->period.mode != PERIOD_FIXED && ui->answered == ui->asked)
        range = ui->latest->range;
    range.to = MIN(range.to, MAX(trace.to, range.from));
    if (range_length(trace)) {
        g_autofree char *mode = g_strdup_printf("  %s ", mode_word(ui));
        bool moving = ui->play_due || ui->period.mode == PERIOD_PRESENT;
        pen_right(&pen, moving ? STYLE_RUNNING : STYLE_DIM, mode);
        g_autofree char *whole =
            g_strdup_printf(" of %s", units_duration(range_length(trace)).text);
        if (ui->period.mode != PERIOD_WHOLE || ui->state.phase == ENGINE_READING)
            pen_right(&pen, STYLE_DIM, whole);
        pen_right(&pen, STYLE_BOLD, units_duration(range_length(range)).text);
        int decimals = decimals_for(range_length(range) / 10);
        g_autofree char *times =
            g_strdup_printf(" %s - %s  ", time_of_day(range.from, decimals).text,
                            time_of_day(range.to, decimals).text);
        pen_right(&pen, STYLE_PLAIN, times);
    }
    if (ui->latest)
        draw_machine(ui->latest, &pen);
}

static void draw_strip(Ui *ui, Pen *pen, const char *label, Style style, const double *values,
                       double full)
{
    const Overview *overview = ui->latest->overview;
    int bins = (int)overview->bins;
    pen_printf(pen, STYLE_DIM, " %-*s", LABEL_WIDTH - 1, label);
    ui_add_spot(ui, *pen, bins,
                (Spot){.kind = SPOT_TIME, .range = overview->range, .is_overview = true});
    for (int bin = 0; bin < bins; bin++)
        pen_sparkline(pen, overview->lost[bin] > 0 ? STYLE_WARNING : style, &values[bin], 1, full);
    pen->x += 2;
}

static void draw_ruler(Ui *ui, Pen *pen)
{
    const Overview *overview = ui->latest->overview;
    Range whole = overview->range, range = ui_range(ui);
    unsigned bins = overview->bins;
    int first = bin_of_time(whole, bins, range.from), last = bin_of_time(whole, bins, range.to - 1);
    pen->x += LABEL_WIDTH;
    ui_add_spot(ui, *pen, (int)bins,
                (Spot){.kind = SPOT_TIME, .range = whole, .is_overview = true});
    for (int bin = 0; bin < (int)bins; bin++) {
        bool inside = bin >= first && bin <= last;
        Style style = inside ? STYLE_ACCENT : STYLE_DIM;
        const char *mark = inside ? glyph("━", "=") : glyph("─", "-");
        if (bin_start(whole, bins, bin) >= ui->state.read.to)
            mark = glyph("·", ".");
        if (overview->lost[bin] > 0) {
            mark = inside ? "X" : "x";
            style = inside ? STYLE_WARNING : STYLE_DIM;
        }
        for (int marker = 0; marker < 2; marker++) {
            if (bin_of_time(whole, bins, MIN(ui->markers[marker], whole.to - 1)) == bin) {
                mark = marker ? "]" : "[";
                style = STYLE_MARKED;
            }
        }
        pen_repeat(pen, style, mark, 1);
    }
    pen->x += 2;
}

/* Negative when the trace does not tell. */
static double busy_share(const CpuSummary *cpu)
{
    if (cpu->busy_ns == UNKNOWN || cpu->idle_ns == UNKNOWN || cpu->busy_ns + cpu->idle_ns <= 0)
        return -1;
    return (double)cpu->busy_ns / (double)(cpu->busy_ns + cpu->idle_ns + MAX(cpu->unknown_ns, 0));
}

static void draw_meter(Pen *pen, const CpuSummary *cpu, int width, int digits)
{
    double share = busy_share(cpu);
    int bar = width - digits - (int)strlen("[100%] ");
    pen_printf(pen, STYLE_DIM, "%*d[", digits, cpu->number);
    int filled = share > 0 ? MAX((int)(share * bar + 0.5), 1) : 0;
    int64_t all = cpu->busy_ns + cpu->idle_ns + cpu->unknown_ns;
    int unknown =
        share >= 0 && cpu->unknown_ns > 0 ? (int)((double)cpu->unknown_ns / all * bar) : 0;
    unknown = MIN(unknown, bar - filled);
    pen_repeat(pen, share > 0.9 ? STYLE_RUNNABLE : STYLE_RUNNING, "|", filled);
    pen_repeat(pen, STYLE_DIM, "?", unknown);
    pen_repeat(pen, STYLE_PLAIN, " ", bar - filled - unknown);
    if (share < 0)
        pen_text(pen, STYLE_DIM, "   -");
    else
        pen_printf(pen, STYLE_PLAIN, "%3.0f%%", share * 100);
    pen_text(pen, STYLE_DIM, "] ");
}

/* With too many CPUs for meters, each gets a column; with more still, the busiest of a few does. */
static void draw_levels(Pen *pen, const GArray *cpus, unsigned first, unsigned end)
{
    pen_printf(pen, STYLE_DIM, "%3d ", g_array_index(cpus, CpuSummary, first).number);
    unsigned room = MAX(pen_room(pen) - 1, 1), each = (end - first + room - 1) / room;
    for (unsigned at = first; at < end; at += each) {
        double share = -1;
        for (unsigned i = at; i < MIN(at + each, end); i++)
            share = MAX(share, busy_share(&g_array_index(cpus, CpuSummary, i)));
        pen_repeat(pen, share > 0.9 ? STYLE_RUNNABLE : STYLE_RUNNING,
                   share < 0 ? "-" : glyph_of_share(MAX(share, 0.01)), 1);
    }
}

static void draw_meters(const GArray *cpus, Pen pens[2])
{
    unsigned across = (cpus->len + 1) / 2;
    int digits = cpus->len > 100 ? 3 : cpus->len > 10 ? 2 : 1;
    int width = across ? MIN(pen_room(&pens[0]) / (int)across, MAX_METER_WIDTH) : 0;
    for (unsigned line = 0; line < 2 && line * across < cpus->len; line++) {
        unsigned first = line * across, end = MIN(first + across, cpus->len);
        if (width < MIN_METER_WIDTH)
            draw_levels(&pens[line], cpus, first, end);
        for (unsigned i = first; width >= MIN_METER_WIDTH && i < end; i++)
            draw_meter(&pens[line], &g_array_index(cpus, CpuSummary, i), width, digits);
    }
}

static void draw_figure(Pen *pen, const char *label, ColumnType type, int64_t value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cell_append(text, &(Column){.type = type}, (Cell){.number = value});
    if (pen_room(pen) < (int)(strlen(label) + text->len))
        return;
    pen_text(pen, STYLE_DIM, label);
    pen_text(pen, STYLE_PLAIN, text->str);
}

static int64_t per_second(int64_t amount, int64_t ns)
{
    if (amount == UNKNOWN || ns <= 0)
        return UNKNOWN;
    return (int64_t)MIN((double)amount * SECOND / (double)ns, (double)TIME_MAX);
}

static void draw_figures(const Summary *summary, Pen pens[2])
{
    draw_figure(&pens[0], "threads ", COLUMN_COUNT, summary->threads);
    if (summary->born != UNKNOWN && summary->died != UNKNOWN && (summary->born || summary->died))
        pen_printf(&pens[0], STYLE_DIM, " +%s -%s", units_count(summary->born).text,
                   units_count(summary->died).text);
    draw_figure(&pens[0], "  fds ", COLUMN_COUNT, summary->descriptors);
    draw_figure(&pens[1], "rd ", COLUMN_BYTE_RATE,
                per_second(summary->read_bytes, summary->duration_ns));
    draw_figure(&pens[1], "  wr ", COLUMN_BYTE_RATE,
                per_second(summary->write_bytes, summary->duration_ns));
}

static void draw_alarm(Pen *pen, const char *text)
{
    pen_printf(pen, STYLE_ALARM, " %s ", text);
    pen->x++;
}

static void draw_progress(const Ui *ui, Pen *pen)
{
    const EngineState *state = &ui->state;
    if (state->phase == ENGINE_OPENING) {
        pen_text(pen, STYLE_ACCENT, "opening  ");
    } else if (state->phase == ENGINE_READING && state->live && !range_length(state->read)) {
        pen_text(pen, STYLE_ACCENT, "waiting for the first event  ");
    } else if (state->phase == ENGINE_READING && !state->live) {
        pen_printf(pen, STYLE_ACCENT, "reading %d%%", (int)(state->progress * 100));
        if (state->left_ns != UNKNOWN)
            pen_printf(pen, STYLE_ACCENT, ", %d s left", (int)(state->left_ns / SECOND) + 1);
        pen->x += 2;
    }
}

static void draw_notices(const Ui *ui, Pen *pen)
{
    draw_progress(ui, pen);
    if (ui->tracing_paused)
        draw_alarm(pen, "tracing paused");
    if (ui->state.phase == ENGINE_FAILED)
        draw_alarm(pen, "reading failed");
    if (ui->period.mode == PERIOD_FIXED &&
        ui->state.browsable.from > MAX(ui->period.range.from, ui->state.read.from))
        draw_alarm(pen, "older than the history");
    if (!ui->latest)
        return;
    const Summary *summary = ui->latest->summary;
    if (ui->latest->damage->len)
        draw_alarm(pen, "damaged: see i");
    if (summary->incomplete)
        draw_alarm(pen, summary_loss(summary).text);
    draw_figure(pen, "events ", COLUMN_COUNT, summary->events);
    Range range = ui_range(ui);
    g_autofree char *start =
        g_strdup_printf("from %s", ui_offset(ui, range.from, range_length(range) / 10).text);
    if (ui->period.mode == PERIOD_FIXED)
        write_if_room(pen, STYLE_DIM, start);
}

static void draw_overview(Ui *ui, Area area)
{
    Pen pens[] = {pen_on(area, 0), pen_on(area, 1), pen_on(area, 2)};
    if (!ui->latest) {
        pens[2].x++;
        draw_notices(ui, &pens[2]);
        return;
    }
    const Overview *overview = ui->latest->overview;
    int bins = (int)overview->bins;
    Features features = ui->latest->features;
    double most_events = greatest_of(overview->events, bins);
    if (features & HAS_SWITCHES)
        draw_strip(ui, &pens[0], "CPU", STYLE_RUNNING, overview->cpu, 1);
    else
        draw_strip(ui, &pens[0], "Evt", STYLE_BLOCKED, overview->events, most_events);
    if (!(features & HAS_TRANSFERS) && features & HAS_SWITCHES)
        draw_strip(ui, &pens[1], "Evt", STYLE_BLOCKED, overview->events, most_events);
    else
        draw_strip(ui, &pens[1], features & HAS_TRANSFERS ? "I/O" : "", STYLE_IO, overview->io,
                   greatest_of(overview->io, bins));
    draw_ruler(ui, &pens[2]);
    draw_notices(ui, &pens[2]);

    Pen figures[] = {pens[0], pens[1]};
    for (int line = 0; line < 2; line++)
        figures[line].x = pens[line].end = MAX(pens[line].end - FIGURES_WIDTH + 1, pens[line].x);
    figures[0].x++;
    figures[1].x++;
    if (features & HAS_SWITCHES)
        draw_meters(ui->latest->summary->cpus, pens);
    draw_figures(ui->latest->summary, figures);
}

/* Titles in a row, of which the one at `current` must show: those before it give way. */
static unsigned first_that_fits(View *const *views, unsigned current, int gap, int room)
{
    unsigned first = current;
    room -= text_width(views[current]->title) + gap;
    while (first && (room -= text_width(views[first - 1]->title) + gap) >= 0)
        first--;
    return first;
}

static bool is_unfed(const Ui *ui, const View *tab)
{
    return tab->panel && !ui_panel_is_fed(ui, tab->panel);
}

/* Gives the width that they would like. */
static int collect_tabs(const Ui *ui, bool unfed_too, GPtrArray *tabs)
{
    int width = 0;
    g_ptr_array_set_size(tabs, 0);
    for (unsigned i = 0; i < ui->tabs->len; i++) {
        View *tab = ui->tabs->pdata[i];
        if (tab != ui_view(ui) &&
            (!ui_tab_is_offered(ui, tab) || (!unfed_too && is_unfed(ui, tab))))
            continue;
        width += text_width(tab->title) + 2;
        g_ptr_array_add(tabs, tab);
    }
    return width;
}

static void draw_tabs(Ui *ui, Pen pen)
{
    g_autoptr(GPtrArray) tabs = g_ptr_array_new();
    int width = collect_tabs(ui, true, tabs);
    if (width > pen_room(&pen))
        width = collect_tabs(ui, false, tabs);
    unsigned current = 0;
    g_ptr_array_find(tabs, ui_view(ui), &current);
    /* Tabs that are short of room share the spaces between them. */
    int gap = width > pen_room(&pen) ? 1 : 2;
    unsigned first =
        first_that_fits((View **)tabs->pdata, current, gap, pen_room(&pen) - (gap == 1 ? 4 : 0));
    if (first)
        pen_text(&pen, STYLE_DIM, glyph("‹", "<"));
    for (unsigned i = first; i < tabs->len; i++) {
        View *tab = tabs->pdata[i];
        unsigned index = 0;
        g_ptr_array_find(ui->tabs, tab, &index);
        bool is_current = i == current, unfed = is_unfed(ui, tab);
        const char *before = gap == 2 || i != current + 1 ? " " : "";
        const char *after = gap == 2 || is_current ? " " : "";
        if (text_width(tab->title) + gap + (i + 1 < tabs->len) > pen_room(&pen) && !is_current) {
            pen_right(&pen, STYLE_DIM, glyph("›", ">"));
            break;
        }
        ui_add_spot(ui, pen, text_width(tab->title) + 2, (Spot){.kind = SPOT_TAB, .index = index});
        pen_printf(&pen,
                   is_current ? STYLE_TAB
                   : unfed    ? STYLE_DIM
                              : STYLE_PLAIN,
                   "%s%s%s", is_current ? "[" : before, tab->title, is_current ? "]" : after);
    }
}

static void draw_crumbs(Ui *ui, Pen pen)
{
    View *const *views = (View **)ui->stack->pdata;
    unsigned last = ui->stack->len - 1;
    unsigned first = first_that_fits(views, last, 3, pen_room(&pen) - 3);
    if (first)
        pen_text(&pen, STYLE_DIM, glyph(" … ›", " < >"));
    for (unsigned i = first; i < last; i++) {
        ui_add_spot(ui, pen, text_width(views[i]->title) + 2,
                    (Spot){.kind = SPOT_CRUMB, .index = i});
        pen_printf(&pen, STYLE_PLAIN, " %s ", views[i]->title);
        pen_text(&pen, STYLE_DIM, glyph("›", ">"));
    }
    pen_printf(&pen, STYLE_TAB, "[%s]", views[last]->title);
}

void header_draw(Ui *ui, Area *area)
{
    draw_title(ui, pen_on(area_take_top(area, 1), 0));
    if (area->height >= 12)
        draw_overview(ui, area_take_top(area, 3));
    Pen pen = pen_on(area_take_top(area, 1), 0);
    if (ui->stack->len > 1)
        draw_crumbs(ui, pen);
    else
        draw_tabs(ui, pen);
}
