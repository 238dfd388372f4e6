#include "source/rules.h"

typedef struct {
    const char *name;
    RecordKind kind;
    Features features;
    const char *words, *text;
} EventRule;

#define WAKEUP "tid|pid target_cpu $comm"
#define TASK "tid|pid - $comm"
#define REQUEST "dev sector nr_sector rwbs tid error|errors"
#define FTRACE_REQUEST "dev sector nr_sector - - error|errors"

/* These win in DIALECT_FTRACE, where a "pid" is a thread's id. */
static const EventRule ftrace_events[] = {
    {"sched_process_fork", RECORD_FORK, HAS_FORKS, "parent_pid - child_pid - - - $child_comm", 0},
    {"task_newtask", RECORD_NEW_TASK, 0, "pid clone_flags $comm", 0},
    {"task_rename", RECORD_RENAME, 0, "pid - $newcomm", 0},
    {"block_rq_insert", RECORD_DISK_INSERT, 0, FTRACE_REQUEST, "rwbs"},
    {"block_rq_issue", RECORD_DISK_ISSUE, HAS_DISK, FTRACE_REQUEST, "rwbs"},
    {"block_rq_complete", RECORD_DISK_COMPLETE, 0, FTRACE_REQUEST, "rwbs"},
    {0},
};

static const EventRule kernel_events[] = {
    {"sched_switch", RECORD_SWITCH, HAS_SWITCHES,
     "prev_tid|prev_pid next_tid|next_pid prev_state $prev_comm $next_comm", 0},
    {"sched_waking", RECORD_WAKING, HAS_WAKING, WAKEUP, 0},
    {"sched_wakeup", RECORD_WAKEUP, HAS_WAKEUPS, WAKEUP, 0},
    {"sched_wakeup_new", RECORD_WAKEUP, 0, WAKEUP, 0},
    {"sched_migrate_task", RECORD_MIGRATE, HAS_MIGRATIONS, "tid|pid orig_cpu dest_cpu", 0},
    {"sched_process_fork", RECORD_FORK, HAS_FORKS,
     "parent_tid parent_pid child_tid child_pid vtids.-1 child_ns_inum $child_comm", 0},
    {"sched_process_exec", RECORD_EXEC, 0, "tid|pid old_tid|old_pid", "filename"},
    {"sched_process_exit", RECORD_EXIT, 0, TASK, 0},
    {"sched_process_free", RECORD_FREE, 0, TASK, 0},
    {"lttng_statedump_process_state", RECORD_DUMP_THREAD, 0,
     "tid vtid vpid ns_level ns_inum pid ppid type status cpu file_table_address $name", 0},
    {"lttng_statedump_process_pid_ns", RECORD_DUMP_NAMESPACE, 0, "tid vtid vpid ns_level ns_inum",
     0},
    {"lttng_statedump_file_descriptor", RECORD_DUMP_DESCRIPTOR, HAS_DESCRIPTOR_DUMP,
     "fd flags pid file_table_address", "filename"},
    {"lttng_statedump_block_device", RECORD_DUMP_DEVICE, 0, "dev", "diskname"},
    {"lttng_statedump_start", RECORD_DUMP_BEGIN, 0, "", 0},
    {"lttng_statedump_end", RECORD_DUMP_END, 0, "", 0},
    {"block_rq_insert", RECORD_DISK_INSERT, 0, REQUEST, 0},
    {"block_rq_issue", RECORD_DISK_ISSUE, HAS_DISK, REQUEST, 0},
    {"block_rq_requeue", RECORD_DISK_REQUEUE, 0, REQUEST, 0},
    {"block_rq_complete", RECORD_DISK_COMPLETE, 0, REQUEST, 0},
    {"irq_handler_entry", RECORD_IRQ_ENTRY, HAS_IRQS, "irq", "name"},
    {"irq_handler_exit", RECORD_IRQ_EXIT, 0, "irq", 0},
    {"irq_softirq_entry", RECORD_SOFTIRQ_ENTRY, HAS_IRQS, "vec", 0},
    {"irq_softirq_exit", RECORD_SOFTIRQ_EXIT, 0, "vec", 0},
    {"softirq_entry", RECORD_SOFTIRQ_ENTRY, HAS_IRQS, "vec", 0},
    {"softirq_exit", RECORD_SOFTIRQ_EXIT, 0, "vec", 0},
    {"timer_hrtimer_expire_entry", RECORD_TIMER_ENTRY, HAS_TIMERS, "", 0},
    {"timer_hrtimer_expire_exit", RECORD_TIMER_EXIT, 0, "", 0},
    {"hrtimer_expire_entry", RECORD_TIMER_ENTRY, HAS_TIMERS, "", 0},
    {"hrtimer_expire_exit", RECORD_TIMER_EXIT, 0, "", 0},
    {"x86_irq_vectors_local_timer_entry", RECORD_TIMER_ENTRY, HAS_TIMERS, "", 0},
    {"x86_irq_vectors_local_timer_exit", RECORD_TIMER_EXIT, 0, "", 0},
    {"local_timer_entry", RECORD_TIMER_ENTRY, HAS_TIMERS, "", 0},
    {"local_timer_exit", RECORD_TIMER_EXIT, 0, "", 0},
    {"net_dev_xmit", RECORD_NET_SEND, HAS_NET, "len rc", "name"},
    {"net_if_receive_skb", RECORD_NET_RECEIVE, HAS_NET, "len -", "name"},
    {"netif_receive_skb", RECORD_NET_RECEIVE, HAS_NET, "len -", "name"},
    {0},
};

