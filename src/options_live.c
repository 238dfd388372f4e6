/* The options for live sessions and recordings. */
#include "options_parts.h"

#define LEAST_BUFFER (UINT64_C(64) << 10)
#define MOST_BUFFER (UINT64_C(4) << 30)

enum {
    OPTION_RELAY = FIRST_LIVE_OPTION,
    OPTION_BEGIN,
    OPTION_LIST_UST,
    OPTION_CREATE_LOCAL,
    OPTION_CREATE_LIVE,
    OPTION_SAVE,
    OPTION_GROUPS,
    OPTION_TRACEPOINTS,
    OPTION_KPROBES,
    OPTION_PERF,
    OPTION_UST,
    OPTION_BUFFER_SIZE,
    OPTION_LIVE_TIMER,
    OPTION_FLIGHT,
    OPTION_WATCH,
};

const struct poptOption attach_options[] = {
    VALUE("relay-hostname", 'r', OPTION_RELAY, "URL", "list a relay's sessions, or attach"),
    FLAG("begin", 'b', OPTION_BEGIN, "start at the session's beginning"),
    FLAG("list-ust", 0, OPTION_LIST_UST, "list the programs with tracepoints"),
    FLAG("create-local-session", 0, OPTION_CREATE_LOCAL, "leave a session recording to disk"),
    FLAG("create-live-session", 0, OPTION_CREATE_LIVE, "leave a live session to attach to"),
    POPT_TABLEEND,
};

const struct poptOption record_options[] = {
    VALUE("save", 0, OPTION_SAVE, "DIR", "keep the trace there"),
    VALUE("groups", 0, OPTION_GROUPS, "LIST", "kernel events; +GROUP adds, -GROUP drops"),
    VALUE("tracepoints", 0, OPTION_TRACEPOINTS, "LIST", "more kernel tracepoints; * matches"),
    VALUE("kprobes", 'k', OPTION_KPROBES, "LIST", "count hits of these kernel symbols"),
    VALUE("perf", 0, OPTION_PERF, "LIST", "these perf counters, or none"),
    {"ust", 0, POPT_ARG_STRING | POPT_ARGFLAG_OPTIONAL, NULL, OPTION_UST,
     "user space: malloc, locks, functions", "LIST"},
    VALUE("buffer-size", 0, OPTION_BUFFER_SIZE, "SIZE", "the tracer's buffer for each CPU"),
    VALUE("live-timer", 0, OPTION_LIVE_TIMER, "DURATION", "how often the tracer sends events"),
    VALUE("flight-recorder", 0, OPTION_FLIGHT, "DIR", "record in memory; save snapshots there"),
    FLAG("watch", 0, OPTION_WATCH, "show the screen beside a flight recorder"),
    POPT_TABLEEND,
};

/* For the tables of settings.h, whose rows begin with their names. */
#define find_bits(table, ...) find_bits_in(table, sizeof *(table), __VA_ARGS__)

/* The bit of the row with this name, or with "all" those of all rows; 0 with an error. */
static unsigned find_bits_in(const void *table, size_t row_size, const char *name,
                             const char *option, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    unsigned row = 0;
    for (const char *title; (title = G_STRUCT_MEMBER(const char *, table, row *row_size)); row++) {
        if (strcmp(title, name) == 0)
            return 1U << row;
        g_string_append_printf(known, "%s%s", row ? ", " : "", title);
    }
    if (strcmp(name, "all") == 0)
        return (1U << row) - 1;
    return fail_usage(error, "%s knows %s, but not '%s'", option, known->str, name);
}

static bool take_ust(RecordOptions *record, const char *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit(value && *value ? value : "all", ",", -1);
    for (char **name = names; *name; name++) {
        unsigned bits = find_bits(ust_kinds, g_strstrip(*name), "--ust", error);
        if (!bits)
            return false;
        record->ust |= bits;
    }
    return true;
}

static bool take_counters(Options *options, const char *value, GError **error)
{
    char ***counters = &options->record.counters;
    if (!append_all(options, counters, value, ", ", "--perf", error))
        return false;
    for (char **name = *counters; *name; name++) {
        if (strcmp(*name, "all") == 0)
            return fail_usage(error, "no processor can count all at once; give --perf a few names");
        if (strcmp(*name, "none") != 0 && !find_bits(perf_counters, *name, "--perf", error))
            return false;
    }
    return true;
}

static bool take_kprobes(Options *options, const char *value, GError **error)
{
    Kprobe kprobe;
    if (!append_all(options, &options->record.kprobes, value, ", ", "--kprobes", error))
        return false;
    for (char **text = options->record.kprobes; *text; text++) {
        if (!kprobe_parse(*text, &kprobe, error))
            return false;
    }
    return true;
}

