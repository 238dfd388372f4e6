/* Who has each CPU, and what the others wait for. */
#include "model/state.h"

static bool is_counted(const Core *core)
{
    return core->features & HAS_SWITCHES && !core->blind_feeds;
}

static void state_slice(Model *model, const Core *core, const Task *task, Time until, FactSink sink)
{
    if (!is_counted(core) || task_is_stand_in(task))
        return;
    Time begin = core->machine->first_event;
    state_span_to(model, sink, SERIES(FACT_RUN, task->id, core->id),
                  MAX(MAX(core->since, task->since), begin),
                  core->open_feeds ? until : MIN(until, core->until));
}

/* Without wakeups, a sleep cannot be told from the wait for a CPU that follows it. */
static bool has_wakeups(const Machine *machine)
{
    return machine->features & (HAS_WAKEUPS | HAS_WAKING);
}

static Sleep sleep_until(const Task *task, Time time)
{
    return (Sleep){.from = task->since,
                   .to = task_known_until(task, time),
                   .call = task->call.name,
                   .target = task->mutex       ? task->mutex
                             : task->call.name ? task->call.target[0]
                                               : 0,
                   .holder = task->mutex ? task->mutex_holder : 0};
}

static void state_runnable(Model *model, const Task *task, Time until, FactSink sink)
{
    state_span_to(model, sink, SERIES(FACT_RUNNABLE, task->id, task->core ? task->core->id : 0),
                  task->since, task_known_until(task, until));
}

void task_peek(Model *model, const Task *task, Time until, FactSink sink)
{
    sleep_state(model, task, &task->sleep, sink);
    if (task->state == TASK_RUNNABLE) {
        state_runnable(model, task, until, sink);
    } else if (task->state == TASK_BLOCKED && has_wakeups(task->machine)) {
        Sleep sleep = sleep_until(task, until);
        sleep_state(model, task, &sleep, sink);
    }
}

static void enter(Task *task, TaskState state, Time time)
{
    task->state = state;
    task->since = time;
}

/* Its CPU's slice has been stated, or belongs to nobody. */
static void vacate(Model *model, Core *core)
{
    Task *task = core->current;
    core->current = NULL;
    core->since = model->now;
    core->turn++;
    if (task && task_is_stand_in(task)) {
        call_abandon(model, task);
        files_release(model, task);
        task_free(task);
    } else if (task) {
        enter(task, TASK_UNKNOWN, model->now);
        task->last_core = core;
        if (core->open_feeds || !(core->features & HAS_SWITCHES))
            task_stamp(task);
    }
}

void core_lose_track(Model *model, Core *core)
{
    if (core->current)
        state_slice(model, core, core->current, model->now, model->sink);
    vacate(model, core);
}

void task_leave_scheduler(Model *model, Task *task)
{
    if (task->state == TASK_RUNNING)
        vacate(model, task->core);
    sleep_settle(model, task, UNKNOWN);
    /* It has run since, so when its wait ended is unknown, unless a gap cut that short. */
    if (task_known_until(task, model->now) < model->now)
        task_peek(model, task, model->now, model->sink);
    enter(task, TASK_UNKNOWN, model->now);
}

static void occupy(Model *model, Core *core, Task *task)
{
    if (task->state == TASK_RUNNING) { /* it left another CPU unseen */
        Core *other = task->core;
        if (other->open_feeds && !other->blind_feeds)
            state_oddity(model, core->machine, ODD_MISSING_SWITCH);
        else if (!other->open_feeds)
            state_slice(model, other, task, model->now, model->sink);
        uint32_t epoch = task->epoch;
        vacate(model, other);
        task->epoch = epoch;
    }
    task_check_sight(model, task);
    task->state = TASK_RUNNING;
    task->core = core;
    core->current = task;
}

Task *core_actor(Model *model, Core *core)
{
    if (!core->current && (!is_counted(core) || !core->open_feeds))
        return core->machine->nobody;
    if (!core->current) {
        core->current = task_new(model, core->machine, -1);
        task_stamp(core->current);
    }
    return core->current;
}

/* What a stand-in did, this thread did. */
static void inherit(Model *model, Task *task, Task *stand_in)
{
    catalog_thread(model->catalog, stand_in->id)->alias = task->id;
    if (stand_in->called) {
        call_abandon(model, task);
        task->call = stand_in->call;
        task->called = true;
    }
    task->clone_flags = stand_in->clone_flags;
    if (stand_in->family->cwd)
        task->family->cwd = stand_in->family->cwd;
    if (stand_in->files)
        files_share(model, stand_in, files_of(task));
    files_release(model, stand_in);
    task_free(stand_in);
}

