#include "source/origin.h"

#include "source/spans.h"

static const char *env_text(const bt_trace *trace, const char *key, const char *otherwise)
{
    const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, key);
    return value && bt_value_is_string(value) ? bt_value_string_get(value) : otherwise;
}

static int env_number(const bt_trace *trace, const char *key)
{
    const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, key);
    int64_t number =
        value && bt_value_is_signed_integer(value) ? bt_value_integer_signed_get(value) : 0;
    return (int)CLAMP(number, 0, 99);
}

/* LTTng names its clock after the boot. */
static char *boot_of(const bt_clock_class *clock)
{
    if (!clock)
        return g_strdup("");
#ifdef HAVE_BABELTRACE_2_1
    if (bt_clock_class_get_graph_mip_version(clock) > 0)
        return g_strdup(bt_clock_class_get_uid(clock) ? bt_clock_class_get_uid(clock) : "");
#endif
    bt_uuid uuid = bt_clock_class_get_uuid(clock);
    GString *text = g_string_new(NULL);
    for (int i = 0; uuid && i < 16; i++)
        g_string_append_printf(text, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", uuid[i]);
    return g_string_free(text, FALSE);
}

/* For a trace that has lost its environment on the way, as a converted or generated one may. */
static bool has_kernel_events(const bt_stream_class *class)
{
    for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
        const char *name =
            bt_event_class_get_name(bt_stream_class_borrow_event_class_by_index_const(class, i));
        if (name && !g_str_has_prefix(name, "sys_") &&
            rule_for(name, DIALECT_LTTNG).kind != RECORD_OTHER)
            return true;
    }
    return false;
}

static void read_environment(Origin *origin, const bt_trace *trace)
{
    const char *name = env_text(trace, HIDDEN_TRACER_NAME, env_text(trace, "tracer_name", ""));
    const char *release = env_text(trace, "kernel_release", env_text(trace, "release", ""));
    int major = env_number(trace, "tracer_major"), minor = env_number(trace, "tracer_minor");
    int patch = env_number(trace, "tracer_patchlevel");
    const char *domain = env_text(trace, "domain", NULL);
    bool kernel = strcmp(name, "lttng-modules") == 0 ||
                  (domain ? strcmp(domain, "kernel") == 0 : has_kernel_events(origin->class));
    bool ftrace = strcmp(name, "perf") == 0 || strcmp(name, "ftrace") == 0;

    origin->tracer = (Tracer){
        .dialect = ftrace   ? DIALECT_FTRACE
                   : kernel ? DIALECT_LTTNG
                            : DIALECT_USER,
        .kernel = kernel_number(release),
        .version = major * 10000 + minor * 100 + patch,
        .x86_64 = strstr(release, "amd64") || strstr(release, "x86_64") ||
                  strcmp(env_text(trace, "machine", ""), "x86_64") == 0,
    };
    origin->stream = (Stream){
        .user = origin->tracer.dialect == DIALECT_USER,
        .host = g_strdup(env_text(trace, "hostname", env_text(trace, "host", ""))),
        .boot = boot_of(bt_stream_class_borrow_default_clock_class_const(origin->class)),
        .kernel = *release ? g_strconcat(env_text(trace, "sysname", "Linux"), " ", release, NULL)
                           : g_strdup(""),
        .tracer =
            major ? g_strdup_printf("%s %d.%d.%d", name, major, minor, patch) : g_strdup(name),
    };
}

