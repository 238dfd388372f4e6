#include "session/recording.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/scratch.h"
#include "report/report.h"
#include "session/belongings.h"
#include "session/child.h"
#include "session/keeper.h"
#include "session/program.h"
#include "session/setup.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { INTERRUPT_GRACE_MS = 1000, FLIGHT_STEP_MS = 100 };
enum { LIVE, RING, SESSIONS };

struct Recording {
    const RecordOptions *options;
    Watching watching;
    enum { WAITING, TRACING, ENDED } phase;
    char *folder, *saved, *snapshots, *url;
    GPid daemon; /* a private one */
    Keeper keeper;
    Relay relay;
    char *sessions[SESSIONS]; /* the names of those that exist */
    Program *program;
};

static atomic_bool snapshot_asked;

static void ask_for_snapshot(G_GNUC_UNUSED int number)
{
    snapshot_asked = true;
}

/* Only the program's own descendants find a private daemon. Root can have none but the system's. */
static bool find_daemon(Recording *recording, GError **error)
{
    const RecordOptions *options = recording->options;
    bool kernel = settings_want_kernel(options);
    if (kernel && options->program && control_reach(true, NULL) && !belongings_in_first_namespace())
        return fail(error, "the kernel tracer cannot follow a program from inside a container");
    return options->program && !kernel && geteuid() != 0
               ? private_daemon_start(&recording->daemon, recording->folder, error)
               : control_reach(kernel, error);
}

static char *session_name(int which)
{
    g_autofree char *owner = belongings_name();
    return g_strconcat(owner, which == RING ? ".flight" : "", NULL);
}

static bool add_session(Recording *recording, int which, const SessionOutput *output,
                        GStrv *environment, GError **error)
{
    g_autofree char *name = session_name(which);
    if (!setup_session(name, recording->options, output, recording->relay.pid, environment, error))
        return false;
    recording->sessions[which] = g_steal_pointer(&name);
    return true;
}

static bool add_live(Recording *recording, uint64_t limit, GStrv *environment, GError **error)
{
    const char *save = recording->options->save;
    Relay *relay = &recording->relay;
    g_autofree char *live = session_name(LIVE);
    g_autofree char *ring = session_name(RING);
    if ((save && !(recording->saved = setup_folder(save, true, error))) ||
        !keeper_start(&recording->keeper, relay, recording->folder,
                      save ? recording->saved : recording->folder,
                      (const char *[]){live, ring, NULL}, error))
        return false;
    SessionOutput output = {.kind = OUTPUT_RELAY,
                            .relay = "127.0.0.1",
                            .control_port = relay->control_port,
                            .data_port = relay->data_port,
                            .limit = save ? 0 : limit};
    if (!add_session(recording, LIVE, &output, environment, error))
        return false;
    recording->url = setup_url(output.relay, relay->live_port, recording->sessions[LIVE]);
    return true;
}

static bool add_ring(Recording *recording, GStrv *environment, GError **error)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ask_for_snapshot, .sa_flags = SA_RESTART},
              NULL);
    return (recording->snapshots = setup_folder(recording->options->flight, false, error)) &&
           add_session(recording, RING, &(SessionOutput){.kind = OUTPUT_RING}, environment, error);
}

static bool set_up(Recording *recording, GError **error)
{
    const RecordOptions *options = recording->options;
    g_auto(GStrv) environment = NULL;
    uint64_t limit;
    if (options->program && !program_check(options->program[0], error))
        return false;
    belongings_sweep();
    return (recording->folder = belongings_folder(&limit, error)) &&
           find_daemon(recording, error) &&
           (recording->watching == WATCHED_BY_NOBODY ||
            add_live(recording, limit, &environment, error)) &&
           (!options->flight || add_ring(recording, &environment, error)) &&
           (!options->program ||
            (recording->program = program_prepare(
                 options->program, environment, recording->watching == WATCHED_ON_SCREEN, error)));
}

Recording *recording_open(const RecordOptions *options, Watching watching, GError **error)
{
    Recording *recording = g_new(Recording, 1);
    *recording = (Recording){.options = options, .watching = watching};
    if (!set_up(recording, error))
        g_clear_pointer(&recording, recording_close);
    return recording;
}

static bool end_session(Recording *recording, int which, bool flush, GError **error)
{
    g_autofree char *name = g_steal_pointer(&recording->sessions[which]);
    if (!name)
        return true;
    bool stopped = control_stop(name, flush, error);
    control_destroy(name);
    return stopped;
}

