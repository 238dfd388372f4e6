#include "session/daemons.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/loopback.h"
#include "session/child.h"
#include "session/control.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_MS = 30 * 1000, STEP_MS = 10 };

typedef struct {
    const char *const *argv;
    const char *home;
    GPid parent;
    int death_signal;
    bool (*is_ready)(const void *data);
    const void *data;
} Launch;

static void detach(gpointer data)
{
    const Launch *launch = data;
    setsid();
    umask(077);
    child_prepare(launch->parent, launch->death_signal);
}

static bool explain_failure(const char *program, const char *log, GError **error)
{
    g_autofree char *said = NULL;
    if (g_file_get_contents(log, &said, NULL, NULL))
        said[strcspn(said, "\n")] = '\0';
    return fail(error, "%s did not start%s%s", program, said && *said ? ": " : "",
                said ? said : "");
}

static bool start(Launch launch, GPid *pid, GError **error)
{
    const char *program = launch.argv[0];
    g_autofree char *installed = g_find_program_in_path(program);
    if (!installed)
        return fail(error, "%s is not installed: run 'sudo apt install lttng-tools'; or try --demo",
                    program);
    g_autofree char *log = g_strdup_printf("%s/%s.log", launch.home, program);
    int said = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (said < 0)
        return fail(error, "cannot write %s: %s", log, g_strerror(errno));
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LTTNG_HOME", launch.home, TRUE);
    environment = g_environ_setenv(environment, "LTTNG_RELAYD_HEALTH", "health", TRUE);
    launch.parent = getpid();
    bool spawned = g_spawn_async_with_pipes_and_fds(
        launch.home, launch.argv, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_STDIN_FROM_DEV_NULL |
            G_SPAWN_STDOUT_TO_DEV_NULL,
        detach, &launch, -1, -1, said, NULL, NULL, 0, pid, NULL, NULL, NULL, error);
    close(said);
    for (int waited = 0; spawned && !launch.is_ready(launch.data); waited += STEP_MS) {
        if (child_ends(pid, STEP_MS, NULL) || waited > START_MS || interrupt_pending())
            return explain_failure(program, log, error);
    }
    return spawned;
}

/* Another user could have taken a port since we found it free. */
static bool relay_is_ready(const void *data)
{
    const Relay *relay = data;
    return loopback_is_ours(relay->live_port) && loopback_is_ours(relay->control_port) &&
           loopback_is_ours(relay->data_port);
}

bool relay_start(Relay *relay, const char *home, const char *output, bool lasting, GError **error)
{
    int *ports[] = {&relay->control_port, &relay->data_port, &relay->live_port};
    int sockets[G_N_ELEMENTS(ports)];
    char urls[G_N_ELEMENTS(ports)][32];
    bool found = true;
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
        sockets[i] = loopback_bind(ports[i]);
        found = found && (sockets[i] >= 0 ||
                          fail(error, "cannot get a port on 127.0.0.1: %s", g_strerror(errno)));
        g_snprintf(urls[i], sizeof urls[i], "tcp://127.0.0.1:%d", *ports[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
        if (sockets[i] >= 0)
            close(sockets[i]);
    }
    const char *argv[] = {"lttng-relayd", "--control-port", urls[0],    "--data-port", urls[1],
                          "--live-port",  urls[2],          "--output", output,        NULL};
    return found && start((Launch){argv, home, 0, lasting ? 0 : SIGKILL, relay_is_ready, relay},
                          &relay->pid, error);
}

static bool daemon_is_ready(G_GNUC_UNUSED const void *unused)
{
    g_auto(GStrv) sessions = control_sessions(false); /* it answers once it is whole */
    return control_reach(false, NULL);
}

bool private_daemon_start(GPid *pid, const char *home, GError **error)
{
    const char *argv[] = {"lttng-sessiond", "--no-kernel", NULL};
    g_setenv("LTTNG_HOME", home, TRUE);
    control_shun_system_daemon();
    return start((Launch){argv, home, 0, SIGTERM, daemon_is_ready, NULL}, pid, error);
}