static void read_contexts(Origin *origin, Worker *worker)
{
    static const char *const ids[CONTEXT_IDS] = {"tid", "pid", "ppid", "vtid", "vpid", "pid_ns"};
    const bt_field_class *context =
        bt_stream_class_borrow_event_common_context_field_class_const(origin->class);
    origin->comm = access_find(context, "procname");
    origin->has_context = access_exists(origin->comm);
    for (int i = 0; i < CONTEXT_IDS; i++) {
        origin->ids[i] = access_find(context, ids[i]);
        origin->has_context |= access_exists(origin->ids[i]);
    }

    GString *names = g_string_new(NULL);
    origin->counters = g_array_new(FALSE, FALSE, sizeof(CounterField));
    for (uint64_t i = 0; context && i < bt_field_class_structure_get_member_count(context); i++) {
        g_autofree char *name = access_member_name(context, i);
        if (!name)
            continue;
        g_string_append_printf(names, names->len ? " %s" : "%s", name);
        CounterField counter = {access_find(context, name), 0, origin->stream.user};
        if (!g_str_has_prefix(name, "perf_") || !access_exists(counter.access))
            continue;
        counter.type = worker_type(worker, &(EventType){.name = name, .call = "", .log_level = -1});
        g_array_append_val(origin->counters, counter);
        origin->stream.features |= HAS_COUNTERS;
    }
    origin->stream.contexts = g_string_free(names, FALSE);
}

/* A trace of per-process buffers says whose it is. */
static void read_process(Origin *origin, const bt_trace *trace)
{
    const bt_value *vpid = bt_trace_borrow_environment_entry_value_by_name_const(trace, "vpid");
    if (origin->stream.user && vpid && bt_value_is_signed_integer(vpid)) {
        origin->ids[CONTEXT_VPID].constant = bt_value_integer_signed_get(vpid);
        origin->has_context = true;
    }
}

Origin *origin_new(Worker *worker, const bt_stream *stream)
{
    Origin *origin = g_new0(Origin, 1);
    origin->class = bt_stream_borrow_class_const(stream);
    bt_stream_class_get_ref(origin->class);
    origin->spans = worker->spans;
    origin->timed = bt_stream_class_borrow_default_clock_class_const(origin->class) != NULL;
    origin->cpu = access_find(
        bt_stream_class_borrow_packet_context_field_class_const(origin->class), "cpu_id");
    read_environment(origin, bt_stream_borrow_trace_const(stream));
    read_contexts(origin, worker);
    read_process(origin, bt_stream_borrow_trace_const(stream));
    origin_update(origin);
    return origin;
}

void origin_free(Origin *origin)
{
    const Stream *stream = &origin->stream;
    const char *strings[] = {stream->host, stream->boot, stream->kernel, stream->tracer,
                             stream->contexts};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free((char *)strings[i]);
    g_array_unref(origin->counters);
    bt_stream_class_put_ref(origin->class);
    g_free(origin);
}

/* A kprobe has the name that its user chose, and no field but where it hit. */
bool event_class_is_probe(const bt_event_class *class, Dialect dialect)
{
    const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);
    uint64_t count = payload ? bt_field_class_structure_get_member_count(payload) : 0;
    if (dialect != DIALECT_LTTNG || count < 1 || count > 2 ||
        !bt_field_class_structure_borrow_member_by_name_const(payload, "ip"))
        return false;
    const char *name = bt_event_class_get_name(class);
    return count == 1 ||
           (bt_field_class_structure_borrow_member_by_name_const(payload, "parent_ip") && name &&
            !g_str_has_prefix(name, "preemptirq_"));
}

void origin_update(Origin *origin)
{
    for (; origin->event_classes < bt_stream_class_get_event_class_count(origin->class);
         origin->event_classes++) {
        const bt_event_class *class =
            bt_stream_class_borrow_event_class_by_index_const(origin->class, origin->event_classes);
        const char *name = bt_event_class_get_name(class);
        Rule rule = rule_for(name ? name : "", origin->tracer.dialect);
        origin->stream.features |= rule.features;
        if (name && spans_name_event(origin->spans, name))
            origin->stream.features |= HAS_SPANS;
        if (rule.kind == RECORD_OTHER && event_class_is_probe(class, origin->tracer.dialect))
            origin->stream.features |= HAS_PROBES;
        /* Of the 64-bit kernels that LTTng knows, only x86's offers this to 32-bit programs. */
        origin->tracer.x86_64 |= rule.compat && strcmp(rule.call, "olduname") == 0;
    }
}
