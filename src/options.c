#include "options_parts.h"

#include "base/levels.h"

#include <sys/auxv.h>

enum { MAX_JOBS = 256 };

#define FORMATS "text|csv|json|folded|trace-event"

/* Those with a value are lists where that makes sense; otherwise the last one counts. */
typedef enum {
    OPTION_REPORT = 1,
    OPTION_TEXTDUMP,
    OPTION_INFO,
    OPTION_DEMO,
    OPTION_VIEW,
    OPTION_SOURCE,
    OPTION_SPAN,
    OPTION_SYSROOT,
    OPTION_PID,
    OPTION_PROCNAME,
    OPTION_CHILD,
    OPTION_ALL,
    OPTION_HOST,
    OPTION_CONTAINER,
    OPTION_EVENT,
    OPTION_LOG_LEVEL,
    OPTION_FROM,
    OPTION_TO,
    OPTION_FORMAT,
    OPTION_THREADS,
    OPTION_BY,
    OPTION_INTERVAL,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_INNER_IDS,
    OPTION_BASELINE,
    OPTION_OUTPUT,
    OPTION_NO_CACHE,
    OPTION_JOBS,
    OPTION_VERBOSE,
    OPTION_GUI_TEST,
    OPTION_HELP,
    OPTION_VERSION,
} Option;

static const struct poptOption mode_options[] = {
    VALUE("report", 0, OPTION_REPORT, "PANELS", "print these panels, or all"),
    FLAG("textdump", 't', OPTION_TEXTDUMP, "print the events, like strace"),
    FLAG("info", 0, OPTION_INFO, "say what the trace holds"),
    FLAG("demo", 0, OPTION_DEMO, "open the bundled recording"),
    VALUE("view", 0, OPTION_VIEW, "FILE", "open a saved view"),
    VALUE("source", 0, OPTION_SOURCE, "SOURCE", "read Babeltrace's PLUGIN.CLASS[:INPUT]"),
    POPT_TABLEEND,
};

static const struct poptOption filter_options[] = {
    VALUE("pid", 'p', OPTION_PID, "LIST", "only these process or thread ids"),
    VALUE("procname", 'n', OPTION_PROCNAME, "LIST", "only these names; * and ? match"),
    FLAG("child", 'f', OPTION_CHILD, "and their descendants"),
    FLAG("all", 'a', OPTION_ALL, "with -t: print all, and mark the chosen"),
    VALUE("host", 0, OPTION_HOST, "LIST", "only these hosts"),
    VALUE("container", 0, OPTION_CONTAINER, "LIST", "only these PID namespaces, by inode"),
    VALUE("event", 0, OPTION_EVENT, "LIST", "count or print only these events"),
    VALUE("log-level", 0, OPTION_LOG_LEVEL, "LEVEL", "only tracepoints at least this severe"),
    VALUE("from", 0, OPTION_FROM, "TIME", "start at 1.5s, 16:40:03.5, or a date and time"),
    VALUE("to", 0, OPTION_TO, "TIME", "stop there"),
    POPT_TABLEEND,
};

static const struct poptOption output_options[] = {
    VALUE("format", 0, OPTION_FORMAT, FORMATS, "the report's format"),
    FLAG("threads", 0, OPTION_THREADS, "a row for each thread"),
    VALUE("by", 0, OPTION_BY, "process|thread|name|container", "a row for each of these"),
    VALUE("interval", 0, OPTION_INTERVAL, "DURATION", "a report, or a step on screen, this long"),
    VALUE("sort", 0, OPTION_SORT, "COLUMN", "sort by it; +COLUMN upward, -COLUMN downward"),
    VALUE("limit", 0, OPTION_LIMIT, "N", "at most so many rows a panel"),
    FLAG("inner-ids", 0, OPTION_INNER_IDS, "show ids as containers see them"),
    VALUE("baseline", 0, OPTION_BASELINE, "TRACE", "show what changed since this trace"),
    VALUE("output", 'o', OPTION_OUTPUT, "FILE", "write the report or the events there"),
    POPT_TABLEEND,
};

