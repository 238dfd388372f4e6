#include "source/link.h"

#include "base/error.h"
#include "base/scratch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKER_NAME "lttngtop-worker"

enum { WORKER_SOCKET = 3, WORKER_MEMORY = 4, RING_SIZE = 8 * LINK_MAX_PAYLOAD };

/* The job follows this in the shared memory. */
typedef struct {
    uint8_t ring[RING_SIZE];
    Whereabouts whereabouts;
} Shared;

/* Positions count all the bytes that have gone through the ring. */
struct Link {
    int socket;
    GPid worker;
    Shared *shared;
    uint64_t position;
    uint64_t released; /* the reader has told the worker that it is done with these */
};

/* Both ends place a payload by this rule: it starts over where the ring's end is too near. */
static uint8_t *advance(Link *link, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    uint64_t left = RING_SIZE - link->position % RING_SIZE;
    link->position += (size > left ? left : 0) + size;
    return link->shared->ring + (link->position - size) % RING_SIZE;
}

static Shared *map_shared(int memory, size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    return shared == MAP_FAILED ? NULL : shared;
}

/* Keys such as Ctrl-C are for the reader, which then ends its workers. */
static void leave_terminal(G_GNUC_UNUSED gpointer unused)
{
    setpgid(0, 0);
}

static bool start_worker(Link *link, int socket, int memory, bool verbose, GError **error)
{
    const char *self = "/proc/self/exe";
    const char *argv[] = {access(self, X_OK) == 0 ? self : (const char *)getauxval(AT_EXECFN),
                          WORKER_NAME, NULL};
    const int ours[] = {socket, memory}, theirs[] = {WORKER_SOCKET, WORKER_MEMORY};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO |
                        G_SPAWN_STDOUT_TO_DEV_NULL | (verbose ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
    return g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, flags, leave_terminal, NULL, -1, -1,
                                            -1, ours, theirs, G_N_ELEMENTS(ours), &link->worker,
                                            NULL, NULL, NULL, error);
}

Link *link_spawn(GVariant *job, bool verbose, GError **error)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(job));
    ssize_t size = (ssize_t)g_variant_get_size(boxed);
    Link *link = g_new0(Link, 1);
    int sockets[2] = {-1, -1};
    int memory = memfd_create(WORKER_NAME, MFD_CLOEXEC);
    bool started = memory >= 0 &&
                   pwrite(memory, g_variant_get_data(boxed), size, sizeof(Shared)) == size &&
                   (link->shared = map_shared(memory, sizeof(Shared))) &&
                   socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0;
    started = started ? start_worker(link, sockets[1], memory, verbose, error)
                      : fail(error, "cannot start a decoder: %s", g_strerror(errno));
    link->socket = sockets[0];
    if (sockets[1] >= 0)
        close(sockets[1]);
    if (memory >= 0)
        close(memory);
    if (!started)
        g_clear_pointer(&link, link_close);
    return link;
}

LinkStatus link_receive(Link *link, int timeout_ms, MessageHeader *header, const void **payload)
{
    if (link->position - link->released >= LINK_MAX_PAYLOAD) {
        link->released = link->position;
        send(link->socket, &link->released, sizeof link->released, MSG_NOSIGNAL);
    }
    if (poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, timeout_ms) <= 0)
        return LINK_QUIET;
    ssize_t length = recv(link->socket, header, sizeof *header, 0);
    if (length < 0 && errno == ECONNRESET) /* it left with our notes unread: its own still come */
        length = recv(link->socket, header, sizeof *header, 0);
    if (length != sizeof *header || header->size > LINK_MAX_PAYLOAD)
        return LINK_CLOSED;
    *payload = advance(link, header->size);
    return LINK_MESSAGE;
}

void link_close(Link *link)
{
    if (link->worker) {
        kill(link->worker, SIGKILL);
        while (waitpid(link->worker, NULL, 0) < 0 && errno == EINTR)
            continue;
        if (*link->shared->whereabouts.scratch)
            scratch_remove(link->shared->whereabouts.scratch);
    }
    if (link->shared)
        munmap(link->shared, sizeof(Shared));
    if (link->socket >= 0)
        close(link->socket);
    g_free(link);
}

Link *link_adopt(int argc, char **argv, GVariant **job)
{
    static Link link = {.socket = WORKER_SOCKET};
    struct stat status;
    if (argc != 1 || strcmp(argv[0], WORKER_NAME) != 0 || fstat(WORKER_MEMORY, &status) != 0 ||
        (size_t)status.st_size <= sizeof(Shared) ||
        !(link.shared = map_shared(WORKER_MEMORY, status.st_size)))
        return NULL;
    prctl(PR_SET_NAME, WORKER_NAME);
    size_t size = status.st_size - sizeof(Shared);
    g_autoptr(GBytes) bytes = g_bytes_new(link.shared + 1, size);
    g_autoptr(GVariant) boxed = g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, TRUE);
    *job = g_variant_get_variant(boxed);
    return &link;
}

void link_exit(Link *link)
{
    char *scratch = link->shared->whereabouts.scratch;
    if (*scratch)
        scratch_remove(scratch);
    *scratch = '\0';
    _exit(0);
}

static void await_release(Link *link)
{
    ssize_t length = recv(link->socket, &link->released, sizeof link->released, 0);
    if (length == 0 || (length < 0 && errno != EINTR))
        link_exit(link);
}

void link_send(Link *link, MessageKind kind, uint32_t piece, const void *payload, size_t size)
{
    MessageHeader header = {kind, piece, MIN(size, LINK_MAX_PAYLOAD)};
    uint8_t *place = advance(link, header.size);
    while (link->position - link->released > RING_SIZE)
        await_release(link);
    if (size)
        memcpy(place, payload, header.size);
    if (send(link->socket, &header, sizeof header, MSG_NOSIGNAL) < 0)
        link_exit(link);
}

void link_pause(Link *link, int milliseconds)
{
    if (poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, milliseconds) > 0)
        await_release(link);
}

Whereabouts *link_whereabouts(Link *link)
{
    return &link->shared->whereabouts;
}
