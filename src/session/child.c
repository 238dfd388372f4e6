#include "session/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_MS = 3000, STEP_MS = 5 };

void child_prepare(GPid parent, int death_signal)
{
    static const int changed[] = {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ, SIGUSR1};
    for (size_t i = 0; i < G_N_ELEMENTS(changed); i++)
        signal(changed[i], SIG_DFL);
    prctl(PR_SET_PDEATHSIG, death_signal);
    if (getppid() != parent)
        _exit(1);
}

bool child_ends(GPid *pid, int milliseconds, int *status)
{
    for (; *pid && waitpid(*pid, status, WNOHANG) == 0; milliseconds -= STEP_MS) {
        if (milliseconds <= 0)
            return false;
        g_usleep(STEP_MS * G_TIME_SPAN_MILLISECOND);
    }
    *pid = 0;
    return true;
}

void child_end(GPid *pid, bool group)
{
    if (!*pid)
        return;
    GPid target = group ? -*pid : *pid;
    kill(target, SIGTERM);
    kill(target, SIGCONT);
    if (child_ends(pid, GRACE_MS, NULL))
        return;
    kill(target, SIGKILL);
    child_ends(pid, GRACE_MS, NULL);
}