#define LIBC "lttng_ust_libc:"
#define MUTEX "lttng_ust_pthread:pthread_mutex_"
#define LOADED "baddr memsz is_pic has_build_id"

/* An allocation's constant is its HeapCall. */
static const EventRule user_events[] = {
    {"lttng_ust_statedump:start", RECORD_PROGRAM_DUMP, 0, "", 0},
    {"lttng_ust_statedump:procname", RECORD_PROGRAM_NAME, 0, "- - $procname", 0},
    {"lttng_ust_statedump:bin_info", RECORD_BINARY, 0, LOADED, "path"},
    {"lttng_ust_statedump:build_id", RECORD_BUILD_ID, 0, "baddr", 0},
    {"lttng_ust_lib:load", RECORD_BINARY, 0, LOADED, "path"},
    {"lttng_ust_lib:build_id", RECORD_BUILD_ID, 0, "baddr", 0},
    {"lttng_ust_lib:unload", RECORD_UNLOAD, 0, "baddr", 0},
    {"lttng_ust_dl:dlopen", RECORD_BINARY, 0, LOADED, "path"},
    {"lttng_ust_dl:dlmopen", RECORD_BINARY, 0, LOADED, "path"},
    {"lttng_ust_dl:build_id", RECORD_BUILD_ID, 0, "baddr", 0},
    {LIBC "malloc", RECORD_ALLOCATION, HAS_MALLOC, "ptr =0 size =1 - -", 0},
    {LIBC "calloc", RECORD_ALLOCATION, HAS_MALLOC, "ptr =1 size nmemb - -", 0},
    {LIBC "realloc", RECORD_ALLOCATION, HAS_MALLOC, "ptr =2 size =1 in_ptr -", 0},
    {LIBC "memalign", RECORD_ALLOCATION, HAS_MALLOC, "ptr =3 size =1 - -", 0},
    {LIBC "posix_memalign", RECORD_ALLOCATION, HAS_MALLOC, "out_ptr =4 size =1 - result", 0},
    {LIBC "free", RECORD_RELEASE, HAS_MALLOC, "ptr", 0},
    {MUTEX "lock_req", RECORD_LOCK_REQUEST, HAS_LOCKS, "mutex", 0},
    {MUTEX "lock_acq", RECORD_LOCK, HAS_LOCKS, "mutex status", 0},
    {MUTEX "trylock", RECORD_LOCK, HAS_LOCKS, "mutex status", 0},
    {MUTEX "unlock", RECORD_UNLOCK, HAS_LOCKS, "mutex status", 0},
    {"lttng_ust_cyg_profile:func_entry", RECORD_FUNCTION_ENTRY, HAS_FUNCTIONS, "addr", 0},
    {"lttng_ust_cyg_profile:func_exit", RECORD_FUNCTION_EXIT, 0, "addr", 0},
    {"lttng_ust_cyg_profile_fast:func_entry", RECORD_FUNCTION_ENTRY, HAS_FUNCTIONS, "addr", 0},
    {"lttng_ust_cyg_profile_fast:func_exit", RECORD_FUNCTION_EXIT, 0, "-", 0},
    {0},
};

static const struct {
    Dialect dialect;
    RecordKind kind;
    const char *prefix;
} call_prefixes[] = {
    {DIALECT_LTTNG, RECORD_CALL_ENTRY, "syscall_entry_"},
    {DIALECT_LTTNG, RECORD_CALL_EXIT, "syscall_exit_"},
    {DIALECT_LTTNG, RECORD_CALL_ENTRY, "sys_"},
    {DIALECT_LTTNG, RECORD_CALL_EXIT, "exit_syscall"},
    {DIALECT_FTRACE, RECORD_CALL_ENTRY, "sys_enter_"},
    {DIALECT_FTRACE, RECORD_CALL_EXIT, "sys_exit_"},
};

static bool find_event(const EventRule *table, const char *name, Rule *rule)
{
    for (; table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            *rule = (Rule){.kind = table->kind, .text = table->text, .features = table->features};
            g_strlcpy(rule->words, table->words, sizeof rule->words);
            return true;
        }
    }
    return false;
}

static bool find_call(const char *name, Dialect dialect, Rule *rule)
{
    bool compat = g_str_has_prefix(name, "compat_");
    name += compat ? strlen("compat_") : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(call_prefixes); i++) {
        if (call_prefixes[i].dialect != dialect || !g_str_has_prefix(name, call_prefixes[i].prefix))
            continue;
        *rule = (Rule){.kind = call_prefixes[i].kind, .compat = compat, .features = HAS_CALLS};
        g_strlcpy(rule->call, name + strlen(call_prefixes[i].prefix), sizeof rule->call);
        rule->numbered = strcmp(rule->call, "unknown") == 0;
        call_describe(rule);
        bool transfers = rule->role >= CALL_READ && rule->role <= CALL_COPY;
        rule->features |= (transfers ? HAS_TRANSFERS : 0) |
                          (rule->role == CALL_CLOSE ? HAS_CLOSES : 0) |
                          (rule->numbered && compat ? HAS_CALL_LIST : 0);
        return true;
    }
    return false;
}

