#include "session/lasting.h"

#include "base/error.h"
#include "base/scratch.h"
#include "session/belongings.h"
#include "session/child.h"
#include "session/daemons.h"
#include "session/setup.h"
#include "source/live.h"

#include <unistd.h>

enum { USUAL_CONTROL_PORT = 5342, USUAL_DATA_PORT = 5343 };
#define FOREIGN_RELAY_BYTES (UINT64_C(1) << 30)

static bool start(const char *name, const RecordOptions *options, const SessionOutput *output,
                  GError **error)
{
    if (!setup_session(name, options, output, 0, NULL, error))
        return false;
    bool started = control_start(name, error);
    if (!started)
        control_destroy(name);
    return started;
}

bool lasting_create_local(const RecordOptions *options, FILE *out, GError **error)
{
    g_autofree char *name = g_strdup_printf("lttngtop-local-%d", getpid());
    g_autofree char *folder = NULL;
    if (!control_reach(settings_want_kernel(options), error) ||
        (options->save && !(folder = setup_folder(options->save, true, error))) ||
        !start(name, options, &(SessionOutput){.kind = OUTPUT_FOLDER, .folder = folder}, error))
        return false;
    g_autofree char *path = control_output_of(name);
    g_autofree char *quoted = g_shell_quote(path ? path : "");
    fprintf(out, "Session %s is recording.\nStop it:  lttng destroy %s\nView it:  lttngtop %s\n",
            name, name, quoted);
    return true;
}

static bool create_on_relay(const RecordOptions *options, const char *address, FILE *out,
                            GError **error)
{
    g_autofree char *name = g_strdup_printf("lttngtop-live-%d", getpid());
    g_autoptr(LiveUrl) relay = live_url_parse(address, error);
    if (!relay || !start(name, options,
                         &(SessionOutput){OUTPUT_RELAY, NULL, relay->relay, USUAL_CONTROL_PORT,
                                          USUAL_DATA_PORT, FOREIGN_RELAY_BYTES},
                         error))
        return false;
    g_autofree char *url = setup_url(relay->relay, relay->port, name);
    fprintf(out, "Session %s is recording.\nView it:  lttngtop -r %s\nStop it:  lttng destroy %s\n",
            name, url, name);
    return true;
}

static bool create_with_relay(const RecordOptions *options, const char *home, uint64_t limit,
                              FILE *out, GError **error)
{
    g_autofree char *name = g_strdup_printf(ON_DEMAND_PREFIX "%d", getpid());
    Relay relay = {0};
    if (!relay_start(&relay, home, home, true, error) ||
        !setup_session(name, options,
                       &(SessionOutput){OUTPUT_RELAY, NULL, "127.0.0.1", relay.control_port,
                                        relay.data_port, limit},
                       relay.pid, NULL, error)) {
        child_end(&relay.pid, true);
        return false;
    }
    g_autofree char *url = setup_url("127.0.0.1", relay.live_port, name);
    g_autofree char *quoted = g_shell_quote(home);
    fprintf(out,
            "Session %s records whenever lttngtop views it.\nView it:  lttngtop -r %s\n"
            "Stop it:  lttng destroy %s; kill %d; rm -rf %s\n",
            name, url, name, relay.pid, quoted);
    return true;
}

bool lasting_create_live(const RecordOptions *options, const char *relay, FILE *out, GError **error)
{
    if (!control_reach(settings_want_kernel(options), error))
        return false;
    if (relay)
        return create_on_relay(options, relay, out, error);
    uint64_t limit;
    g_autofree char *home = belongings_folder(&limit, error);
    bool created = home && create_with_relay(options, home, limit, out, error);
    if (created)
        belongings_disown(home);
    else
        scratch_remove(home);
    return created;
}