static bool take_record(Options *options, int option, char *value, GError **error)
{
    RecordOptions *record = &options->record;
    switch (option) {
    case OPTION_SAVE:
        record->save = value;
        return true;
    case OPTION_GROUPS:
        return append_all(options, &options->group_changes, value, ", ", "--groups", error);
    case OPTION_TRACEPOINTS:
        return append_all(options, &record->tracepoints, value, ", ", "--tracepoints", error);
    case OPTION_KPROBES:
        return take_kprobes(options, value, error);
    case OPTION_PERF:
        return take_counters(options, value, error);
    case OPTION_UST:
        return take_ust(record, value, error);
    case OPTION_BUFFER_SIZE:
        return units_parse_bytes(value, &record->buffer_size, error) &&
               ((record->buffer_size >= LEAST_BUFFER && record->buffer_size <= MOST_BUFFER) ||
                fail_usage(error, "--buffer-size takes from 64k to 4G, not '%s'", value));
    case OPTION_LIVE_TIMER:
        return duration_parse(value, &record->live_timer, error) &&
               ((record->live_timer >= 10 * MILLISECOND && record->live_timer <= 60 * SECOND) ||
                fail_usage(error, "--live-timer takes from 10ms to 60s, not '%s'", value));
    case OPTION_FLIGHT:
        record->flight = value;
        return true;
    default:
        return options->watch = true;
    }
}

bool take_live(Options *options, int option, char *value, GError **error)
{
    switch (option) {
    case OPTION_RELAY:
        append(options, &options->relays, g_strstrip(value));
        return true;
    case OPTION_BEGIN:
        return options->analysis.source.from_beginning = true;
    case OPTION_LIST_UST:
        return set_mode(options, MODE_LIST_UST, error);
    case OPTION_CREATE_LOCAL:
        return set_mode(options, MODE_CREATE_LOCAL, error);
    case OPTION_CREATE_LIVE:
        return set_mode(options, MODE_CREATE_LIVE, error);
    default:
        options->record_option = record_options[option - OPTION_SAVE].longName;
        return take_record(options, option, value, error);
    }
}

/* A list that starts with a sign changes the default: all groups, or with --ust none. */
static bool choose_groups(Options *options, GError **error)
{
    RecordOptions *record = &options->record;
    char **change = options->group_changes;
    if (change ? **change == '-' || (**change == '+' && !record->ust) : !record->ust)
        record->groups = find_bits(event_groups, "all", "--groups", error);
    for (; change && *change; change++) {
        unsigned bits = find_bits(event_groups, *change + (**change == '+' || **change == '-'),
                                  "--groups", error);
        if (!bits)
            return false;
        record->groups = **change == '-' ? record->groups & ~bits : record->groups | bits;
    }
    return settings_want_kernel(record) || record->ust ||
           fail_usage(error, "--groups leaves nothing to record");
}

static bool check_recording(Options *options, bool creates, GError **error)
{
    RecordOptions *record = &options->record;
    if (creates && (record->program || record->flight))
        return fail_usage(error, "a session that is left running takes no %s",
                          record->flight ? "--flight-recorder" : "program");
    if (options->mode == MODE_CREATE_LIVE && record->save)
        return fail_usage(error, "a live session's files are its relay's; --save cannot keep them");
    if (options->watch && !record->flight)
        return fail_usage(error, "--watch is for --flight-recorder");
    if (record->flight && record->save)
        return fail_usage(error, "choose one of --save and --flight-recorder");
    if (record->ust && !record->program && !options->filter.children && !options->filter.names)
        record->followed = options->filter.pids;
    return choose_groups(options, error) &&
           (!record->counters || settings_want_kernel(record) ||
            fail_usage(error, "--perf needs kernel events too; add --groups all"));
}

bool check_live(Options *options, GError **error)
{
    const SourceOptions *source = &options->analysis.source;
    bool has_trace = source->paths || source->plugins || options->view;
    bool creates = options->mode == MODE_CREATE_LOCAL || options->mode == MODE_CREATE_LIVE;
    guint relays = options->relays ? g_strv_length(options->relays) : 0;
    if (source->from_beginning && (!relays || creates))
        return fail_usage(error, "-b is for a session that -r attaches to");
    if (relays && has_trace)
        return fail_usage(error, "name either traces or live sessions");
    if ((creates || options->mode == MODE_LIST_UST) &&
        (has_trace || relays > (options->mode == MODE_CREATE_LIVE)))
        return fail_usage(error, "that takes no trace, and only --create-live-session one relay");
    if (creates)
        return check_recording(options, true, error);
    if (options->mode == MODE_INFO && !has_trace && !relays && !options->record.program)
        return fail_usage(error, "name a trace, or try --demo");

    options->records = !has_trace && !relays && options->mode != MODE_LIST_UST;
    if (!options->records && options->record.program)
        return fail_usage(error, "a program to record goes with no trace or live session");
    if (!options->records && options->record_option)
        return fail_usage(error, "--%s is for recording, and goes with no trace or live session",
                          options->record_option);
    return !options->records || check_recording(options, false, error);
}

void options_follow(Options *options, const char *url, GPid subject)
{
    append(options, &options->analysis.source.urls, url);
    if (!subject || filter_chooses_threads(&options->filter))
        return;
    g_autofree char *pid = g_strdup_printf("%d", subject);
    append(options, &options->filter.pids, pid);
    options->filter.children = true;
}
