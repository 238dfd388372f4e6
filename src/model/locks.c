/*
 * Who holds each mutex, and who waits for it. An unlock is traced after it has happened, so the
 * next holder's event may come first: a hold ends at whichever is earlier.
 */
#include "model/userland.h"

enum { OWNER_DIED = 130 }; /* a robust mutex is acquired all the same */

typedef struct {
    uint32_t thread;
    int32_t tid;
    Time began;
    uint32_t holder; /* 0 while it is not known to wait for anybody */
    Time since;      /* of its wait for that holder */
} Waiter;

typedef struct {
    int64_t address; /* the key */
    uint32_t frame, target;
    uint32_t holder; /* the latest; 0 when none has been seen */
    unsigned depth;  /* 0 when it is free */
    Time since;
    GArray *waiters;
} Mutex;

#define waiter_at(mutex, index) (&g_array_index((mutex)->waiters, Waiter, index))

static void mutex_free(Mutex *mutex)
{
    g_array_unref(mutex->waiters);
    g_free(mutex);
}

GHashTable *mutexes_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, (GDestroyNotify)mutex_free, NULL);
}

static Mutex *mutex_of(Model *model, const Scene *scene)
{
    Program *program = program_of(model, scene);
    int64_t address = scene->record->lock.mutex;
    Mutex *mutex = g_hash_table_lookup(program->mutexes, &address);
    if (mutex)
        return mutex;
    mutex = g_new(Mutex, 1);
    *mutex = (Mutex){.address = address,
                     .frame = frame_at(model, program, address, 0),
                     .waiters = g_array_new(FALSE, FALSE, sizeof(Waiter))};
    g_hash_table_add(program->mutexes, mutex);
    return mutex;
}

/* The scheduler's account of the waiter's sleep gets the mutex and its holder from the task. */
static void tell_task(const Machine *machine, const Waiter *waiter, uint32_t target)
{
    Task *task = task_find(machine, waiter->tid);
    if (task && task->id == waiter->thread) {
        task->mutex = target;
        task->mutex_holder = waiter->holder;
    }
}

/* Without the scheduler's events, a wait for a holder is all that is known of a sleep. */
static void state_blocked(Model *model, const Machine *machine, const Mutex *mutex,
                          const Waiter *waiter, Time until, FactSink sink)
{
    if (waiter->holder && !(machine->features & HAS_SWITCHES))
        state_span_to(model, sink,
                      SERIES(FACT_BLOCKED, waiter->thread, 0, mutex->target, waiter->holder),
                      waiter->since, until);
}

static void set_holder(Model *model, const Scene *scene, Mutex *mutex)
{
    mutex->holder = scene->actor->id;
    for (guint i = 0; i < mutex->waiters->len; i++) {
        Waiter *waiter = waiter_at(mutex, i);
        state_blocked(model, scene->machine, mutex, waiter, scene->time, model->sink);
        waiter->since = waiter->holder ? scene->time : waiter->since;
        waiter->holder = mutex->holder;
        tell_task(scene->machine, waiter, mutex->target);
    }
}

/* Takes the thread off the list. The result's thread is 0 if it was not there. */
static Waiter remove_waiter(const Scene *scene, Mutex *mutex)
{
    for (guint i = 0; i < mutex->waiters->len; i++) {
        Waiter waiter = *waiter_at(mutex, i);
        if (waiter.thread == scene->actor->id) {
            g_array_remove_index_fast(mutex->waiters, i);
            tell_task(scene->machine, &waiter, 0);
            return waiter;
        }
    }
    return (Waiter){0};
}

void take_lock_request(Model *model, Scene *scene)
{
    Mutex *mutex = mutex_of(model, scene);
    const Task *task = scene->actor;
    if (!is_pairable(scene))
        return;
    if (!mutex->target)
        mutex->target = target_named(
            model, name_printf(model, "mutex 0x%" G_GINT64_MODIFIER "x", mutex->address),
            TARGET_OTHER);
    remove_waiter(scene, mutex);
    Waiter waiter = {task->id, task->tid, scene->time,
                     mutex->depth && mutex->holder != task->id ? mutex->holder : 0, scene->time};
    g_array_append_val(mutex->waiters, waiter);
    tell_task(scene->machine, &waiter, mutex->target);
}

static void end_hold(Model *model, Mutex *mutex)
{
    STATE(model, model->now, model->now - mutex->since, FACT_LOCK_HOLD, mutex->holder,
          mutex->frame);
    mutex->depth = 0;
}

void take_lock(Model *model, Scene *scene)
{
    Mutex *mutex = mutex_of(model, scene);
    uint32_t thread = scene->actor->id;
    Waiter waiter = remove_waiter(scene, mutex);
    if (waiter.thread) {
        state_blocked(model, scene->machine, mutex, &waiter, scene->time, model->sink);
        STATE(model, scene->time, scene->time - waiter.began, FACT_LOCK_WAIT, thread, mutex->frame,
              waiter.holder);
    }
    int64_t error = scene->record->lock.error;
    if (error > 0 && error != OWNER_DIED)
        return;
    STATE(model, scene->time, 0, FACT_LOCK, thread, mutex->frame, is_pairable(scene));
    if (!is_pairable(scene))
        return;
    if (mutex->depth && mutex->holder != thread)
        end_hold(model, mutex);
    if (mutex->depth++ == 0) {
        mutex->since = scene->time;
        set_holder(model, scene, mutex);
    }
}

void take_unlock(Model *model, Scene *scene)
{
    Mutex *mutex = mutex_of(model, scene);
    if (!is_pairable(scene) || scene->record->lock.error > 0)
        return;
    if (!mutex->holder) /* it took the mutex before we looked */
        set_holder(model, scene, mutex);
    else if (mutex->holder == scene->actor->id && mutex->depth && --mutex->depth == 0)
        end_hold(model, mutex);
}

void locks_peek(Model *model, const Program *program, Time until, FactSink sink)
{
    GHashTableIter mutexes;
    g_hash_table_iter_init(&mutexes, program->mutexes);
    for (const Mutex *mutex; g_hash_table_iter_next(&mutexes, (gpointer *)&mutex, NULL);) {
        for (guint i = 0; i < mutex->waiters->len; i++)
            state_blocked(model, program->userland->machine, mutex, waiter_at(mutex, i), until,
                          sink);
    }
}

void locks_forget(Model *model, Program *program)
{
    locks_peek(model, program, model->now, model->sink);
    GHashTableIter mutexes;
    g_hash_table_iter_init(&mutexes, program->mutexes);
    for (const Mutex *mutex; g_hash_table_iter_next(&mutexes, (gpointer *)&mutex, NULL);) {
        for (guint i = 0; i < mutex->waiters->len; i++)
            tell_task(program->userland->machine, waiter_at(mutex, i), 0);
    }
    g_hash_table_remove_all(program->mutexes);
}
