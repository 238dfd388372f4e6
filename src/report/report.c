#include "report/report.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <signal.h>
#include <unistd.h>

enum { STEP_MS = 100, QUIET_STEPS = 5, MAX_INTERVALS = 1000 * 1000 };

typedef struct {
    const ReportOptions *options;
    FILE *out;
    Analysis *analysis, *baseline;
    GPtrArray *panels;
    unsigned pages;
} Report;

void report_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_safe(line);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), safe);
}

Status report_damage(const Catalog *catalog)
{
    for (guint i = 0; i < catalog->damage->len; i++)
        report_note("%s", catalog_text(catalog, g_array_index(catalog->damage, Name, i)));
    return catalog->damage->len ? STATUS_DAMAGED : STATUS_DONE;
}

static void show_progress(const Analysis *analysis, gint64 began)
{
    double done = analysis_progress(analysis), spent = (double)(g_get_monotonic_time() - began);
    fprintf(stderr, "\r%s: reading, %d%%", g_get_prgname(), (int)(100 * done));
    if (done > 0)
        fprintf(stderr, ", %d s left", (int)(spent * (1 - done) / done / G_USEC_PER_SEC) + 1);
    fputs("    ", stderr);
}

AnalysisStatus report_read(Analysis *analysis, ReportWatcher watcher, Time until, GError **error)
{
    bool live = analysis_is_live(analysis), shown = false;
    gint64 began = g_get_monotonic_time();
    AnalysisStatus status = ANALYSIS_MORE;
    for (int steps = 0; status == ANALYSIS_MORE && (!live || analysis_range(analysis).to <= until);
         steps++) {
        status = analysis_step(analysis, STEP_MS, error);
        if (status == ANALYSIS_MORE && watcher.poll &&
            !watcher.poll(watcher.data, analysis_is_attached(analysis), error))
            status = ANALYSIS_FAILED;
        if (status == ANALYSIS_MORE && interrupt_pending() && live) {
            analysis_stop(analysis); /* that is how a live report ends */
            status = ANALYSIS_DONE;
        } else if (status == ANALYSIS_MORE && interrupt_pending()) {
            g_set_error_literal(error, TOP_ERROR, STATUS_FAILED, "interrupted");
            status = ANALYSIS_FAILED;
        }
        if (status == ANALYSIS_MORE && !live && steps >= QUIET_STEPS &&
            (shown = isatty(STDERR_FILENO)))
            show_progress(analysis, began);
    }
    if (shown)
        fprintf(stderr, "\r%48s\r", "");
    return status;
}

bool report_range(const ReportOptions *options, Range trace, bool live, Range *range,
                  GError **error)
{
    Time from = options->from.kind ? moment_resolve(options->from, trace) : TIME_MIN;
    Time to = options->to.kind ? moment_resolve(options->to, trace) : TIME_MAX;
    *range = (Range){MAX(from, trace.from), live ? to : MIN(to, trace.to)};
    if (from >= to && options->from.kind)
        return fail_usage(error, "--from must come before --to");
    if (range->from >= range->to && trace.from < trace.to)
        return fail_usage(error, "that range is outside the trace, which runs from %s for %s",
                          time_with_date(trace.from, 9).text,
                          units_duration(trace.to - 1 - trace.from).text);
    return true;
}

static bool is_part_of_all(const Report *report, const Panel *panel)
{
    return !(panel->flags & PANEL_ON_DEMAND) &&
           (!(panel->flags & PANEL_OPTIONAL) ||
            panel_is_fed(panel, analysis_catalog(report->analysis))) &&
           (!(panel->flags & PANEL_NEEDS_TASKS) || filter_chooses_threads(report->options->filter));
}

static void choose_panels(Report *report)
{
    for (char **name = report->options->panels; *name; name++) {
        for (const Panel *const *panel = panels; *panel; panel++) {
            bool wanted = g_ascii_strcasecmp(*name, "all") == 0 ? is_part_of_all(report, *panel)
                                                                : *panel == panel_named(*name);
            if (wanted && !g_ptr_array_find(report->panels, *panel, NULL))
                g_ptr_array_add(report->panels, (gpointer)*panel);
        }
    }
}

/* A column that only some of the panels have sorts those. */
static bool sort_tables(GPtrArray *tables, const char *sort, GError **error)
{
    const char *name = sort + (*sort == '+' || *sort == '-');
    g_autoptr(GString) known = g_string_new(NULL);
    bool sorted = false, fed = false;
    for (guint i = 0; i < tables->len; i++) {
        Table *table = tables->pdata[i];
        int column = table_find_column(table, name);
        if (column >= 0)
            table_sort(table, column,
                       name == sort ? column_is_figure(table_column(table, column)) : *sort == '-');
        sorted |= column >= 0;
        fed |= !table->missing;
        for (guint c = 0; i == 0 && c < table->columns->len; c++)
            g_string_append_printf(known, "%s%s", c ? ", " : "", table_column(table, c)->key);
    }
    return sorted || !fed ||
           fail_usage(error, "no column '%s' to sort by; %s has %s", name,
                      ((Table *)tables->pdata[0])->panel->name, known->str);
}

