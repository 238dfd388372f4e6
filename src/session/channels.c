#include "session/channels.h"

#include "base/error.h"
#include "base/units.h"
#include "session/perf.h"
#include "session/ust.h"

#include <lttng/lttng.h>
#include <unistd.h>

#define CHANNEL "lttngtop"

enum {
    SUB_BUFFERS = 16, /* every beat of the live timer takes one, however empty */
    FILES_A_STREAM = 8,
    ALL_BUFFERS = 256 << 20,
    LEAST_USUAL_BUFFER = 2 << 20,
    MOST_USUAL_BUFFER = 16 << 20,
    BLOCKING_US = 2 * 1000 * 1000,
};

typedef struct lttng_handle Handle;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handle, lttng_destroy_handle)

static Handle *handle_of(const char *session, bool kernel)
{
    struct lttng_domain domain = {.type = kernel ? LTTNG_DOMAIN_KERNEL : LTTNG_DOMAIN_UST,
                                  .buf_type = kernel ? LTTNG_BUFFER_GLOBAL : LTTNG_BUFFER_PER_UID};
    return lttng_create_handle(session, &domain);
}

static bool add_channel(Handle *handle, const RecordOptions *options, const SessionOutput *output,
                        GError **error)
{
    uint64_t cpus = sysconf(_SC_NPROCESSORS_CONF), page = sysconf(_SC_PAGESIZE);
    uint64_t size = options->buffer_size
                        ? options->buffer_size
                        : CLAMP(ALL_BUFFERS / cpus, LEAST_USUAL_BUFFER, MOST_USUAL_BUFFER);
    struct lttng_channel *channel = lttng_channel_create(&handle->domain);
    if (!channel)
        return fail(error, "cannot make a channel");
    g_strlcpy(channel->name, CHANNEL, sizeof channel->name);
    channel->attr.num_subbuf = SUB_BUFFERS;
    channel->attr.subbuf_size = MAX(page, UINT64_C(1) << (g_bit_storage(size / SUB_BUFFERS) - 1));
    channel->attr.overwrite = output->kind == OUTPUT_RING;
    if (output->kind == OUTPUT_RING)
        channel->attr.output = LTTNG_EVENT_MMAP;
    if (output->kind == OUTPUT_RELAY && handle->domain.type == LTTNG_DOMAIN_UST && options->program)
        lttng_channel_set_blocking_timeout(channel, BLOCKING_US);
    if (output->limit) {
        uint64_t streams = cpus * (settings_want_kernel(options) + (options->ust != 0));
        channel->attr.tracefile_count = FILES_A_STREAM;
        channel->attr.tracefile_size =
            MAX(channel->attr.subbuf_size, output->limit / MAX(streams, 1) / FILES_A_STREAM);
    }
    g_autofree char *doing =
        g_strdup_printf("set up a buffer of %s for each CPU",
                        units_bytes((int64_t)channel->attr.subbuf_size * SUB_BUFFERS).text);
    int result = lttng_enable_channel(handle, channel);
    lttng_channel_destroy(channel);
    return control_check(
        result, result == -LTTNG_ERR_RELAYD_CONNECT_FAIL ? "send the trace" : doing, error);
}

static bool add_context(Handle *handle, enum lttng_event_context_type type, GError **error)
{
    return control_check(
        lttng_add_context(handle, &(struct lttng_event_context){.ctx = type}, NULL, CHANNEL),
        "add a context", error);
}

static bool add_counters(Handle *handle, const RecordOptions *options, GError **error)
{
    for (const PerfCounter *counter = perf_counters; counter->name; counter++) {
        if (options->counters
                ? !g_strv_contains((const char *const *)options->counters, counter->name)
                : !counter->usual)
            continue;
        struct lttng_event_context context = {
            .ctx = LTTNG_EVENT_CONTEXT_PERF_CPU_COUNTER,
            .u.perf_counter = {.type = counter->type, .config = counter->config}};
        char *name = context.u.perf_counter.name;
        g_snprintf(name, sizeof context.u.perf_counter.name, "perf_cpu_%s", counter->name);
        g_strdelimit(name, "-", '_');
        bool added =
            perf_counter_exists(counter) && lttng_add_context(handle, &context, NULL, CHANNEL) >= 0;
        if (!added && options->counters)
            return fail(error, "this machine has no perf counter '%s'%s", counter->name,
                        geteuid() ? ", or only root may look for it" : "");
    }
    return true;
}