/* An event shows that the task has the CPU. That is news only where no switch has told us. */
void core_reveal(Model *model, Core *core, Task *task)
{
    Task *current = core->current;
    if (current == task || task_is_stand_in(task) || core->blind_feeds)
        return;
    if (current && !task_is_stand_in(current)) {
        if (is_counted(core))
            return;
        vacate(model, core);
        current = NULL;
    }
    if (task->state != TASK_RUNNING && is_counted(core)) {
        task_peek(model, task, task_known_until(task, core->since), model->sink);
        task->sleep.to = 0;
        if (task->state == TASK_RUNNABLE && !task->last_core)
            task->since = task->settled; /* the wakeup found it running */
    }
    occupy(model, core, task);
    if (current)
        inherit(model, task, current);
}

void core_hand_over(Model *model, Core *core, Task *next)
{
    core_lose_track(model, core);
    occupy(model, core, next);
}

/* A CPU that never switches is known from the state dump, if just one thread was runnable on it. */
static Task *dumped_runner(Model *model, const Core *core)
{
    const Machine *machine = core->machine;
    if (core->switched || !machine->dump_has_cpus || !machine->dump_ended ||
        core->dumped_runners > 1 || machine->blind_since->len > (guint)machine->blind_feeds)
        return NULL;
    Task *task = task_numbered(model, (Core *)core, core->dumped_runners ? core->dumped_tid : 0);
    return task->state == TASK_UNKNOWN && !task->last_core ? task : NULL;
}

void core_peek(Model *model, const Core *core, Time until, FactSink sink)
{
    const Task *task = core->current;
    if (task && task_is_stand_in(task))
        call_peek(model, task, sink);
    if (is_counted(core) && (!task || task_is_stand_in(task)))
        task = dumped_runner(model, core);
    if (task)
        state_slice(model, core, task, until, sink);
}

void core_finish(Model *model, Core *core)
{
    Task *task =
        core->current && task_is_stand_in(core->current) ? dumped_runner(model, core) : NULL;
    if (task)
        core_reveal(model, core, task);
}

static void become_runnable(Task *task, Core *core, Time time, bool preempted)
{
    enter(task, TASK_RUNNABLE, time);
    task_stamp(task);
    task->wait_began = time;
    task->core = core;
    task->preempted = preempted;
    task->has_waker = task->woken_early = false;
}

static void leave(Model *model, const Scene *scene, Task *task)
{
    if (task_is_idle(task) || task_is_stand_in(task))
        return;
    switch (scene->record->sched_switch.state) {
    case LEFT_RUNNABLE:
        become_runnable(task, scene->core, scene->time, true);
        STATE(model, scene->time, 0, FACT_PREEMPTION, task->id);
        break;
    case LEFT_BLOCKED:
        sleep_settle(model, task, UNKNOWN);
        enter(task, TASK_BLOCKED, scene->time);
        task_stamp(task);
        break;
    default:
        task_bury(model, task);
    }
}

static void arrive(Model *model, const Scene *scene, Task *task)
{
    Core *core = scene->core;
    if (task->state == TASK_BLOCKED && task->woken_early) {
        uint32_t epoch = task->epoch;
        become_runnable(task, core, task->since, false);
        task->epoch = epoch;
    }
    if (task->state == TASK_RUNNABLE) {
        task->core = core;
        state_runnable(model, task, scene->time, model->sink);
        if (task->epoch == scene->machine->blind_since->len)
            STATE(model, scene->time, scene->time - task->wait_began, FACT_WAIT, task->id);
    } else if (task->state == TASK_BLOCKED && task_known_until(task, scene->time) < scene->time) {
        task_peek(model, task, scene->time, model->sink); /* its wakeup was lost */
        task->sleep.to = 0;
    }
    if (!task_is_idle(task)) {
        STATE(model, scene->time, 0, FACT_SWITCH, task->id);
        if (task->last_core && task->last_core != core &&
            !(scene->machine->features & HAS_MIGRATIONS))
            STATE(model, scene->time, 0, FACT_MIGRATION, task->id);
    }
    occupy(model, core, task);
    task->since = scene->time;
    task->has_waker = task->woken_early = false;
}

