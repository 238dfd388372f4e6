/* The live sessions that a relay daemon offers, and their addresses. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* net://RELAY[:PORT][/host/HOST/SESSION] */
typedef struct {
    char *relay;
    int port;
    char *host, *session; /* both NULL in the address of a relay alone */
} LiveUrl;

/* "net://" may be left out. */
LiveUrl *live_url_parse(const char *text, GError **error);
void live_url_free(LiveUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveUrl, live_url_free)

char *live_url_format(const LiveUrl *url);

typedef struct {
    char *host, *name;
    int64_t timer; /* how often its tracer sends what it has */
    uint64_t streams, viewers;
} LiveSession;

/* Asks the relay, through a worker. Gives an array of LiveSession. */
GPtrArray *live_sessions(const LiveUrl *url, bool verbose, GError **error);

/* The session that the address names; NULL with an error when a viewer cannot attach to it. */
const LiveSession *live_vacancy(const GPtrArray *sessions, const LiveUrl *url, GError **error);

/* For the workers. */

GPtrArray *live_sessions_here(const LiveUrl *url, GError **error);
const LiveSession *live_session_named(const GPtrArray *sessions, const LiveUrl *url);

/* Gives a loopback port whose first viewer reaches the relay, and starts at its oldest packets. */
int live_rewind(const LiveUrl *url, GError **error);

/* Keeps Babeltrace 2.0 from overrunning an array when the metadata grows. For a worker. */
void live_make_room(void);