Rule rule_for(const char *event, Dialect dialect)
{
    Rule rule = {.kind = RECORD_OTHER};
    if (dialect == DIALECT_USER) {
        g_autofree char *old = g_strconcat("lttng_", event, NULL); /* once it was ust_libc:free */
        if (!find_event(user_events, event, &rule))
            find_event(user_events, old, &rule);
        rule.features |= HAS_TRACEPOINTS;
        return rule;
    }
    if (dialect == DIALECT_FTRACE) {
        const char *colon = strchr(event, ':'); /* perf puts the subsystem first */
        event = colon ? colon + 1 : event;
        if (find_event(ftrace_events, event, &rule))
            return rule;
    }
    if (!find_call(event, dialect, &rule))
        find_event(kernel_events, event, &rule);
    return rule;
}

Rule rule_for_number(const Rule *numbered, int64_t id, const Tracer *tracer)
{
    Rule rule = {.kind = numbered->kind, .compat = numbered->compat};
    const char *name = call_named(id, tracer->x86_64 && !numbered->compat);
    if (name)
        g_strlcpy(rule.call, name, sizeof rule.call);
    else
        g_snprintf(rule.call, sizeof rule.call, "unknown(%" G_GINT64_FORMAT ")", id);
    call_describe(&rule);
    return rule;
}

static bool lists(const char *list, const char *field)
{
    size_t length = strlen(field);
    for (const char *at = list; list && length && (at = strstr(at, field)); at += length) {
        if ((at == list || strchr(" |$", at[-1])) && strchr(" |.", at[length]))
            return true;
    }
    return false;
}

/* A kprobe is known by its "ip". */
bool rule_reads(const Rule *rule, const char *field)
{
    return lists(rule->words, field) || lists(rule->text, field) ||
           (rule->peer && lists("family dport sport v4addr v6addr", field)) ||
           (rule->numbered && lists("id args", field)) ||
           (rule->kind == RECORD_OTHER && lists("ip parent_ip", field));
}

int kernel_number(const char *release)
{
    char *rest;
    guint64 major = g_ascii_strtoull(release, &rest, 10);
    guint64 minor = *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    return major < 1000 && minor < 1000 ? (int)(major * 1000 + minor) : 0;
}

/* A preempted thread shows 0, or a bit above the kernel's real states that moved over the years. */
static SwitchState switch_state(int64_t state, const Tracer *tracer)
{
    bool before_3_9 = tracer->kernel && tracer->kernel < 3009;
    bool before_4_14 = tracer->kernel && tracer->kernel < 4014;
    bool raw = tracer->dialect == DIALECT_LTTNG && tracer->version && tracer->version <= 21009;
    if (state == 0 || state == 256 || state == 1024 || state == 2048 || state == 4096 ||
        (state == 512 && before_3_9))
        return LEFT_RUNNABLE;
    if (state == 16 || state == 32 || (state == 64 && before_4_14) ||
        (state == 128 && raw && tracer->kernel >= 4014))
        return LEFT_DEAD;
    return LEFT_BLOCKED;
}

static DumpedState dumped_state(int64_t status)
{
    switch (status) {
    case 1: /* forked, waiting for a CPU, running */
    case 2:
    case 6:
        return DUMPED_RUNNABLE;
    case 4: /* zombie, dead */
    case 7:
        return DUMPED_DEAD;
    default:
        return status == 5 ? DUMPED_BLOCKED : DUMPED_UNKNOWN;
    }
}

/* LTTng gives bits, and the kernel letters. */
static DiskDirection disk_direction(int64_t bits, const char *letters)
{
    if (bits == UNKNOWN)
        bits = strchr(letters, 'D') ? 2 : strchr(letters, 'W') ? 1 : strchr(letters, 'R') ? 4 : 0;
    return bits & 2 ? DISK_OTHER : bits & 1 ? DISK_WRITE : bits & 4 ? DISK_READ : DISK_OTHER;
}

void rule_finish(Record *record, const Tracer *tracer)
{
    switch (record->kind) {
    case RECORD_SWITCH:
        record->sched_switch.state = switch_state(record->sched_switch.state, tracer);
        break;
    case RECORD_DUMP_THREAD:
        record->dump.state = dumped_state(record->dump.state);
        break;
    case RECORD_CALL_ENTRY: /* a descriptor is an int, however wide the field that carries it */
        if (record->entry.fd != UNKNOWN)
            record->entry.fd = (int32_t)record->entry.fd;
        break;
    case RECORD_DISK_INSERT:
    case RECORD_DISK_ISSUE:
    case RECORD_DISK_COMPLETE:
        record->disk.direction = disk_direction(record->disk.direction, record_text(record));
        break;
    default:
        break;
    }
}
