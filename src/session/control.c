#include "session/control.h"

#include "base/error.h"
#include "base/time.h"

#include <lttng/lttng.h>
#include <unistd.h>

#define SYSTEM_DAEMON_FOLDER "/var/run/lttng"
#define OR_DEMO "; or try --demo"

enum { FLUSH_SECONDS = 60, FLUSH_STEP_US = 5000 };

/* Without this, liblttng-ctl writes its own messages across the screen. */
extern int lttng_opt_quiet;

static bool is_reachable(void)
{
    lttng_opt_quiet = 1;
    return lttng_session_daemon_alive() == 1;
}

static const char *as_root(void)
{
    return geteuid() == 0 ? "" : "sudo ";
}

static bool explain_absence(bool kernel, GError **error)
{
    g_autofree char *installed = g_find_program_in_path("lttng-sessiond");
    if (kernel && geteuid() != 0 &&
        access(SYSTEM_DAEMON_FOLDER "/client-lttng-sessiond", F_OK) == 0)
        return fail(error,
                    "tracing the kernel takes the group 'tracing': run 'sudo usermod -aG tracing "
                    "%s' and log in again" OR_DEMO,
                    g_get_user_name());
    if (!installed)
        return fail(error, "LTTng is not installed: run '%sapt install lttng-tools%s'" OR_DEMO,
                    as_root(), kernel ? " lttng-modules-dkms" : "");
    return fail(error, "no session daemon%s is running: run '%slttng-sessiond --daemonize'" OR_DEMO,
                kernel ? " for the kernel" : "", kernel ? as_root() : "");
}

bool control_reach(bool kernel, GError **error)
{
    return is_reachable() || explain_absence(kernel, error);
}

void control_shun_system_daemon(void)
{
    lttng_set_tracing_group(":"); /* no group can have this name */
}

bool control_check(int result, const char *doing, GError **error)
{
    if (result == -LTTNG_ERR_NEED_ROOT_SESSIOND)
        return explain_absence(true, error);
    if (result == -LTTNG_ERR_KERN_NA || result == -LTTNG_ERR_KERN_VERSION)
        return fail(error,
                    "the session daemon has no kernel tracer: run '%sapt install "
                    "lttng-modules-dkms' and restart it" OR_DEMO,
                    as_root());
    return result >= 0 || fail(error, "cannot %s: %s", doing, lttng_strerror(result));
}

static struct lttng_session_descriptor *describe(const char *name, const SessionOutput *output,
                                                 int64_t live_timer)
{
    if (output->kind == OUTPUT_RING)
        return lttng_session_descriptor_snapshot_create(name);
    if (output->kind == OUTPUT_FOLDER)
        return lttng_session_descriptor_local_create(name, output->folder);
    g_autofree char *control = g_strdup_printf("tcp://%s:%d", output->relay, output->control_port);
    g_autofree char *data = g_strdup_printf("tcp://%s:%d", output->relay, output->data_port);
    return lttng_session_descriptor_live_network_create(name, control, data,
                                                        live_timer / MICROSECOND);
}

bool control_create(const char *name, const SessionOutput *output, int64_t live_timer,
                    GError **error)
{
    struct lttng_session_descriptor *descriptor = describe(name, output, live_timer);
    enum lttng_error_code code =
        descriptor ? lttng_create_session_ext(descriptor) : LTTNG_ERR_INVALID;
    lttng_session_descriptor_destroy(descriptor);
    return control_check(code == LTTNG_OK ? 0 : -(int)code, "create a session", error);
}

bool control_start(const char *name, GError **error)
{
    int result = lttng_start_tracing(name);
    return result == -LTTNG_ERR_TRACE_ALREADY_STARTED ||
           control_check(result, "start tracing", error);
}

/* The library's own wait sleeps a fifth of a second at a time, and never gives up. */
bool control_stop(const char *name, bool flush, GError **error)
{
    int result = lttng_stop_tracing_no_wait(name);
    result = result == -LTTNG_ERR_TRACE_ALREADY_STOPPED ? 0 : result;
    gint64 deadline = g_get_monotonic_time() + FLUSH_SECONDS * G_TIME_SPAN_SECOND;
    while (flush && result >= 0 && (result = lttng_data_pending(name)) > 0) {
        if (g_get_monotonic_time() > deadline)
            return fail(error, "the tracer has not delivered its last events in %d s",
                        FLUSH_SECONDS);
        g_usleep(FLUSH_STEP_US);
    }
    return control_check(result, "stop tracing", error);
}

void control_clear(const char *name)
{
    struct lttng_clear_handle *handle = NULL;
    if (lttng_clear_session(name, &handle) == LTTNG_OK)
        lttng_clear_handle_wait_for_completion(handle, FLUSH_SECONDS * 1000);
    lttng_clear_handle_destroy(handle);
}

void control_destroy(const char *name)
{
    struct lttng_destruction_handle *handle = NULL;
    if (lttng_destroy_session_ext(name, &handle) == LTTNG_OK)
        lttng_destruction_handle_wait_for_completion(handle, FLUSH_SECONDS * 1000);
    lttng_destruction_handle_destroy(handle);
}

char *control_snapshot(const char *name, const char *folder, GError **error)
{
    g_autofree char *label = NULL;
    g_autofree char *path = NULL;
    for (int number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(label);
        g_free(path);
        label = g_strdup_printf("snapshot-%d", number);
        path = g_build_filename(folder, label, NULL);
    }
    struct lttng_snapshot_output *output = lttng_snapshot_output_create();
    int result = lttng_snapshot_output_set_ctrl_url(path, output);
    if (result == 0)
        result = lttng_snapshot_record(name, output, 0);
    lttng_snapshot_output_destroy(output);
    return control_check(result, "save a snapshot", error) ? g_steal_pointer(&path) : NULL;
}

bool control_dump_state(const char *name)
{
    return lttng_regenerate_statedump(name) == 0;
}

static int list_sessions(struct lttng_session **sessions)
{
    *sessions = NULL;
    return is_reachable() ? lttng_list_sessions(sessions) : 0;
}

GStrv control_sessions(bool live_only)
{
    struct lttng_session *sessions;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int i = 0, count = list_sessions(&sessions); i < count; i++) {
        if (!live_only || sessions[i].live_timer_interval)
            g_strv_builder_add(names, sessions[i].name);
    }
    free(sessions);
    return g_strv_builder_end(names);
}

char *control_output_of(const char *name)
{
    struct lttng_session *sessions;
    char *path = NULL;
    for (int i = 0, count = list_sessions(&sessions); i < count && !path; i++)
        path = strcmp(sessions[i].name, name) == 0 ? g_strdup(sessions[i].path) : NULL;
    free(sessions);
    return path;
}
