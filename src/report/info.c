/* --info: what a trace holds, and how far it can be trusted. */
#include "base/text.h"
#include "report/report.h"

G_GNUC_PRINTF(3, 4) static void say(FILE *out, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_safe(line);
    fprintf(out, "%-12s%s\n", label, safe);
}

static const char *text_or(const Catalog *catalog, Name name, const char *otherwise)
{
    return name ? catalog_text(catalog, name) : otherwise;
}

static void describe_host(FILE *out, Analysis *analysis, const Host *host)
{
    const Catalog *catalog = analysis_catalog(analysis);
    char *name[] = {(char *)catalog_text(catalog, host->name), NULL};
    Query query = {.range = analysis_range(analysis), .filter = &(Filter){.hosts = name}};
    g_autoptr(Summary) summary = summary_new(analysis, &query);
    say(out, "Host", "%s", name[0]);
    say(out, "Kernel", "%s", text_or(catalog, host->kernel, "-"));
    say(out, "Tracer", "%s", text_or(catalog, host->tracers, "-"));
    if (host->end >= host->begin)
        say(out, "Span", "%s to %s, %s", time_with_date(host->begin, 9).text,
            time_with_date(host->end, 9).text, units_duration(host->end - host->begin).text);
    say(out, "CPUs", "%s", summary->cpus->len ? units_count(summary->cpus->len).text : "-");
    say(out, "Events", "%s", units_count(summary->events).text);
    say(out, "Contexts", "%s", text_or(catalog, host->contexts, "none"));
    say(out, "Losses", "%s", summary->incomplete ? summary_loss(summary).text : "none");

    g_autoptr(GString) oddities = g_string_new(NULL);
    for (int i = 0; i < ODDITIES; i++) {
        if (summary->oddities[i])
            g_string_append_printf(oddities, "%s%s %s", oddities->len ? "; " : "", oddity_keys[i],
                                   units_count(summary->oddities[i]).text);
    }
    say(out, "Oddities", "%s", oddities->len ? oddities->str : "none");
    fputc('\n', out);
}

static void describe_panels(FILE *out, const Catalog *catalog)
{
    g_autoptr(GString) fed = g_string_new(NULL);
    for (const Panel *const *panel = panels; *panel; panel++) {
        if (!((*panel)->flags & PANEL_ON_DEMAND) && panel_is_fed(*panel, catalog))
            g_string_append_printf(fed, "%s%s", fed->len ? " " : "", (*panel)->name);
    }
    say(out, "Panels", "%s", fed->str);
    for (const Panel *const *panel = panels; *panel; panel++) {
        if ((*panel)->flags & (PANEL_ON_DEMAND | PANEL_OPTIONAL) || panel_is_fed(*panel, catalog))
            continue;
        g_autoptr(GString) commands = g_string_new((*panel)->record_with);
        g_string_replace(commands, "\n", "; ", 0);
        say(out, "Not fed", "%s: %s", (*panel)->name, commands->str);
    }
}

static void describe(FILE *out, Analysis *analysis)
{
    const Catalog *catalog = analysis_catalog(analysis);
    for (guint host = 1; host < catalog->hosts->len; host++)
        describe_host(out, analysis, catalog_host(catalog, host));
    describe_panels(out, catalog);
    for (guint i = 0; i < catalog->damage->len; i++)
        say(out, "Damaged", "%s", catalog_text(catalog, g_array_index(catalog->damage, Name, i)));
}

Status info_run(const ReportOptions *options, FILE *out, GError **error)
{
    Analysis *analysis = analysis_open(options->analysis, error);
    Status status = STATUS_FAILED;
    if (analysis && report_read(analysis, options->watcher, TIME_MAX, error) != ANALYSIS_FAILED) {
        describe(out, analysis);
        status = analysis_catalog(analysis)->damage->len ? STATUS_DAMAGED : STATUS_DONE;
    }
    g_clear_pointer(&analysis, analysis_close);
    return status;
}
