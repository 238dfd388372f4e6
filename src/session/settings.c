#include "session/settings.h"

#include "base/error.h"

#include <linux/perf_event.h>

/* A tracer that lacks one of these takes it as a pattern that matches nothing. */
const EventGroup event_groups[] = {
    {"sched",
     "sched_switch sched_waking sched_wakeup sched_wakeup_new sched_migrate_task "
     "sched_process_fork sched_process_exec sched_process_exit sched_process_free "
     "lttng_statedump_start", /* which tells that tracing has resumed */
     true},
    {"syscalls", NULL, false},
    {"statedump",
     "lttng_statedump_start lttng_statedump_end lttng_statedump_process_state "
     "lttng_statedump_process_pid_ns lttng_statedump_file_descriptor lttng_statedump_block_device",
     true},
    {"disk", "block_rq_*", true},
    {"irq", "irq_*", true},
    {"timers", "timer_hrtimer_expire_*", true},
    {"net", "net_dev_xmit net_if_receive_skb", false},
    {0},
};

const UstKind ust_kinds[] = {
    {"tracepoints", NULL},
    {"malloc", "liblttng-ust-libc-wrapper.so"},
    {"locks", "liblttng-ust-pthread-wrapper.so"},
    {"functions", "liblttng-ust-cyg-profile.so"},
    {0},
};

#define CACHE_MISSES(cache, operation)                                                             \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                       \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

const PerfCounter perf_counters[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, true},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, false},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, true},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, false},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, false},
    {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, CACHE_MISSES(L1D, READ), false},
    {"LLC-load-misses", PERF_TYPE_HW_CACHE, CACHE_MISSES(LL, READ), false},
    {"LLC-store-misses", PERF_TYPE_HW_CACHE, CACHE_MISSES(LL, WRITE), false},
    {"dTLB-load-misses", PERF_TYPE_HW_CACHE, CACHE_MISSES(DTLB, READ), false},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false},
    {"page-fault", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, true},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, false},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, false},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, false},
    {"migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, false},
    {0},
};

bool kprobe_parse(const char *text, Kprobe *kprobe, GError **error)
{
    if (!g_regex_match_simple(
            "^(0x[[:xdigit:]]{1,16}|[a-zA-Z_][\\w.]{0,200}(\\+(0x[[:xdigit:]]{1,8}|\\d{1,9}))?)\\z",
            text, G_REGEX_RAW, 0))
        return fail_usage(error, "a kprobe is SYMBOL, SYMBOL+OFFSET or 0xADDRESS, not '%s'", text);
    size_t length = g_ascii_isdigit(*text) ? 0 : strcspn(text, "+");
    *kprobe = (Kprobe){.offset = g_ascii_strtoull(text + length, NULL, 0)};
    memcpy(kprobe->symbol, text, length);
    return true;
}
