#include "options.h"

#include <popt.h>
#include <sys/auxv.h>

enum { MAX_JOBS = 256 };

/* Those with a value are lists where that makes sense; otherwise the last one counts. */
typedef enum {
    OPTION_REPORT = 1,
    OPTION_TEXTDUMP,
    OPTION_INFO,
    OPTION_DEMO,
    OPTION_VIEW,
    OPTION_SOURCE,
    OPTION_PID,
    OPTION_PROCNAME,
    OPTION_CHILD,
    OPTION_ALL,
    OPTION_HOST,
    OPTION_CONTAINER,
    OPTION_EVENT,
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

#define FLAG(name, letter, option, help)                                                           \
    {                                                                                              \
        name, letter, POPT_ARG_NONE, NULL, option, help, NULL                                      \
    }
#define VALUE(name, letter, option, value, help)                                                   \
    {                                                                                              \
        name, letter, POPT_ARG_STRING, NULL, option, help, value                                   \
    }
#define GROUP(table, title)                                                                        \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL                           \
    }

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
    VALUE("from", 0, OPTION_FROM, "TIME", "start at 1.5s, 16:40:03.5, or a date and time"),
    VALUE("to", 0, OPTION_TO, "TIME", "stop there"),
    POPT_TABLEEND,
};

static const struct poptOption output_options[] = {
    VALUE("format", 0, OPTION_FORMAT, "text|csv|json", "the report's format"),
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
    GROUP(other_options, "Other:"),
    POPT_TABLEEND,
};

static char *own(Options *options, char *text)
{
    g_ptr_array_add(options->owned, text);
    return text;
}

static void append(Options *options, char ***list, const char *item)
{
    guint length = *list ? g_strv_length(*list) : 0;
    if (!*list)
        g_ptr_array_add(options->lists, list);
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(item);
    (*list)[length + 1] = NULL;
}

/* Names may hold spaces. Ids come from pidof and pgrep, between spaces and newlines. */
static bool append_all(Options *options, char ***list, const char *items, const char *separators,
                       const char *option, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(items, separators, -1);
    bool any = false;
    for (char **part = parts; *part; part++) {
        if (*g_strstrip(*part))
            append(options, list, *part);
        any |= **part != '\0';
    }
    return any || fail_usage(error, "%s has an empty list", option);
}

static bool read_number(const char *text, guint64 least, guint64 most, const char *option,
                        guint64 *number, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return g_ascii_string_to_unsigned(bare, 10, least, most, number, NULL) ||
           fail_usage(error,
                      "%s takes a number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                      ", not '%s'",
                      option, least, most, text);
}

static bool append_numbers(Options *options, char ***list, const char *items, const char *option,
                           GError **error)
{
    guint64 number;
    if (!append_all(options, list, items, ", \t\n", option, error))
        return false;
    for (char **item = *list; *item; item++) {
        if (!read_number(*item, 0, G_MAXUINT32, option, &number, error))
            return false;
    }
    return true;
}

/* The place of the text among words such as "text|csv|json"; -1 with an error. */
static int read_choice(const char *text, const char *choices, const char *option, GError **error)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    g_autofree char *bare = g_strstrip(g_strdup(text));
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], bare) == 0)
            return i;
    }
    return fail_usage(error, "%s takes %s, not '%s'", option, choices, text) - 1;
}

static bool set_mode(Options *options, Mode mode, GError **error)
{
    if (options->mode != MODE_BROWSE && options->mode != mode)
        return fail_usage(error, "choose one of --report, -t and --info");
    options->mode = mode;
    return true;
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
        report->format = choice = read_choice(value, "text|csv|json", "--format", error);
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
        if (panel && panel->flags & PANEL_NEEDS_TASKS && !filter_chooses_threads(&options->filter))
            return fail_usage(error, "%s needs threads to explain: choose them with -p or -n",
                              panel->name);
    }
    return true;
}

static bool check(Options *options, GError **error)
{
    const SourceOptions *source = &options->analysis.source;
    if (options->baseline.source.paths) {
        char **paths = options->baseline.source.paths;
        options->baseline = options->analysis;
        options->baseline.source.paths = paths;
        options->baseline.source.urls = options->baseline.source.plugins = NULL;
        options->report.baseline = &options->baseline;
    }
    if (options->view && (options->mode != MODE_BROWSE || options->wants_report))
        return fail_usage(error, "--view is for the screen");
    if (!source->paths && !source->plugins && !options->view)
        return fail_usage(error, "name a trace, or try --demo");
    if (options->report.format != FORMAT_TEXT &&
        (options->mode == MODE_DUMP || options->mode == MODE_INFO))
        return fail_usage(error, "--format is for --report");
    return check_panels(options, error);
}

static bool read_arguments(Options *options, poptContext context, GError **error)
{
    int option;
    while ((option = poptGetNextOpt(context)) > 0) {
        if (option == OPTION_HELP || option == OPTION_VERSION) {
            option == OPTION_HELP ? print_help(context) : (void)puts(PACKAGE_STRING);
            options->mode = MODE_DONE;
            return true;
        }
        if (!take(options, option, own(options, poptGetOptArg(context)), error))
            return false;
    }
    if (option != -1)
        return fail_usage(error, "%s: %s; see --help",
                          poptBadOption(context, POPT_BADOPTION_NOALIAS), poptStrerror(option));
    for (const char *path; (path = poptGetArg(context));)
        append(options, &options->analysis.source.paths, path);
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
    poptContext context =
        poptGetContext(NULL, argc, (const char **)argv, all_options, POPT_CONTEXT_NO_EXEC);
    poptSetOtherOptionHelp(context, "[OPTIONS] TRACE...");
    bool parsed = read_arguments(options, context, error);
    poptFreeContext(context);
    return parsed;
}

void options_clear(Options *options)
{
    g_ptr_array_unref(options->lists);
    g_ptr_array_unref(options->owned);
}