static const struct poptOption other_options[] = {
    VALUE("span", 0, OPTION_SPAN, "BEGIN,END[,KEY]", "time from one event to another"),
    VALUE("sysroot", 0, OPTION_SYSROOT, "DIR", "find the traced binaries under it"),
    FLAG("no-cache", 0, OPTION_NO_CACHE, "neither read nor keep a cache"),
    VALUE("jobs", 'j', OPTION_JOBS, "N", "decode in so many processes"),
    FLAG("verbose", 'v', OPTION_VERBOSE, "let Babeltrace's warnings through"),
    FLAG("gui-test", 'g', OPTION_GUI_TEST, "open the screen, and quit when all is read"),
    FLAG("help", 'h', OPTION_HELP, "show this help"),
    FLAG("version", 'V', OPTION_VERSION, "show the version"),
    POPT_TABLEEND,
};

static const struct poptOption all_options[] = {
    GROUP(mode_options, "What to do, instead of browsing:"),
    GROUP(filter_options, "Filters:"),
    GROUP(output_options, "Output:"),
    GROUP(attach_options, "Live sessions:"),
    GROUP(record_options, "Recording, when no trace is named:"),
    GROUP(other_options, "Other:"),
    POPT_TABLEEND,
};

static char *own(Options *options, char *text)
{
    g_ptr_array_add(options->owned, text);
    return text;
}

/* A program that is not installed has the demo beside its own folder. */
static void add_demo(Options *options)
{
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    g_autofree char *folder =
        g_path_get_dirname(program ? program : (const char *)getauxval(AT_EXECFN));
    g_autofree char *beside = g_build_filename(folder, "..", "demo", "demo.tar.zst", NULL);
    g_autofree char *moved = g_build_filename(folder, "..", "share", PACKAGE, "demo.tar.zst", NULL);
    const char *found = g_file_test(beside, G_FILE_TEST_EXISTS)  ? beside
                        : g_file_test(moved, G_FILE_TEST_EXISTS) ? moved
                                                                 : PKGDATADIR "/demo.tar.zst";
    g_autofree char *path = g_canonicalize_filename(found, NULL);
    append(options, &options->analysis.source.paths, path);
}

static char *panel_names(void)
{
    GString *names = g_string_new(NULL);
    for (const Panel *const *panel = panels; *panel; panel++)
        g_string_append_printf(names, "%s%s", names->len ? " " : "", (*panel)->name);
    return g_string_free(names, FALSE);
}

static void print_help(poptContext context)
{
    g_autofree char *names = panel_names();
    poptPrintHelp(context, stdout, 0);
    g_autoptr(GRegex) full_line = g_regex_new("(?=.{72})(.{1,71}) ", 0, 0, NULL);
    g_autofree char *lines = g_regex_replace(full_line, names, -1, 0, "\\1\n        ", 0, NULL);
    printf("\nPanels: %s\n\nA TRACE is any folder above LTTng traces, or an archive of one. See "
           "lttngtop(1).\n",
           lines);
}

static bool take_filter(Options *options, Option option, const char *value, GError **error)
{
    Filter *filter = &options->filter;
    switch (option) {
    case OPTION_PID:
        return append_numbers(options, &filter->pids, value, "--pid", error);
    case OPTION_PROCNAME:
        return append_all(options, &filter->names, value, ",", "--procname", error);
    case OPTION_CHILD:
        return filter->children = true;
    case OPTION_ALL:
        return options->show_all = true;
    case OPTION_HOST:
        return append_all(options, &filter->hosts, value, ",", "--host", error);
    case OPTION_CONTAINER:
        return append_numbers(options, &filter->containers, value, "--container", error);
    case OPTION_EVENT:
        return append_all(options, &filter->events, value, ",", "--event", error);
    case OPTION_LOG_LEVEL:
        filter->by_level = true;
        return (filter->log_level = level_parse(value)) >= 0 ||
               fail_usage(error,
                          "--log-level takes 0 to 14, or a name such as err, warning, info or "
                          "debug, not '%s'",
                          value);
    default:
        return moment_parse(
            value, option == OPTION_FROM ? &options->report.from : &options->report.to, error);
    }
}

