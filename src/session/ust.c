#include "session/ust.h"

#include "base/error.h"
#include "base/text.h"
#include "session/control.h"

#include <dlfcn.h>
#include <errno.h>
#include <lttng/lttng.h>
#include <sys/wait.h>
#include <unistd.h>

/* A program waits this long for the daemon's word before it runs untraced. */
#define REGISTER_MS "30000"

/* These follow fork() and dlopen(). */
static const char *const companions[] = {"liblttng-ust-fork.so", "liblttng-ust-dl.so"};

static GPtrArray *libraries_for(const RecordOptions *options, int version)
{
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(companions); i++)
        g_ptr_array_add(libraries, g_strdup_printf("%s.%d", companions[i], version));
    for (unsigned i = 0; options->program && ust_kinds[i].name; i++) {
        if (options->ust >> i & 1 && ust_kinds[i].library)
            g_ptr_array_add(libraries, g_strdup_printf("%s.%d", ust_kinds[i].library, version));
    }
    return libraries;
}

static bool can_load(const GPtrArray *libraries)
{
    pid_t child = fork();
    if (child == 0) {
        setenv("LTTNG_UST_REGISTER_TIMEOUT", REGISTER_MS, 1);
        for (guint i = 0; i < libraries->len; i++) {
            if (!dlopen(libraries->pdata[i], RTLD_LAZY))
                _exit(1);
        }
        _exit(0);
    }
    int status = 1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static GStrv environment_with(GPtrArray *libraries)
{
    const char *before = g_getenv("LD_PRELOAD");
    if (before && *before)
        g_ptr_array_add(libraries, g_strdup(before));
    g_ptr_array_add(libraries, NULL);
    g_autofree char *preload = g_strjoinv(":", (char **)libraries->pdata);
    GStrv environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, TRUE);
    environment = g_environ_setenv(environment, "LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
    return g_environ_setenv(environment, "LTTNG_UST_REGISTER_TIMEOUT", REGISTER_MS, FALSE);
}

GStrv ust_rehearse(const RecordOptions *options, GError **error)
{
    for (int version = 1; version >= 0; version--) { /* 0 until lttng-ust 2.12 */
        g_autoptr(GPtrArray) libraries = libraries_for(options, version);
        if (can_load(libraries))
            return environment_with(libraries);
    }
    (void)fail(error, "lttng-ust is not installed: run 'sudo apt install liblttng-ust1'");
    return NULL;
}

static int compare_tracepoints(const void *first, const void *second)
{
    const struct lttng_event *a = first, *b = second;
    return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid) : strcmp(a->name, b->name);
}

/* By process and name. Gives their number, or liblttng-ctl's negative result. */
static int list_tracepoints(struct lttng_event **tracepoints)
{
    struct lttng_handle *handle =
        lttng_create_handle(NULL, &(struct lttng_domain){.type = LTTNG_DOMAIN_UST});
    *tracepoints = NULL;
    int count = lttng_list_tracepoints(handle, tracepoints);
    lttng_destroy_handle(handle);
    if (count > 0)
        qsort(*tracepoints, count, sizeof **tracepoints, compare_tracepoints);
    return count;
}

static bool begins_process(const struct lttng_event *tracepoints, int index)
{
    return index == 0 || tracepoints[index].pid != tracepoints[index - 1].pid;
}

/* A program's descendants cannot be named beforehand, but those that run already are none. */
char *ust_filter(const RecordOptions *options)
{
    GString *filter = g_string_new(NULL);
    for (char **pid = options->followed; pid && *pid; pid++)
        g_string_append_printf(filter, "%s$ctx.vpid == %" G_GINT64_FORMAT,
                               filter->len ? " || " : "", g_ascii_strtoll(*pid, NULL, 10));
    struct lttng_event *tracepoints = NULL;
    for (int i = 0, count = options->program ? list_tracepoints(&tracepoints) : 0; i < count; i++) {
        if (begins_process(tracepoints, i))
            g_string_append_printf(filter, "%s$ctx.vpid != %d", filter->len ? " && " : "",
                                   tracepoints[i].pid);
    }
    free(tracepoints);
    return g_string_free(filter, filter->len == 0);
}

bool ust_check_followed(const RecordOptions *options, GError **error)
{
    struct lttng_event *tracepoints = NULL;
    int count = options->followed ? list_tracepoints(&tracepoints) : 0;
    bool known = true;
    for (char **pid = options->followed; known && pid && *pid; pid++) {
        known = false;
        for (int i = 0; i < count; i++)
            known |= tracepoints[i].pid == g_ascii_strtoll(*pid, NULL, 10);
        if (!known)
            (void)fail(error, "process %s has no tracepoints; --list-ust shows those that do",
                       *pid);
    }
    free(tracepoints);
    return known;
}

static void print_process(FILE *out, int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", pid);
    g_autofree char *name = NULL;
    g_file_get_contents(path, &name, NULL, NULL);
    g_autofree char *safe = text_safe(name ? g_strchomp(name) : "-");
    fprintf(out, "%d %s\n", pid, safe);
}

bool ust_list(FILE *out, GError **error)
{
    if (!control_reach(false, error))
        return false;
    struct lttng_event *tracepoints;
    int count = list_tracepoints(&tracepoints);
    for (int i = 0; i < count; i++) {
        if (begins_process(tracepoints, i))
            print_process(out, tracepoints[i].pid);
        g_autofree char *safe = text_safe(tracepoints[i].name);
        fprintf(out, "    %s (level %d)\n", safe, tracepoints[i].loglevel);
    }
    free(tracepoints);
    if (count == 0)
        fputs("No running program has tracepoints.\n", out);
    return control_check(count, "list the tracepoints", error);
}
