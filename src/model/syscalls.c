/* Pairs each system call's entry with its exit. */
#include "model/state.h"

enum { MAX_ERRNO = 4095 };

void call_peek(Model *model, const Task *task, FactSink sink)
{
    if (task->call.name)
        state_fact_to(model, sink, SERIES(FACT_CALL_UNENDED, task->id, task->call.name),
                      task->call.began, 0);
}

void call_abandon(Model *model, Task *task)
{
    sleep_settle(model, task, UNKNOWN);
    call_peek(model, task, model->sink);
    task->call.name = 0;
    task->call.role = CALL_PLAIN;
}

/* Where neither forks nor switches tell, a call by a thread that has exited shows a reused id. */
static Task *caller(Model *model, Scene *scene)
{
    Task *task = scene->actor;
    if (G_UNLIKELY(task->exited) && !(scene->machine->features & HAS_SWITCHES)) {
        task = scene->actor = task_reborn(model, task);
        model->insight.thread = task->id;
        core_reveal(model, scene->core, task);
    }
    task->called = true;
    return task;
}

void take_call_entry(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Task *task = caller(model, scene);
    model->insight.call = scene->names->call;
    if (task == scene->machine->nobody || task_is_idle(task)) {
        STATE(model, scene->time, 0, FACT_CALL_UNENDED, task->id, scene->names->call);
        return;
    }
    if (G_UNLIKELY(task->call.name || task->sleep.to))
        call_abandon(model, task);
    task->newborn = false;
    task->call = (Call){.name = scene->names->call,
                        .role = scene->type->role,
                        .began = scene->time,
                        .fd = record->entry.fd,
                        .flags = record->entry.flags,
                        .other = record->entry.other,
                        .replaces_program = scene->names->replaces_program,
                        .fakes_result = scene->names->fakes_result};
    descriptors_enter(model, task, record_text(record));
    memcpy(model->insight.target, task->call.target, sizeof task->call.target);
    if (G_UNLIKELY(scene->names->exits))
        task_mark_exited(model, task);
}

/* Old tracers do not name exits, and calls that replace the registers leave under another number.
 */
static bool is_exit_of(const Call *call, const TypeNames *exit)
{
    return call->name && (exit->call == call->name || !exit->call || call->replaces_program ||
                          call->fakes_result);
}

void take_call_exit(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Task *task = caller(model, scene);
    Call *call = &task->call;
    int64_t result = record->exit.result;
    if (G_LIKELY(is_exit_of(call, scene->names))) {
        bool failed = result < 0 && result >= -MAX_ERRNO && !call->fakes_result;
        STATE(model, scene->time, scene->time - call->began, FACT_CALL, task->id, call->name,
              failed ? (uint32_t)-result : 0);
        model->insight.call_began = call->began;
    } else {
        if (call->name)
            call_abandon(model, task);
        if (!task->newborn)
            state_oddity(model, scene->machine, ODD_EXIT_WITHOUT_ENTRY);
        *call = (Call){.name = scene->names->call,
                       .role = scene->type->role,
                       .fd = UNKNOWN,
                       .flags = UNKNOWN,
                       .other = UNKNOWN,
                       .replaces_program = scene->names->replaces_program};
        task->sleep.call = call->name; /* which it has been in since before we looked */
    }
    model->insight.call = call->name;
    if (G_UNLIKELY(task->sleep.to))
        sleep_settle(model, task, result);
    if (result != UNKNOWN)
        descriptors_return(model, task, record);
    task->newborn = false;
    call->name = 0;
    call->role = CALL_PLAIN;
}
