/*
 * Who woke a thread. The thread on the CPU gets the blame only where no interrupt can have done it,
 * and a trace may not show them all: x86's timer is not among the IRQ handlers.
 */
#include "model/state.h"

enum {
    NO_DATA = -11,
    INTERRUPTED = -4,
    TIMER_EXPIRED = -62,
    TIMED_OUT = -110,
    FIRST_RESTART = -512
};

static TargetKind kind_in_call(const Model *model, const Task *task)
{
    uint32_t target = task->call.name ? task->call.target[0] : 0;
    return catalog_target(model->catalog, catalog_real_target(model->catalog, target))->kind;
}

/* Whether what one does is what the other waits for. */
static bool are_related(const Model *model, const Task *actor, const Task *sleeper)
{
    if (actor->exited)
        return true;
    if (actor->call.name == model->futex)
        return sleeper->call.name == model->futex;
    return kind_in_call(model, actor) == TARGET_PIPE && kind_in_call(model, sleeper) == TARGET_PIPE;
}

static bool waits_for_timer(const Model *model, const Task *sleeper)
{
    if (!sleeper->family->has_timer)
        return false;
    return sleeper->call.role == CALL_SLEEP || kind_in_call(model, sleeper) == TARGET_OTHER;
}

Waker waker_of(Model *model, const Scene *scene, const Task *sleeper)
{
    const Task *actor = scene->actor;
    Features features = scene->machine->features;
    uint32_t interrupt = interrupt_as_waker(model, scene->core);
    if (interrupt)
        return (Waker){.who = interrupt};

    if (sleeper->newborn && !sleeper->last_core && !task_is_idle(actor))
        return (Waker){.who = actor->id};

    /* A sched_wakeup on the sleeper's own CPU may be the far end of another CPU's request. */
    bool relayed =
        scene->record->kind == RECORD_WAKEUP && scene->record->wakeup.cpu == scene->core->number;
    if (task_is_idle(actor))
        return (Waker){relayed ? 0 : WAKER_IS_NAME | model->interrupt, .doubtful = true};
    if (actor == scene->machine->nobody)
        return (Waker){.doubtful = true};

    const char *call = catalog_text(model->catalog, actor->call.name);
    Waker waker = {actor->id, !(features & HAS_TIMERS),
                   actor->exited || (call && strstr(call, "kill"))};
    if (are_related(model, actor, sleeper))
        return waker;
    bool could_be_timer = !sleeper->call.name || waits_for_timer(model, sleeper) ||
                          !(actor->call.name || actor->kernel);
    if (relayed || !(features & HAS_IRQS) || (waker.doubtful && could_be_timer))
        return (Waker){.doubtful = true};
    return waker;
}

void sleep_state(Model *model, const Task *task, const Sleep *sleep, FactSink sink)
{
    state_span_to(model, sink,
                  SERIES(FACT_BLOCKED, task->id, sleep->call, sleep->target,
                         sleep->holder ? sleep->holder : sleep->waker.who),
                  sleep->from, sleep->to);
}

/* How the call ended tells whether it was a timer after all. */
void sleep_settle(Model *model, Task *task, int64_t result)
{
    Sleep *sleep = &task->sleep;
    if (!sleep->to)
        return;
    if (sleep->waker.doubtful && result != UNKNOWN) {
        bool signalled =
            result == INTERRUPTED || (result <= FIRST_RESTART && result > 2 * FIRST_RESTART);
        if (result == TIMED_OUT || result == TIMER_EXPIRED ||
            (result == 0 && task->call.role == CALL_SLEEP))
            sleep->waker.who = WAKER_IS_NAME | model->timer;
        else if (!(sleep->waker.who & WAKER_IS_NAME) &&
                 (result == NO_DATA || (signalled && !sleep->waker.signals)))
            sleep->waker.who = 0;
    } else if (sleep->waker.doubtful && task->call.role == CALL_SLEEP &&
               !(sleep->waker.who & WAKER_IS_NAME)) {
        sleep->waker.who = 0;
    }
    sleep_state(model, task, sleep, model->sink);
    sleep->to = 0;
}
