#include "session/visit.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "report/report.h"
#include "session/control.h"
#include "session/lasting.h"
#include "source/live.h"
#include "ui/ui.h"

bool visit_names_only_relays(char **addresses)
{
    for (char **address = addresses; *address; address++) {
        g_autoptr(LiveUrl) url = live_url_parse(*address, NULL);
        if (!url || url->session)
            return false;
    }
    return true;
}

static LiveUrl url_of(const LiveUrl *relay, const LiveSession *session)
{
    return (LiveUrl){relay->relay, relay->port, session->host, session->name};
}

static GStrv describe(const LiveUrl *relay, const GPtrArray *sessions)
{
    GStrv lines = g_new0(char *, sessions->len + 1);
    for (guint i = 0; i < sessions->len; i++) {
        const LiveSession *session = sessions->pdata[i];
        LiveUrl url = url_of(relay, session);
        g_autofree char *address = live_url_format(&url);
        lines[i] = g_strdup_printf("%s  (timer %s, %" G_GUINT64_FORMAT " streams, %s)", address,
                                   units_duration(session->timer).text, session->streams,
                                   session->viewers ? "has a viewer" : "free");
    }
    return lines;
}

bool visit_list(char **addresses, bool verbose, FILE *out, GError **error)
{
    for (char **address = addresses; *address; address++) {
        g_autoptr(LiveUrl) relay = live_url_parse(*address, error);
        g_autoptr(GPtrArray) sessions = relay ? live_sessions(relay, verbose, error) : NULL;
        if (!sessions)
            return false;
        g_auto(GStrv) lines = describe(relay, sessions);
        for (char **line = lines; *line; line++) {
            g_autofree char *safe = text_safe(*line);
            fprintf(out, "%s\n", safe);
        }
        if (!sessions->len)
            report_note("%s has no live session", *address);
    }
    return true;
}

static const LiveSession *choose(const char *address, const LiveUrl *relay,
                                 const GPtrArray *sessions, bool ask, GError **error)
{
    g_auto(GStrv) lines = describe(relay, sessions);
    int choice = -1;
    if (!sessions->len)
        (void)fail(error, "%s has no live session; --create-live-session makes one", address);
    else if (ask)
        choice = ui_choose("Live sessions", (const char *const *)lines, (int)sessions->len);
    else if (sessions->len == 1)
        choice = 0;
    else
        (void)fail_usage(error, "%s has %u live sessions; 'lttngtop -r %s' lists them", address,
                         sessions->len, address);
    return choice < 0 ? NULL : sessions->pdata[choice];
}

static char *resolve(const char *address, bool ask, bool verbose, GError **error)
{
    g_autoptr(LiveUrl) given = live_url_parse(address, error);
    g_autoptr(GPtrArray) sessions = given ? live_sessions(given, verbose, error) : NULL;
    if (!sessions)
        return NULL;
    LiveUrl url = *given;
    if (!url.session) {
        const LiveSession *chosen = choose(address, given, sessions, ask, error);
        if (!chosen)
            return NULL;
        url = url_of(given, chosen);
    }
    return live_vacancy(sessions, &url, error) ? live_url_format(&url) : NULL;
}

GStrv visit_resolve(char **addresses, bool ask, bool verbose, GError **error)
{
    g_auto(GStrv) urls = g_new0(char *, g_strv_length(addresses) + 1);
    for (guint count = 0; *addresses; addresses++) {
        g_autofree char *url = resolve(*addresses, ask, verbose, error);
        if (!url)
            return NULL;
        if (!g_strv_contains((const char *const *)urls, url))
            urls[count++] = g_steal_pointer(&url);
    }
    return g_steal_pointer(&urls);
}

/* The name of the session, if our daemon has it. */
static char *local_name(const char *address)
{
    g_autoptr(LiveUrl) url = live_url_parse(address, NULL);
    if (!url || g_strcmp0(url->host, g_get_host_name()) != 0)
        return NULL;
    g_auto(GStrv) names = control_sessions(true);
    return g_strv_contains((const char *const *)names, url->session) ? g_strdup(url->session)
                                                                     : NULL;
}

void visit_arrive(char **urls)
{
    for (char **url = urls; *url; url++) {
        g_autofree char *name = local_name(*url);
        bool dumped = name && control_dump_state(name);
        if (name && !dumped && g_str_has_prefix(name, ON_DEMAND_PREFIX))
            control_start(name, NULL); /* which dumps the state too */
    }
}

void visit_leave(char **urls)
{
    for (char **url = urls; *url; url++) {
        g_autofree char *name = local_name(*url);
        if (name && g_str_has_prefix(name, ON_DEMAND_PREFIX) && control_stop(name, true, NULL))
            control_clear(name);
    }
}
