/*
 * A relay daemon can start a viewer at the oldest packets that it has, but Babeltrace always asks
 * for the newest. So its connection passes through here, where that one word is changed.
 */
#include "source/live.h"

#include "base/error.h"
#include "base/loopback.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

/* From the live protocol, whose numbers are big-endian. */
enum { COMMAND_ATTACH = 3, SEEK_BEGINNING = 1 };

typedef struct {
    uint64_t size; /* of what follows the version */
    uint32_t command, version;
    union {
        struct {
            uint64_t session, offset;
            uint32_t seek;
        } attach;
        uint8_t bytes[256];
    } body;
} Request;

/* A worker has one connection. */
static struct {
    int listener, viewer, relay;
} ends;

static bool receive(int socket, void *bytes, size_t size)
{
    return !size || recv(socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static bool pass_on(int socket, const void *bytes, size_t size)
{
    return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static void *pass_replies(G_GNUC_UNUSED void *unused)
{
    static uint8_t bytes[256 * 1024];
    ssize_t length;
    while ((length = recv(ends.relay, bytes, sizeof bytes, 0)) > 0 &&
           pass_on(ends.viewer, bytes, length))
        continue;
    shutdown(ends.viewer, SHUT_RDWR);
    return NULL;
}

static bool pass_request(void)
{
    Request request;
    size_t head = offsetof(Request, body);
    if (!receive(ends.viewer, &request, head))
        return false;
    uint64_t size = GUINT64_FROM_BE(request.size);
    if (size > sizeof request.body || !receive(ends.viewer, &request.body, size))
        return false;
    if (GUINT32_FROM_BE(request.command) == COMMAND_ATTACH)
        request.body.attach.seek = GUINT32_TO_BE(SEEK_BEGINNING);
    return pass_on(ends.relay, &request, head + size);
}

static void *pass_requests(G_GNUC_UNUSED void *unused)
{
    pthread_t replies;
    ends.viewer = accept(ends.listener, NULL, NULL);
    close(ends.listener);
    setsockopt(ends.viewer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (pthread_create(&replies, NULL, pass_replies, NULL) == 0) {
        while (pass_request())
            continue;
    }
    shutdown(ends.viewer, SHUT_RDWR);
    return NULL;
}

static bool connect_to_relay(const LiveUrl *url)
{
    g_autofree char *port = g_strdup_printf("%d", url->port);
    struct addrinfo *found, wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    errno = EHOSTUNREACH;
    if (getaddrinfo(url->relay, port, &wanted, &found) != 0)
        return false;
    ends.relay = socket(AF_INET, SOCK_STREAM, 0);
    bool connected = ends.relay >= 0 && connect(ends.relay, found->ai_addr, found->ai_addrlen) == 0;
    freeaddrinfo(found);
    return connected;
}

int live_rewind(const LiveUrl *url, GError **error)
{
    int port = 0;
    pthread_t requests;
    if (connect_to_relay(url) && (ends.listener = loopback_bind(&port)) >= 0 &&
        listen(ends.listener, 1) == 0 &&
        (errno = pthread_create(&requests, NULL, pass_requests, NULL)) == 0)
        return port;
    return fail(error, "cannot start from the beginning at %s: %s", url->relay, g_strerror(errno));
}
