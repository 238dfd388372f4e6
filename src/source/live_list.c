/* Addresses, and the list of a relay's sessions. */
#include "source/live.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "source/graph.h"
#include "source/worker.h"

#define SESSION_FORMAT "(^ay^ayxtt)"
#define SESSIONS_TYPE "a(ayayxtt)"

enum { DEFAULT_PORT = 5344, ANSWER_SECONDS = 15, STEP_MS = 100 };

LiveUrl *live_url_parse(const char *text, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?:net4?://)?([\\w.-]+)(?::(\\d{1,5}))?(?:/host/([^/]+)/([^/]+))?/?\\z",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_auto(GStrv) parts =
        g_regex_match(form, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
    guint count = parts ? g_strv_length(parts) : 0;
    guint64 port = DEFAULT_PORT;
    if (!parts || (count > 2 && *parts[2] &&
                   !g_ascii_string_to_unsigned(parts[2], 10, 1, G_MAXUINT16, &port, NULL))) {
        (void)fail_usage(error, "'%s' is not like net://RELAY[:PORT][/host/HOST/SESSION]", text);
        return NULL;
    }
    LiveUrl url = {g_strdup(parts[1]), (int)port, count > 4 ? g_strdup(parts[3]) : NULL,
                   count > 4 ? g_strdup(parts[4]) : NULL};
    return g_memdup2(&url, sizeof url);
}

void live_url_free(LiveUrl *url)
{
    g_free(url->relay);
    g_free(url->host);
    g_free(url->session);
    g_free(url);
}

char *live_url_format(const LiveUrl *url)
{
    GString *text = g_string_new("net://");
    g_string_append(text, url->relay);
    if (url->port != DEFAULT_PORT)
        g_string_append_printf(text, ":%d", url->port);
    if (url->session)
        g_string_append_printf(text, "/host/%s/%s", url->host, url->session);
    return g_string_free(text, FALSE);
}

static char *relay_of(const LiveUrl *url)
{
    return live_url_format(&(LiveUrl){.relay = url->relay, .port = url->port});
}

static void session_free(gpointer data)
{
    LiveSession *session = data;
    g_free(session->host);
    g_free(session->name);
    g_free(session);
}

static gint compare_sessions(gconstpointer first, gconstpointer second)
{
    const LiveSession *a = *(LiveSession *const *)first, *b = *(LiveSession *const *)second;
    int by_host = strcmp(a->host, b->host);
    return by_host ? by_host : strcmp(a->name, b->name);
}

static LiveSession *session_from(const bt_value *entry)
{
#define ENTRY(key) bt_value_map_borrow_entry_value_const(entry, key)
    LiveSession session = {g_strdup(bt_value_string_get(ENTRY("target-hostname"))),
                           g_strdup(bt_value_string_get(ENTRY("session-name"))),
                           (int64_t)bt_value_integer_unsigned_get(ENTRY("timer-us")) * MICROSECOND,
                           bt_value_integer_unsigned_get(ENTRY("stream-count")),
                           bt_value_integer_unsigned_get(ENTRY("client-count"))};
#undef ENTRY
    return g_memdup2(&session, sizeof session);
}

GPtrArray *live_sessions_here(const LiveUrl *url, GError **error)
{
    static const bt_component_class_source *source;
    if (!source && !(source = graph_find_source("ctf", "lttng-live", false, error)))
        return NULL;
    g_autofree char *relay = relay_of(url);
    bt_value *parameters = bt_value_map_create();
    bt_value_map_insert_string_entry(parameters, "url", relay);
    bt_query_executor *query = bt_query_executor_create(
        bt_component_class_source_as_component_class_const(source), "sessions", parameters);
    const bt_value *list = NULL;
    GPtrArray *sessions = NULL;
    if (bt_query_executor_query(query, &list) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK) {
        sessions = g_ptr_array_new_with_free_func(session_free);
        for (uint64_t i = 0; i < bt_value_array_get_length(list); i++)
            g_ptr_array_add(sessions,
                            session_from(bt_value_array_borrow_element_by_index_const(list, i)));
        g_ptr_array_sort(sessions, compare_sessions);
    } else {
        graph_fail(error);
        g_prefix_error(error, "cannot reach a relay daemon at %s: ", relay);
    }
    bt_value_put_ref(list);
    bt_query_executor_put_ref(query);
    bt_value_put_ref(parameters);
    return sessions;
}

bool serve_sessions(Worker *worker, GVariant *job, GError **error)
{
    g_autoptr(LiveUrl) url = live_url_parse(g_variant_get_bytestring(job), error);
    g_autoptr(GPtrArray) sessions = url ? live_sessions_here(url, error) : NULL;
    if (!sessions)
        return false;
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE(SESSIONS_TYPE));
    for (guint i = 0; i < sessions->len; i++) {
        const LiveSession *session = sessions->pdata[i];
        if (session->timer) /* the others only store their traces there */
            g_variant_builder_add(&list, SESSION_FORMAT, session->host, session->name,
                                  session->timer, session->streams, session->viewers);
    }
    g_autoptr(GVariant) answer = g_variant_ref_sink(g_variant_builder_end(&list));
    link_send(worker->link, MESSAGE_END, 0, g_variant_get_data(answer), g_variant_get_size(answer));
    return true;
}

