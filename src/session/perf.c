#include "session/perf.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel lists the generic events of a processor whose CPUs are all alike. */
static bool is_listed(const PerfCounter *counter)
{
    const char *name = counter->config == PERF_COUNT_HW_CPU_CYCLES ? "cpu-cycles"
                       : counter->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS
                           ? "branch-instructions"
                           : counter->name;
    g_autofree char *path = g_strconcat("/sys/bus/event_source/devices/cpu/events/", name, NULL);
    return counter->type == PERF_TYPE_HARDWARE && access(path, F_OK) == 0;
}

bool perf_counter_exists(const PerfCounter *counter)
{
    if (counter->type == PERF_TYPE_SOFTWARE)
        return access("/proc/sys/kernel/perf_event_paranoid", F_OK) == 0;
    struct perf_event_attr wanted = {
        .type = counter->type, .size = sizeof wanted, .config = counter->config, .disabled = 1};
    bool opened = false;
    for (int cpu = 0, cpus = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < cpus; cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &wanted, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0 && errno != ENODEV) /* which stands for a CPU that is offline */
            return (errno == EACCES || errno == EPERM) && is_listed(counter);
        if (fd >= 0)
            close(fd);
        opened |= fd >= 0;
    }
    return opened;
}