void recording_end(Recording *recording)
{
    if (recording->program)
        program_stop(recording->program);
    end_session(recording, LIVE, recording->saved && recording->keeper.pid, NULL);
    end_session(recording, RING, false, NULL);
}

void recording_close(Recording *recording)
{
    recording_end(recording);
    child_end(&recording->daemon, false);
    keeper_dismiss(&recording->keeper);
    scratch_remove(recording->folder);
    g_clear_pointer(&recording->program, program_free);
    if (recording->saved && recording->phase != WAITING) {
        report_note("the trace is in %s", recording->options->save);
    } else if (recording->saved) { /* it was empty, and has no event now */
        g_autofree char *ours = g_build_filename(recording->saved, g_get_host_name(), NULL);
        scratch_remove(ours);
    }
    g_free(recording->folder);
    g_free(recording->saved);
    g_free(recording->snapshots);
    g_free(recording->url);
    g_free(recording);
}

const char *recording_url(const Recording *recording)
{
    return recording->url;
}

/* Without the kernel's forks no child is known as one; but then the trace has little else. */
GPid recording_subject(const Recording *recording)
{
    return recording->program && settings_want_kernel(recording->options)
               ? program_pid(recording->program)
               : 0;
}

bool recording_set_tracing(Recording *recording, bool on, GError **error)
{
    if (recording->phase != TRACING)
        return fail(error, "the recording has %s",
                    recording->phase == ENDED ? "ended" : "not begun");
    for (int i = 0; i < SESSIONS; i++) {
        const char *name = recording->sessions[i];
        if (name && !(on ? control_start(name, error) : control_stop(name, false, error)))
            return false;
    }
    return true;
}

char *recording_snapshot(Recording *recording, GError **error)
{
    /* The ring has long overwritten the first dump, which names threads and descriptors. */
    control_dump_state(recording->sessions[RING]);
    return control_snapshot(recording->sessions[RING], recording->snapshots, error);
}

/* A failure here is no reason to stop recording. */
static void snapshot_and_tell(Recording *recording)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = recording_snapshot(recording, &error);
    if (recording->watching != WATCHED_ON_SCREEN)
        report_note("%s%s", folder ? "snapshot saved in " : "", folder ? folder : error->message);
}

static bool finish(Recording *recording, GError **error)
{
    recording->phase = ENDED;
    if (recording->sessions[RING]) {
        if (recording->program)
            snapshot_and_tell(recording);
        control_stop(recording->sessions[RING], false, NULL);
    }
    return end_session(recording, LIVE, true, error);
}

bool recording_poll(Recording *recording, bool attached, GError **error)
{
    Program *program = recording->program;
    if (recording->url && child_ends(&recording->keeper.pid, 0, NULL))
        return fail(error, "lttng-relayd has ended, and the recording with it");
    if (recording->phase == WAITING && attached) {
        recording->phase = TRACING;
        if (!recording_set_tracing(recording, true, error))
            return false;
        if (program)
            program_release(program);
    }
    if (recording->snapshots && atomic_exchange(&snapshot_asked, false))
        snapshot_and_tell(recording);
    if (recording->phase != TRACING)
        return true;
    if (interrupt_pending() == SIGINT) { /* a second one does not wait for the last events */
        interrupt_clear();
        if (program && !program_ends(program, INTERRUPT_GRACE_MS))
            program_stop(program);
        return finish(recording, error);
    }
    return !program || !program_ends(program, 0) || finish(recording, error);
}

bool recording_fly(Recording *recording, GError **error)
{
    /* A program keeps its input, and in the background a read would stop us. */
    bool keys = !recording->program && tcgetpgrp(STDIN_FILENO) == getpgrp();
    if (!recording_poll(recording, true, error))
        return false;
    report_note("recording in memory; %s'kill -USR1 %d' saves a snapshot", keys ? "Enter or " : "",
                getpid());
    while (recording->phase != ENDED) {
        char line[256];
        if (poll(&(struct pollfd){keys ? STDIN_FILENO : -1, POLLIN, 0}, 1, FLIGHT_STEP_MS) > 0)
            snapshot_asked = keys = read(STDIN_FILENO, line, sizeof line) > 0;
        if (!recording_poll(recording, true, error))
            return false;
        if (interrupt_pending() && interrupt_pending() != SIGINT)
            break;
    }
    return true;
}