static GPtrArray *read_answer(const void *payload, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(payload, size);
    g_autoptr(GVariant) list =
        g_variant_new_from_bytes(G_VARIANT_TYPE(SESSIONS_TYPE), bytes, FALSE);
    GPtrArray *sessions = g_ptr_array_new_with_free_func(session_free);
    for (gsize i = 0; i < g_variant_n_children(list); i++) {
        LiveSession *session = g_new(LiveSession, 1);
        g_variant_get_child(list, i, SESSION_FORMAT, &session->host, &session->name,
                            &session->timer, &session->streams, &session->viewers);
        g_ptr_array_add(sessions, session);
    }
    return sessions;
}

GPtrArray *live_sessions(const LiveUrl *url, bool verbose, GError **error)
{
    static const char *const no_spans[] = {NULL};
    g_autofree char *relay = relay_of(url);
    Link *link = link_spawn(g_variant_new(JOB_FORMAT, "sessions", (gint64)0, (gint64)0, verbose,
                                          no_spans, g_variant_new_bytestring(relay)),
                            verbose, error);
    if (!link)
        return NULL;
    MessageHeader header;
    const void *payload;
    LinkStatus status = LINK_QUIET;
    for (int left = ANSWER_SECONDS * 1000; left > 0 && status == LINK_QUIET && !interrupt_pending();
         left -= STEP_MS)
        status = link_receive(link, STEP_MS, &header, &payload);
    GPtrArray *sessions = NULL;
    if (status != LINK_MESSAGE)
        (void)fail(error, "%s does not answer as a relay daemon's live port does", relay);
    else if (header.kind == MESSAGE_FAILURE)
        (void)fail(error, "%.*s", (int)header.size, (const char *)payload);
    else
        sessions = read_answer(payload, header.size);
    link_close(link);
    return sessions;
}

const LiveSession *live_session_named(const GPtrArray *sessions, const LiveUrl *url)
{
    for (guint i = 0; i < sessions->len; i++) {
        const LiveSession *session = sessions->pdata[i];
        if (g_strcmp0(session->host, url->host) == 0 && g_strcmp0(session->name, url->session) == 0)
            return session;
    }
    return NULL;
}

const LiveSession *live_vacancy(const GPtrArray *sessions, const LiveUrl *url, GError **error)
{
    const LiveSession *session = live_session_named(sessions, url);
    g_autofree char *relay = relay_of(url);
    if (!session)
        (void)fail(error, "no live session '%s' of host '%s' is there; list them with -r %s",
                   url->session, url->host, relay);
    else if (session->viewers)
        (void)fail(error, "session '%s' of host '%s' has a viewer already, and %s allows only one",
                   url->session, url->host, relay);
    return session && !session->viewers ? session : NULL;
}