static bool take_output(Options *options, Option option, char *value, GError **error)
{
    ReportOptions *report = &options->report;
    guint64 number;
    int choice;
    switch (option) {
    case OPTION_FORMAT:
        options->wants_report = true;
        report->format = choice = read_choice(value, FORMATS, "--format", error);
        return choice >= 0;
    case OPTION_THREADS:
        report->grouping = GROUP_THREAD;
        return true;
    case OPTION_BY:
        choice = read_choice(value, "process|thread|name|container", "--by", error);
        report->grouping = GROUP_PROCESS + choice;
        return choice >= 0;
    case OPTION_INTERVAL:
        return duration_parse(value, &report->interval, error) &&
               (report->interval > 0 || fail_usage(error, "--interval must be longer than 0"));
    case OPTION_SORT:
        report->sort = g_strstrip(value);
        return true;
    case OPTION_LIMIT:
        if (!read_number(value, 1, G_MAXINT32, "--limit", &number, error))
            return false;
        report->limit = number;
        return true;
    case OPTION_INNER_IDS:
        return report->inner_ids = true;
    case OPTION_BASELINE:
        append(options, &options->baseline.source.paths, value);
        return true;
    default:
        options->output = value;
        return options->wants_report = true;
    }
}

static bool add_span(Options *options, const char *value, GError **error)
{
    char ***spans = &options->analysis.source.spans;
    g_auto(GStrv) parts = g_strsplit(value, ",", -1);
    bool sound = g_strv_length(parts) == 2 || g_strv_length(parts) == 3;
    for (char **part = parts; *part; part++)
        sound &= *g_strstrip(*part) != '\0';
    if (!sound)
        return fail_usage(error, "--span takes two events and perhaps a field, not '%s'", value);
    g_autofree char *span = g_strjoinv(",", parts);
    if (!*spans || !g_strv_contains((const char *const *)*spans, span))
        append(options, spans, span);
    return true;
}

static bool take(Options *options, Option option, char *value, GError **error)
{
    SourceOptions *source = &options->analysis.source;
    guint64 number;
    switch (option) {
    case OPTION_REPORT:
        return set_mode(options, MODE_REPORT, error) &&
               append_all(options, &options->report.panels, value, ", ", "--report", error);
    case OPTION_TEXTDUMP:
    case OPTION_INFO:
        return set_mode(options, option == OPTION_INFO ? MODE_INFO : MODE_DUMP, error);
    case OPTION_DEMO:
        add_demo(options);
        return true;
    case OPTION_VIEW:
        options->view = value;
        return true;
    case OPTION_SOURCE:
        append(options, &source->plugins, value);
        return true;
    case OPTION_SPAN:
        return add_span(options, value, error);
    case OPTION_SYSROOT:
        options->analysis.sysroot = value;
        return g_file_test(value, G_FILE_TEST_IS_DIR) ||
               fail_usage(error, "--sysroot takes a folder, and '%s' is none", value);
    case OPTION_NO_CACHE:
        return options->analysis.no_cache = true;
    case OPTION_JOBS:
        if (!read_number(value, 1, MAX_JOBS, "--jobs", &number, error))
            return false;
        source->jobs = (int)number;
        return true;
    case OPTION_VERBOSE:
        return source->verbose = true;
    case OPTION_GUI_TEST:
        return options->gui_test = true;
    default:
        return option <= OPTION_TO ? take_filter(options, option, value, error)
                                   : take_output(options, option, value, error);
    }
}

static bool check_panels(const Options *options, GError **error)
{
    for (char **name = options->report.panels; name && *name; name++) {
        const Panel *panel = panel_named(*name);
        g_autofree char *names = panel_names();
        if (!panel && g_ascii_strcasecmp(*name, "all") != 0)
            return fail_usage(error, "no panel is named '%s'; there are %s, and all", *name, names);
        if (panel && panel->flags & PANEL_NEEDS_TASKS &&
            !filter_chooses_threads(&options->filter) && !options->record.program)
            return fail_usage(error, "%s needs threads to explain: choose them with -p or -n",
                              panel->name);
    }
    return true;
}

