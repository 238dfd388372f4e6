#include "base/interrupt.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_int pending;

static void note(int number)
{
    pending = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (numbers[i] != SIGHUP || action.sa_handler != SIG_IGN) /* nohup keeps its meaning */
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note}, NULL);
    }
}

int interrupt_pending(void)
{
    return pending;
}

void interrupt_clear(void)
{
    pending = 0;
}

void interrupt_obey(void)
{
    if (pending) {
        signal(pending, SIG_DFL);
        raise(pending);
    }
}
