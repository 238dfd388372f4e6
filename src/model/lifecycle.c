/* Forks, exec, renames and exits. */
#include "model/state.h"

enum { CLONES_FILES = 0x400, CLONES_THREAD = 0x10000 };

/* An event about the thread that emits it also tells who has the CPU. */
static Task *own_task(Model *model, Scene *scene, int64_t tid)
{
    Task *task = task_numbered(model, scene->core, tid);
    core_reveal(model, scene->core, task);
    model->insight.thread = task->id;
    return scene->actor = task;
}

void take_new_task(G_GNUC_UNUSED Model *model, Scene *scene)
{
    scene->actor->clone_flags = scene->record->task.flags;
}

void take_fork(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    int64_t tid = record->fork.tid, pid = record->fork.pid;
    if (!is_id(tid) || tid == 0 || tid == record->fork.parent_tid)
        return;
    Task *parent = own_task(model, scene, record->fork.parent_tid);
    task_learn_pid(model, parent, record->fork.parent_pid);
    int64_t flags = parent->clone_flags;
    parent->clone_flags = UNKNOWN;
    bool known = is_id(pid) || flags != UNKNOWN;
    bool is_thread = is_id(pid) ? pid != tid : known && flags & CLONES_THREAD;

    Task *child = task_find(scene->machine, tid);
    if (child)
        task_bury(model, child);
    child = task_new(model, scene->machine, (int32_t)tid);
    Thread *thread = catalog_thread(model->catalog, child->id);
    Process *process = catalog_process(model->catalog, child->family->id);
    process->birth = thread->birth = child->since = scene->time;
    thread->flags |= THREAD_FORKED | (parent->kernel ? THREAD_KERNEL : 0);
    child->kernel = parent->kernel;
    child->newborn = true;
    child->state = TASK_BLOCKED; /* until its parent has finished making it */
    task_stamp(child);
    task_learn_name(model, child, record->fork.comm);

    if (is_thread) {
        task_join(model, child, parent);
    } else {
        process->parent = task_is_stand_in(parent) ? 0 : parent->family->id;
        child->family->cwd = parent->family->cwd;
        task_learn_pid(model, child, known ? tid : UNKNOWN);
    }
    task_learn_inner_ids(model, child, record->fork.vtid, is_thread ? UNKNOWN : record->fork.vtid,
                         record->fork.pid_ns);
    if (flags != UNKNOWN ? flags & CLONES_FILES : is_thread)
        files_share(model, child, files_of(parent));
    else
        files_copy(model, child, parent);
}

void take_rename(Model *model, Scene *scene)
{
    Task *task = task_find(scene->machine, scene->record->task.tid);
    if (task)
        task_learn_name(model, task, scene->record->task.comm);
}

/* A thread that calls exec takes over its leader's id. */
static Task *succeed_leader(Model *model, Scene *scene, Task *old)
{
    Task *task = task_numbered(model, scene->core, scene->record->exec.tid);
    if (task->exited || task->state != TASK_RUNNING)
        task = task_reborn(model, task);
    task_learn_pid(model, old, task->tid);
    task_join(model, task, old);
    catalog_process(model->catalog, task->family->id)->leader = task->id;
    files_share(model, task, files_of(old));
    call_abandon(model, task);
    task->call = old->call;
    old->call.name = 0;
    task_stamp(task);
    if (scene->core->current == old)
        core_hand_over(model, scene->core, task);
    task_bury(model, old);
    return task;
}

void take_exec(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    if (!is_id(record->exec.tid) || record->exec.tid == 0)
        return;
    Task *old = record->exec.old_tid != record->exec.tid
                    ? task_find(scene->machine, record->exec.old_tid)
                    : NULL;
    if (old)
        succeed_leader(model, scene, old);
    Task *task = own_task(model, scene, record->exec.tid);
    task_learn_pid(model, task, task->tid);
    task->kernel = false;
    catalog_thread(model->catalog, task->id)->flags &= ~THREAD_KERNEL;
    files_exec(model, task);
    userland_exec(model, task);

    const char *path = record_text(record), *slash = strrchr(path, '/');
    Comm comm = {0};
    g_strlcpy(comm.bytes, slash ? slash + 1 : path, sizeof comm);
    if (!scene->feed->has_context || !scene->feed->context.comm.bytes[0])
        task_learn_name(model, task, comm);
}

void take_exit(Model *model, Scene *scene)
{
    Task *task = own_task(model, scene, scene->record->task.tid);
    task_learn_name(model, task, scene->record->task.comm);
    task_mark_exited(model, task);
}

/* This comes late, when the id may be another thread's already. */
void take_free(Model *model, Scene *scene)
{
    Task *task = task_find(scene->machine, scene->record->task.tid);
    if (task && task->exited && task->state != TASK_RUNNING && task != scene->actor)
        task_bury(model, task);
}