/* Two formats hold one thing each, whatever the panels. */
static bool check_format(Options *options, GError **error)
{
    ReportOptions *report = &options->report;
    if (report->format == FORMAT_TRACE_EVENT &&
        (report->panels || report->interval || report->baseline))
        return fail_usage(error,
                          "--format trace-event takes no --report, --interval or --baseline");
    if (report->format != FORMAT_FOLDED)
        return true;
    if (!report->panels)
        append(options, &report->panels, "stacks");
    return (panel_named(report->panels[0]) == panel_named("stacks") && !report->panels[1]) ||
           fail_usage(error, "--format folded is for --report stacks");
}

static bool check(Options *options, GError **error)
{
    if (options->baseline.source.paths) {
        char **paths = options->baseline.source.paths;
        options->baseline = options->analysis;
        options->baseline.source.paths = paths;
        options->baseline.source.urls = options->baseline.source.plugins = NULL;
        options->report.baseline = &options->baseline;
    }
    if (options->view && (options->mode != MODE_BROWSE || options->wants_report))
        return fail_usage(error, "--view is for the screen");
    if (!check_live(options, error))
        return false;
    if (options->report.format != FORMAT_TEXT && options->mode > MODE_REPORT)
        return fail_usage(error, "--format is for --report");
    return check_format(options, error) && check_panels(options, error);
}

static bool read_arguments(Options *options, poptContext context, char **program, GError **error)
{
    int option;
    while ((option = poptGetNextOpt(context)) > 0) {
        if (option == OPTION_HELP || option == OPTION_VERSION) {
            option == OPTION_HELP ? print_help(context) : (void)puts(PACKAGE_STRING);
            options->mode = MODE_DONE;
            return true;
        }
        char *value = own(options, poptGetOptArg(context));
        if (!(option >= FIRST_LIVE_OPTION ? take_live(options, option, value, error)
                                          : take(options, option, value, error)))
            return false;
    }
    if (option != -1)
        return fail_usage(error, "%s: %s; see --help",
                          poptBadOption(context, POPT_BADOPTION_NOALIAS), poptStrerror(option));
    for (const char *path; (path = poptGetArg(context));)
        append(options,
               options->as_tracer ? &options->record.program : &options->analysis.source.paths,
               path);
    for (; program && *program; program++)
        append(options, &options->record.program, *program);
    if (program && !options->record.program)
        return fail_usage(error, "name a program after --");
    return check(options, error);
}

static void free_list(gpointer list)
{
    g_strfreev(*(char ***)list);
}

bool options_parse(Options *options, int argc, char **argv, GError **error)
{
    *options = (Options){.report = {.analysis = &options->analysis, .filter = &options->filter},
                         .owned = g_ptr_array_new_with_free_func(free),
                         .lists = g_ptr_array_new_with_free_func(free_list)};
    options->as_tracer = argc > 0 && g_str_has_suffix(argv[0], "lttngtoptrace");
    options->mode = options->as_tracer ? MODE_DUMP : MODE_BROWSE;
    int ours = 0; /* lttngtoptrace's options end at the program's name, with or without "--" */
    while (ours < argc && (options->as_tracer || strcmp(argv[ours], "--") != 0))
        ours++;
    poptContext context = poptGetContext(NULL, ours, (const char **)argv, all_options,
                                         POPT_CONTEXT_NO_EXEC |
                                             (options->as_tracer ? POPT_CONTEXT_POSIXMEHARDER : 0));
    poptSetOtherOptionHelp(context, options->as_tracer
                                        ? "[OPTIONS] [PROGRAM [ARGS]]"
                                        : "[OPTIONS] [TRACE... | -- PROGRAM [ARGS]]");
    bool parsed = read_arguments(options, context, ours < argc ? argv + ours + 1 : NULL, error);
    poptFreeContext(context);
    return parsed;
}

void options_clear(Options *options)
{
    g_ptr_array_unref(options->lists);
    g_ptr_array_unref(options->owned);
}