static Table *fill(const Report *report, const Panel *panel, Query query)
{
    if (!report->baseline)
        return panel_fill(panel, report->analysis, &query);
    if (!query.grouping && panel->flags & PANEL_PER_TASK)
        query.grouping = GROUP_NAME; /* ids mean nothing in another trace */
    Table *table = panel_fill(panel, report->analysis, &query);
    query.range = analysis_range(report->baseline);
    g_autoptr(Table) before = panel_fill(panel, report->baseline, &query);
    table_compare(table, before, true);
    return table;
}

static bool write_page(Report *report, Range range, GError **error)
{
    const ReportOptions *options = report->options;
    Query query = {.range = range, .grouping = options->grouping, .filter = options->filter};
    if (options->format == FORMAT_TRACE_EVENT) {
        export_trace_events(report->out, report->analysis, &query);
        return true;
    }
    g_autoptr(Summary) summary = summary_new(report->analysis, &query);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    if (!report->pages)
        choose_panels(report);
    for (guint i = 0; i < report->panels->len; i++)
        g_ptr_array_add(tables, fill(report, report->panels->pdata[i], query));
    if (options->sort && !sort_tables(tables, options->sort, error))
        return false;

    for (guint i = 0; i < tables->len && !report->pages && options->format != FORMAT_TEXT; i++) {
        const Table *table = tables->pdata[i];
        g_auto(GStrv) commands = g_strsplit(table->missing ? table->missing : "", "\n", -1);
        g_autofree char *line = g_strjoinv("; ", commands);
        if (table->missing && !g_strv_contains((const char *const *)options->panels, "all"))
            report_note("the trace lacks the events for %s; to record them: %s", table->panel->name,
                        line);
    }
    export_page(report->out, options->format,
                &(Page){summary, analysis_catalog(report->analysis), (Table **)tables->pdata,
                        tables->len, options->limit, options->interval > 0, report->pages++ > 0,
                        options->inner_ids});
    if (analysis_is_live(report->analysis))
        fflush(report->out);
    return true;
}

static bool write_pages(Report *report, Range *whole, GError **error)
{
    const ReportOptions *options = report->options;
    Analysis *analysis = report->analysis;
    bool live = analysis_is_live(analysis);
    if (report_read(analysis, options->watcher, TIME_MIN, error) == ANALYSIS_FAILED ||
        !report_range(options, analysis_range(analysis), live, whole, error))
        return false;
    int64_t step = options->interval ? options->interval : TIME_MAX;
    if (!live && (whole->to - whole->from) / step >= MAX_INTERVALS)
        return fail_usage(error, "--interval %s makes more than %s reports; narrow --from and --to",
                          units_duration(step).text, units_count(MAX_INTERVALS).text);

    for (Range range = {0, whole->from}; !ferror(report->out) && (live || !interrupt_pending());) {
        range = (Range){range.to, MIN(range.to + step, whole->to)};
        AnalysisStatus status = report_read(analysis, options->watcher, range.to + 1, error);
        if (status == ANALYSIS_FAILED)
            return false;
        /* The last event has no interval to itself. */
        Time end = analysis_range(analysis).to;
        if (status == ANALYSIS_DONE && range.to >= end - 1)
            range.to = whole->to = MIN(whole->to, end);
        if (!write_page(report, range, error))
            return false;
        if (range.to >= whole->to)
            break;
    }
    return true;
}

static bool open_baseline(Report *report, GError **error)
{
    if (!report->options->baseline)
        return true;
    report->baseline = analysis_open(report->options->baseline, error);
    return report->baseline &&
           report_read(report->baseline, (ReportWatcher){0}, TIME_MAX, error) != ANALYSIS_FAILED;
}

Status report_run(const ReportOptions *options, FILE *out, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    Report report = {.options = options, .out = out, .panels = chosen};
    Status status = STATUS_FAILED;
    Range whole;
    if (open_baseline(&report, error) &&
        (report.analysis = analysis_open(options->analysis, error)) &&
        write_pages(&report, &whole, error)) {
        fflush(out);
        g_autoptr(Summary) summary =
            summary_new(report.analysis, &(Query){.range = whole, .filter = options->filter});
        if (summary->lost_events || summary->lost_packets)
            report_note("warning: %s; the figures are lower bounds", summary_loss(summary).text);
        status = report_damage(analysis_catalog(report.analysis));
        if (report.baseline && report_damage(analysis_catalog(report.baseline)))
            status = STATUS_DAMAGED;
        if (analysis_is_live(report.analysis) && interrupt_pending() == SIGINT)
            interrupt_clear();
    }
    g_clear_pointer(&report.analysis, analysis_close);
    g_clear_pointer(&report.baseline, analysis_close);
    return status;
}