bool channels_add(const char *session, const RecordOptions *options, const SessionOutput *output,
                  GError **error)
{
    g_autoptr(Handle) kernel = handle_of(session, true);
    g_autoptr(Handle) user = handle_of(session, false);
    if (settings_want_kernel(options) &&
        !(add_channel(kernel, options, output, error) &&
          add_context(kernel, LTTNG_EVENT_CONTEXT_PID, error) &&
          add_context(kernel, LTTNG_EVENT_CONTEXT_TID, error) &&
          add_context(kernel, LTTNG_EVENT_CONTEXT_PPID, error) &&
          add_context(kernel, LTTNG_EVENT_CONTEXT_PROCNAME, error) &&
          add_counters(kernel, options, error)))
        return false;
    return !options->ust || (add_channel(user, options, output, error) &&
                             add_context(user, LTTNG_EVENT_CONTEXT_VPID, error) &&
                             add_context(user, LTTNG_EVENT_CONTEXT_VTID, error) &&
                             add_context(user, LTTNG_EVENT_CONTEXT_PROCNAME, error));
}

/* For a probe, `name` says where it goes. */
static bool enable(Handle *handle, enum lttng_event_type type, const char *name, const char *filter,
                   GError **error)
{
    Kprobe kprobe;
    if (type == LTTNG_EVENT_PROBE && !kprobe_parse(name, &kprobe, error))
        return false;
    struct lttng_event *event = lttng_event_create();
    event->type = type;
    event->loglevel = -1;
    g_strlcpy(event->name, name, sizeof event->name);
    if (type == LTTNG_EVENT_PROBE) {
        g_snprintf(event->name, sizeof event->name, "probe_%s", name);
        g_strdelimit(event->name, "+.", '_');
        g_strlcpy(event->attr.probe.symbol_name, kprobe.symbol, LTTNG_SYMBOL_NAME_LEN);
        *(*kprobe.symbol ? &event->attr.probe.offset : &event->attr.probe.addr) = kprobe.offset;
    }
    int result = lttng_enable_event_with_exclusions(handle, event, CHANNEL, filter, 0, NULL);
    lttng_event_destroy(event);
    if (result == -LTTNG_ERR_KERN_EVENT_EXIST)
        return true;
    if (result < 0 && type == LTTNG_EVENT_PROBE)
        return fail(error, "the kernel takes no kprobe at '%s'; /proc/kallsyms has its symbols",
                    name);
    g_autofree char *doing = g_strdup_printf("enable the events '%s'", name);
    return control_check(result, doing, error);
}

static bool enable_all(Handle *handle, enum lttng_event_type type, char **names, const char *filter,
                       GError **error)
{
    for (char **name = names; name && *name; name++) {
        if (!enable(handle, type, *name, filter, error))
            return false;
    }
    return true;
}

static bool enable_kernel(Handle *handle, const RecordOptions *options, GPid relay, GError **error)
{
    /* An inner id and a name together hold in any PID namespace. */
    g_autofree char *others = g_strdup_printf(
        "$ctx.procname != \"lttngtop-*\" && $ctx.procname != \"lttng-consumerd\" && "
        "($ctx.vpid != %d || $ctx.procname != \"lttngtop*\") && "
        "($ctx.vpid != %d || $ctx.procname != \"lttng-relayd\")",
        getpid(), relay);
    for (unsigned i = 0; event_groups[i].name; i++) {
        const EventGroup *group = &event_groups[i];
        g_auto(GStrv) names = g_strsplit(group->tracepoints ? group->tracepoints : "*", " ", -1);
        if (options->groups >> i & 1 &&
            !enable_all(handle, group->tracepoints ? LTTNG_EVENT_TRACEPOINT : LTTNG_EVENT_SYSCALL,
                        names, group->ours_too ? NULL : others, error))
            return false;
    }
    return enable_all(handle, LTTNG_EVENT_TRACEPOINT, options->tracepoints, others, error) &&
           enable_all(handle, LTTNG_EVENT_PROBE, options->kprobes, NULL, error);
}

bool channels_enable(const char *session, const RecordOptions *options, GPid relay, GError **error)
{
    g_autoptr(Handle) kernel = handle_of(session, true);
    g_autoptr(Handle) user = handle_of(session, false);
    if (!enable_kernel(kernel, options, relay, error))
        return false;
    g_autofree char *filter = options->ust ? ust_filter(options) : NULL;
    return !options->ust || enable(user, LTTNG_EVENT_TRACEPOINT, "*", filter, error);
}
