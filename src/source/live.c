/* A live session, through Babeltrace's lttng-live source. A worker lasts for one connection. */
#include "source/live.h"

#include "base/error.h"
#include "source/drain.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RETRY_MS = 40,
    REJOIN_MS = 500,
    REJOIN_TRIES = 60,    /* at a relay that answers, before its session counts as ended */
    DEAD_SECONDS = 15,    /* a relay's machine that is silent for so long is gone */
    FEW_DESCRIPTORS = 32, /* a new worker has no more */
};

/* Babeltrace would wait for ever on a connection whose other end has vanished. */
static void watch_connections(void)
{
    for (int fd = 0; fd < FEW_DESCRIPTORS; fd++) {
        if (setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){DEAD_SECONDS * 1000},
                       sizeof(int)) != 0)
            continue;
        setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
        setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){DEAD_SECONDS / 3}, sizeof(int));
        setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){DEAD_SECONDS / 3}, sizeof(int));
    }
}

typedef struct {
    int64_t timer;
    bool attached;
} Viewer;

static void announce(Worker *worker, void *data)
{
    Viewer *viewer = data;
    viewer->attached = true;
    watch_connections();
    link_send(worker->link, MESSAGE_ATTACHED, 0, &viewer->timer, sizeof viewer->timer);
}

/* Fails only in attaching. A connection that breaks later leaves the piece without its end. */
static bool view(Worker *worker, const char *shown, const LiveUrl *route, int64_t timer,
                 GError **error)
{
    const bt_component_class_source *source = graph_find_source("ctf", "lttng-live", false, error);
    if (!source)
        return false;
    if (!graph_reads_ctf2())
        live_make_room();
    g_autofree char *address = live_url_format(route);
    bt_value *parameters = graph_inputs(address);
    bt_value_map_insert_string_entry(parameters, "session-not-found-action", "fail");
    g_autoptr(GError) cause = NULL;
    Graph *graph = graph_open(source, parameters, true, worker->verbose, &cause);
    bt_value_put_ref(parameters);

    Viewer viewer = {.timer = timer};
    if (graph && drain_graph(worker, graph, (Drain){RETRY_MS, announce, &viewer}, &cause)) {
        link_send(worker->link, MESSAGE_END, 0, NULL, 0);
        return true;
    }
    if (!viewer.attached)
        return fail(error, "cannot attach to %s: %s", shown, cause->message);
    if (worker->verbose)
        g_printerr("%s: %s\n", shown, cause->message);
    return true;
}

static bool attach(Worker *worker, GVariant *job, bool from_beginning, GError **error)
{
    const char *shown = g_variant_get_bytestring(job);
    g_autoptr(LiveUrl) url = live_url_parse(shown, error);
    g_autoptr(GPtrArray) sessions = url ? live_sessions_here(url, error) : NULL;
    const LiveSession *session = sessions ? live_vacancy(sessions, url, error) : NULL;
    if (!session)
        return false;
    LiveUrl route = *url;
    if (from_beginning)
        route = (LiveUrl){"127.0.0.1", live_rewind(url, error), url->host, url->session};
    return route.port && view(worker, shown, &route, session->timer, error);
}

bool serve_live(Worker *worker, GVariant *job, GError **error)
{
    return attach(worker, job, false, error);
}

bool serve_live_from_beginning(Worker *worker, GVariant *job, GError **error)
{
    return attach(worker, job, true, error);
}

/* A worker that ends without a word is replaced, so that is how this one tries again. */
bool serve_live_again(Worker *worker, GVariant *job, GError **error)
{
    const char *shown = g_variant_get_bytestring(job);
    g_autoptr(LiveUrl) url = live_url_parse(shown, error);
    for (int tries = 0; url && tries < REJOIN_TRIES;) {
        link_pause(worker->link, REJOIN_MS);
        alarm(DEAD_SECONDS);
        g_autoptr(GPtrArray) sessions = live_sessions_here(url, NULL);
        alarm(0);
        const LiveSession *session = sessions ? live_session_named(sessions, url) : NULL;
        if (session && !session->viewers) {
            view(worker, shown, url, session->timer, NULL);
            return true;
        }
        tries = sessions && !session ? tries + 1 : 0;
    }
    link_send(worker->link, MESSAGE_END, 0, NULL, 0);
    return url != NULL;
}
