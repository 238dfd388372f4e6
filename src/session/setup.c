#include "session/setup.h"

#include "base/error.h"
#include "base/time.h"
#include "session/channels.h"
#include "session/ust.h"
#include "source/live.h"

#include <errno.h>
#include <unistd.h>

#define USUAL_LIVE_TIMER (250 * MILLISECOND)

/* Streams are made when a session starts and a program registers. It has no events yet. */
static bool make_streams(const char *name, const RecordOptions *options, GStrv *environment,
                         GError **error)
{
    if (!control_start(name, error))
        return false;
    g_auto(GStrv) made = options->ust ? ust_rehearse(options, error) : NULL;
    if (options->ust && !made)
        return false;
    if (environment && !*environment)
        *environment = g_steal_pointer(&made);
    return control_stop(name, true, error);
}

bool setup_session(const char *name, const RecordOptions *options, const SessionOutput *output,
                   GPid relay, GStrv *environment, GError **error)
{
    if (!ust_check_followed(options, error) ||
        !control_create(name, output, options->live_timer ? options->live_timer : USUAL_LIVE_TIMER,
                        error))
        return false;
    bool made = channels_add(name, options, output, error) &&
                make_streams(name, options, environment, error) &&
                channels_enable(name, options, relay, error);
    if (!made)
        control_destroy(name);
    return made;
}

char *setup_folder(const char *path, bool fresh, GError **error)
{
    g_autoptr(GDir) listing = fresh ? g_dir_open(path, 0, NULL) : NULL;
    if (listing && g_dir_read_name(listing))
        (void)fail(error, "%s is not empty; name a new folder", path);
    else if (g_mkdir_with_parents(path, 0700) != 0 || access(path, W_OK | X_OK) != 0)
        (void)fail(error, "cannot write in %s: %s", path, g_strerror(errno));
    else
        return g_canonicalize_filename(path, NULL);
    return NULL;
}

char *setup_url(const char *relay, int port, const char *name)
{
    return live_url_format(
        &(LiveUrl){(char *)relay, port, (char *)g_get_host_name(), (char *)name});
}
