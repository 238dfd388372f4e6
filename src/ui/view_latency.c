/* The latencies behind a row: their histogram, and the worst cases. */
#include "ui/grid.h"
#include "ui/rows.h"
#include "ui/screen.h"

enum { SCALE_WIDTH = 10, MAX_BAR_WIDTH = 6, TICK_WIDTH = 7 };

/* The histogram's buckets, merged into as many bars as the screen takes. */
typedef struct {
    uint32_t first_bucket, buckets_each;
    int bars, bar_width;
} Plot;

static void list_worst(Ui *ui, View *view)
{
    rows_list(ui, view, view->answer->tables[0], "worst");
}

static void ask_latency(Ui *ui, View *view, Question *question)
{
    /* A row is found by the grouping that it had. */
    question->grouping = view->from_row ? view->origin.subject.kind : ui->grouping;
}

static Plot plan_plot(const Histogram *histogram, int width)
{
    uint32_t low = histogram->bars[0].bucket, high = histogram->bars[histogram->length - 1].bucket;
    Plot plot = {.first_bucket = low - low % HISTOGRAM_STEPS, .buckets_each = 1};
    uint32_t buckets = high - high % HISTOGRAM_STEPS + HISTOGRAM_STEPS - plot.first_bucket;
    while ((int)(buckets / plot.buckets_each) > MAX(width / 2, 1))
        plot.buckets_each *= 2;
    plot.bars = (int)((buckets + plot.buckets_each - 1) / plot.buckets_each);
    plot.bar_width = CLAMP(width / plot.bars, 1, MAX_BAR_WIDTH);
    return plot;
}

static int bar_of(const Plot *plot, uint32_t bucket)
{
    int bar = ((int)bucket - (int)plot->first_bucket) / (int)plot->buckets_each;
    return CLAMP(bar, 0, plot->bars - 1);
}

static int column_of(const Plot *plot, int64_t ns)
{
    int buckets = (int)histogram_bucket(ns) - (int)plot->first_bucket;
    return buckets < 0 ? -1 : buckets * plot->bar_width / (int)plot->buckets_each;
}

/* Labels the powers of ten, and 2 and 5 times them too where the scale is wide enough. */
static void draw_scale(const Plot *plot, Pen pen)
{
    int doubling = HISTOGRAM_STEPS * plot->bar_width / (int)plot->buckets_each;
    int origin = pen.x + SCALE_WIDTH;
    for (int64_t ns = 1;
         ns<TIME_MAX / 10; ns = doubling> TICK_WIDTH ? round_length(ns * 3) : ns * 10) {
        int column = column_of(plot, ns);
        g_autoptr(GString) label = g_string_new(units_duration(ns).text);
        g_string_replace(label, ".00 ", " ", 1);
        g_string_replace(label, ".0 ", " ", 1);
        if (column < 0 || column > plot->bars * plot->bar_width || origin + column < pen.x ||
            origin + column + (int)label->len >= pen.end)
            continue;
        pen.x = origin + column;
        pen_printf(&pen, STYLE_DIM, "%s%s ", glyph("╵", "|"), label->str);
    }
}

static void draw_histogram(const Histogram *histogram, Area area)
{
    Plot plot = plan_plot(histogram, area.width - SCALE_WIDTH - 1);
    g_autofree double *counts = g_new0(double, plot.bars);
    for (unsigned i = 0; i < histogram->length; i++)
        counts[bar_of(&plot, histogram->bars[i].bucket)] += (double)histogram->bars[i].count;
    double highest = greatest_of(counts, plot.bars);
    int median = bar_of(&plot, histogram_bucket(histogram_percentile(histogram, 50)));
    int tail = bar_of(&plot, histogram_bucket(histogram_percentile(histogram, 99)));

    draw_scale(&plot, pen_on(area_take_bottom(&area, 1), 0));
    for (int line = 0; line < area.height; line++) {
        Pen pen = pen_on(area, line);
        pen_fitted(&pen, STYLE_DIM, line ? "" : units_count((int64_t)highest).text, SCALE_WIDTH - 1,
                   FIT_RIGHT);
        pen_text(&pen, STYLE_DIM, glyph("│", "|"));
        for (int bar = 0; bar < plot.bars; bar++) {
            double level = counts[bar] / highest * area.height - (area.height - 1 - line);
            Style style = bar >= tail && bar > median ? STYLE_RUNNABLE
                          : bar == median             ? STYLE_RUNNING
                                                      : STYLE_BLOCKED;
            pen_repeat(&pen, style, glyph_of_level(level), plot.bar_width);
        }
    }
}

static void draw_percentiles(const Answer *answer, Pen pen)
{
    static const struct {
        const char *label;
        int percent;
        Style style;
    } percentiles[] = {{"median", 50, STYLE_RUNNING}, {"p99", 99, STYLE_RUNNABLE}};
    pen_printf(&pen, STYLE_BOLD, " %s", units_count(answer->histogram.total).text);
    pen_text(&pen, STYLE_DIM, " in all");
    for (size_t i = 0; i < G_N_ELEMENTS(percentiles); i++) {
        int64_t ns = histogram_percentile(&answer->histogram, percentiles[i].percent);
        pen_printf(&pen, percentiles[i].style, "   %s ", percentiles[i].label);
        pen_text(&pen, STYLE_BOLD,
                 units_duration(answer->max_ns == UNKNOWN ? ns : MIN(ns, answer->max_ns)).text);
    }
    pen_text(&pen, STYLE_DIM, glyph(" (±3.2%)", " (+-3.2%)"));
    pen_text(&pen, STYLE_DIM, "   max ");
    pen_text(&pen, STYLE_BOLD, units_duration(answer->max_ns).text);
}

static void draw_latency(Ui *ui, View *view, Area area)
{
    const Histogram *histogram = &view->answer->histogram;
    if (histogram->length) {
        draw_percentiles(view->answer, pen_on(area_take_top(&area, 1), 0));
        draw_histogram(histogram, area_take_top(&area, MIN(area.height * 2 / 5, 16)));
    }
    grid_draw(ui, view, &view->sections[0], area);
}

static void jump_to_case(Ui *ui, View *view, const Item *item)
{
    Range worst = ((const Row *)item->thing)->worst;
    bool switches = view->answer->features & HAS_SWITCHES;
    Task task = view_task(ui, view);
    ui_open(ui, switches ? &timeline_view : &events_view, NULL, switches ? "timeline" : "events",
            task);
    ui_remember_period(ui);
    period_surround(&ui->period, worst, ui->state.browsable);
}

static const Hint hints[] = {{"Enter", "Go to that moment"},
                             {"w", "Why"},
                             {"d", "Details"},
                             {"Right", "Time"},
                             {"x", "Export"},
                             {0}};

const ViewType latency_view = {
    .topic = TOPIC_LATENCY,
    .hints = hints,
    .list = list_worst,
    .matches = rows_match,
    .draw = draw_latency,
    .ask = ask_latency,
    .task = rows_task,
    .open = jump_to_case,
};
