#include "session/keeper.h"

#include "base/error.h"
#include "base/scratch.h"
#include "session/child.h"
#include "session/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHECK_MS = 1000, DISMISS_MS = 10 * 1000 };

typedef struct {
    Relay relay;
    char failure[512];
} Answer;

G_NORETURN static void keep(int line, const char *home, const char *output,
                            const char *const *sessions)
{
    prctl(PR_SET_NAME, "lttngtop-keeper");
    setsid();
    for (int fd = STDIN_FILENO, null = open("/dev/null", O_RDWR); fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    Answer answer = {0};
    GError *error = NULL;
    if (!relay_start(&answer.relay, home, output, false, &error))
        g_strlcpy(answer.failure, error->message, sizeof answer.failure);
    send(line, &answer, sizeof answer, MSG_NOSIGNAL);

    while (poll(&(struct pollfd){line, POLLIN, 0}, 1, CHECK_MS) <= 0) {
        if (child_ends(&answer.relay.pid, 0, NULL))
            _exit(1);
    }
    for (; *sessions; sessions++) {
        if (control_stop(*sessions, false, NULL))
            control_destroy(*sessions);
    }
    child_end(&answer.relay.pid, true);
    scratch_remove(home);
    _exit(0);
}

bool keeper_start(Keeper *keeper, Relay *relay, const char *home, const char *output,
                  const char *const *sessions, GError **error)
{
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        return fail(error, "cannot start a relay daemon: %s", g_strerror(errno));
    close(ends[pid != 0]);
    if (pid == 0)
        keep(ends[1], home, output, sessions);
    *keeper = (Keeper){pid, ends[0]};
    Answer answer = {.failure = "the relay daemon's keeper has died"};
    while (recv(keeper->line, &answer, sizeof answer, 0) < 0 && errno == EINTR)
        continue;
    *relay = answer.relay;
    return !*answer.failure || fail(error, "%s", answer.failure);
}

void keeper_dismiss(Keeper *keeper)
{
    if (!keeper->pid)
        return;
    close(keeper->line);
    if (!child_ends(&keeper->pid, DISMISS_MS, NULL))
        child_end(&keeper->pid, false);
}