void take_switch(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Core *core = scene->core;
    if (core->blind_feeds)
        return;
    Task *prev = core->current;
    if (prev && prev->tid == record->sched_switch.prev_tid) {
        core_lose_track(model, core);
    } else {
        state_oddity(model, scene->machine, ODD_MISSING_SWITCH);
        if (prev)
            call_abandon(model, prev);
        vacate(model, core);
        prev = task_numbered(model, core, record->sched_switch.prev_tid);
        task_leave_scheduler(model, prev);
    }
    core->switched = true;
    core->last_left = prev->id;
    core->depth = core->timer_depth = core->loopback_sender = 0;
    task_learn_name(model, prev, record->sched_switch.prev_comm);
    leave(model, scene, prev);

    Task *next = task_numbered(model, core, record->sched_switch.next_tid);
    task_learn_name(model, next, record->sched_switch.next_comm);
    if (!task_is_stand_in(next))
        arrive(model, scene, next);
}

/* Whether a thread that no event has shown yet cannot be on a CPU. */
static bool all_cores_are_known(const Machine *machine)
{
    GHashTableIter cores;
    g_hash_table_iter_init(&cores, machine->cores);
    for (const Core *core; g_hash_table_iter_next(&cores, NULL, (gpointer *)&core);) {
        if (core->open_feeds && (!core->current || task_is_stand_in(core->current)))
            return false;
    }
    return true;
}

static void wake(Model *model, const Scene *scene, Task *task)
{
    Machine *machine = scene->machine;
    if (task->state == TASK_RUNNING || task->state == TASK_RUNNABLE) {
        bool sighted = task->epoch == machine->blind_since->len;
        if (task->state == TASK_RUNNABLE && !task->preempted && sighted)
            state_oddity(model, machine, ODD_DOUBLE_WAKEUP);
        task->has_waker = false;
        if (task->state == TASK_RUNNING || sighted)
            return;
        state_runnable(model, task, scene->time, model->sink);
    }
    bool unseen = task->state == TASK_UNKNOWN && !task->last_core && !task->newborn;
    if (task->state == TASK_BLOCKED || (unseen && all_cores_are_known(machine))) {
        sleep_settle(model, task, UNKNOWN);
        task->sleep = sleep_until(task, scene->time);
        if (task->sleep.to == scene->time)
            task->sleep.waker = task->has_waker ? task->waker : waker_of(model, scene, task);
        task->since = scene->time;
    }
    task->settled = task->since;
    task_check_sight(model, task);
    int64_t cpu = scene->record->wakeup.cpu;
    become_runnable(task,
                    is_id(cpu) ? g_hash_table_lookup(machine->cores, GINT_TO_POINTER(cpu)) : NULL,
                    scene->time, false);
}

static Task *woken_task(Model *model, const Scene *scene)
{
    int64_t tid = scene->record->wakeup.tid;
    if (!is_id(tid) || tid == 0 || !(scene->machine->features & HAS_SWITCHES))
        return NULL;
    Task *task = task_numbered(model, scene->core, tid);
    if (!task->comm.bytes[0])
        task_learn_name(model, task, scene->record->wakeup.comm);
    return task;
}

/* This is in the waker's context, but the thread may still be on its way off a CPU. */
void take_waking(Model *model, Scene *scene)
{
    Task *task = woken_task(model, scene);
    if (!task)
        return;
    task->waker = waker_of(model, scene, task);
    task->has_waker = true;
    if (scene->machine->features & HAS_WAKEUPS)
        return;
    task->woken_early = task->state == TASK_RUNNING;
    wake(model, scene, task);
}

void take_wakeup(Model *model, Scene *scene)
{
    Task *task = woken_task(model, scene);
    if (task)
        wake(model, scene, task);
}

void take_migrate(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    if (record->migrate.from == record->migrate.to || record->migrate.tid == 0)
        return;
    Task *task = task_numbered(model, scene->core, record->migrate.tid);
    STATE(model, scene->time, 0, FACT_MIGRATION, task->id);
    if (task->state == TASK_RUNNABLE && is_id(record->migrate.to)) {
        state_runnable(model, task, scene->time, model->sink);
        task->since = scene->time;
        task->core =
            g_hash_table_lookup(scene->machine->cores, GINT_TO_POINTER(record->migrate.to));
    }
}
