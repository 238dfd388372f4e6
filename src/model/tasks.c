/* Who is who: threads, their processes, their names and their ids. */
#include "model/state.h"

#define ROOT_PID_NS INT64_C(0xeffffffc)

static Thread *thread_of(const Model *model, const Task *task)
{
    return catalog_thread(model->catalog, task->id);
}

static Process *process_of(const Model *model, const Family *family)
{
    return catalog_process(model->catalog, family->id);
}

/* In Machine.tasks. One that has only inner ids goes under a number that is no tid. */
static gpointer task_key(const Task *task)
{
    return GINT_TO_POINTER(task->tid > 0 ? task->tid : -(int32_t)task->id);
}

static Family *family_new(Model *model, const Machine *machine, Time birth)
{
    Family *family = g_rc_box_new0(Family);
    family->id = model->catalog->processes->len;
    family->pid = -1;
    Process process = {.birth = birth, .host = machine->id, .pid = -1, .vpid = -1};
    g_array_append_val(model->catalog->processes, process);
    return family;
}

static void family_register(Model *model, Machine *machine, Family *family, int32_t pid)
{
    process_of(model, family)->pid = family->pid = pid;
    g_hash_table_insert(machine->families, GINT_TO_POINTER(pid), g_rc_box_acquire(family));
}

/* Until its process is known, a thread has one to itself. Only a real thread has a tid. */
Task *task_new(Model *model, Machine *machine, int32_t tid)
{
    bool reused = tid > 0 && g_hash_table_contains(machine->graves, GINT_TO_POINTER(tid));
    Time birth = reused ? model->now : catalog_host(model->catalog, machine->id)->begin;
    Task *task = g_new(Task, 1);
    *task = (Task){.id = model->catalog->threads->len,
                   .tid = tid,
                   .vtid = -1,
                   .machine = machine,
                   .family = family_new(model, machine, birth),
                   .clone_flags = UNKNOWN,
                   .since = birth};
    process_of(model, task->family)->leader = task->id;
    Thread thread = {.birth = birth,
                     .death = TIME_MAX,
                     .host = machine->id,
                     .process = task->family->id,
                     .tid = tid,
                     .vtid = -1,
                     .flags = tid == 0  ? THREAD_IDLE
                              : tid < 0 ? THREAD_NOBODY
                                        : 0};
    g_array_append_val(model->catalog->threads, thread);
    if (tid > 0)
        g_hash_table_insert(machine->tasks, GINT_TO_POINTER(tid), task);
    return task;
}

void task_free(Task *task)
{
    if (task->inner_key && g_hash_table_lookup(task->machine->inner, &task->inner_key) == task)
        g_hash_table_remove(task->machine->inner, &task->inner_key);
    files_release(NULL, task);
    g_rc_box_release(task->family);
    g_clear_pointer(&task->counters, g_array_unref);
    g_free(task);
}

Task *task_find(const Machine *machine, int64_t tid)
{
    return is_id(tid) ? g_hash_table_lookup(machine->tasks, GINT_TO_POINTER(tid)) : NULL;
}

Task *task_numbered(Model *model, Core *core, int64_t tid)
{
    if (tid == 0)
        return core->idle ? core->idle : (core->idle = task_new(model, core->machine, 0));
    Task *task = task_find(core->machine, tid);
    return task         ? task
           : is_id(tid) ? task_new(model, core->machine, (int32_t)tid)
                        : core->machine->nobody;
}

void task_learn_name(Model *model, Task *task, Comm comm)
{
    if (G_LIKELY(memcmp(&comm, &task->comm, sizeof comm) == 0) || !comm.bytes[0] ||
        task_is_stand_in(task))
        return;
    char text[sizeof comm + 1] = {0};
    task->comm = comm;
    memcpy(text, comm.bytes, sizeof comm);
    Rename rename = {model->now, name_of(model, text), thread_of(model, task)->rename};
    thread_of(model, task)->rename = model->catalog->renames->len;
    g_array_append_val(model->catalog->renames, rename);
}

static void join_family(Model *model, Task *task, Family *family)
{
    g_rc_box_acquire(family);
    g_rc_box_release(task->family);
    task->family = family;
    thread_of(model, task)->process = family->id;
}

void task_join(Model *model, Task *task, const Task *sibling)
{
    if (!task_is_stand_in(sibling) && !task_is_idle(sibling))
        join_family(model, task, sibling->family);
}

void task_learn_pid(Model *model, Task *task, int64_t pid)
{
    if (!is_id(pid) || pid == 0 || task->family->pid >= 0 || task_is_stand_in(task) ||
        task_is_idle(task))
        return;
    Machine *machine = task->machine;
    Family *family = g_hash_table_lookup(machine->families, GINT_TO_POINTER(pid));
    bool leads = task->tid == pid;
    if (family && leads) { /* a second leader means that the pid is another process's now */
        const Thread *leader = catalog_thread(model->catalog, process_of(model, family)->leader);
        family =
            leader->tid == pid || thread_of(model, task)->flags & THREAD_FORKED ? NULL : family;
    }
    if (!family) {
        family_register(model, machine, task->family, (int32_t)pid);
        return;
    }

    Process *process = process_of(model, family);
    const Process *own = process_of(model, task->family);
    process->leader = leads || !process->leader ? task->id : process->leader;
    process->parent = process->parent ? process->parent : own->parent;
    process->pid_ns = process->pid_ns ? process->pid_ns : own->pid_ns;
    process->vpid = process->vpid >= 0 ? process->vpid : own->vpid;
    family->cwd = task->family->cwd ? task->family->cwd : family->cwd;
    join_family(model, task, family);
    if (task->files && !task->exited)
        files_join_family(model, task);
}

void task_learn_parent(Model *model, Task *task, int64_t ppid)
{
    if (!is_id(ppid) || ppid == 0 || ppid == task->family->pid ||
        process_of(model, task->family)->parent)
        return;
    Machine *machine = task->machine;
    Task *leader = task_find(machine, ppid);
    if (leader)
        task_learn_pid(model, leader, ppid);
    Family *parent = g_hash_table_lookup(machine->families, GINT_TO_POINTER(ppid));
    if (!parent) {
        parent = family_new(model, machine, catalog_host(model->catalog, machine->id)->begin);
        family_register(model, machine, parent, (int32_t)ppid);
        g_rc_box_release(parent);
    }
    if (parent != task->family)
        process_of(model, task->family)->parent = parent->id;
}

static uint64_t inner_key(int64_t pid_ns, int64_t vtid)
{
    return (uint64_t)pid_ns << 32 | (uint32_t)vtid;
}

void task_learn_inner_ids(Model *model, Task *task, int64_t vtid, int64_t vpid, int64_t pid_ns)
{
    if (task_is_idle(task) || task_is_stand_in(task))
        return;
    Process *process = process_of(model, task->family);
    if (is_id(vtid) && vtid > 0)
        thread_of(model, task)->vtid = task->vtid = (int32_t)vtid;
    if (is_id(vpid) && vpid > 0)
        process->vpid = (int32_t)vpid;
    if (pid_ns > 0)
        process->pid_ns = (uint32_t)pid_ns;
    if (process->pid_ns && task->vtid > 0 && !task->inner_key) {
        task->inner_key = inner_key(process->pid_ns, task->vtid);
        g_hash_table_replace(task->machine->inner, &task->inner_key, task);
    }
}

/* A thread of a container, of which the trace tells only the inner ids. */
static Task *task_inside(Model *model, Machine *machine, int64_t vtid, int64_t vpid, int64_t pid_ns)
{
    uint64_t key = inner_key(pid_ns, vtid), leader_key = inner_key(pid_ns, vpid);
    Task *task = g_hash_table_lookup(machine->inner, &key);
    if (task)
        return task;
    const Task *leader = is_id(vpid) ? g_hash_table_lookup(machine->inner, &leader_key) : NULL;
    task = task_new(model, machine, -1);
    task->vtid = (int32_t)vtid;
    thread_of(model, task)->flags = 0;
    g_hash_table_insert(machine->tasks, task_key(task), task);
    if (leader)
        task_join(model, task, leader);
    return task;
}

/* Stands for all the threads of a process, when the trace tells nothing finer. Its vtid is 0. */
static Task *task_of_process(Model *model, Machine *machine, int64_t vpid)
{
    uint64_t key = inner_key(0, vpid);
    Task *task = g_hash_table_lookup(machine->inner, &key);
    if (task)
        return task;
    task = task_new(model, machine, -1);
    task->vtid = 0;
    task->inner_key = key;
    thread_of(model, task)->flags = 0;
    g_hash_table_insert(machine->tasks, task_key(task), task);
    g_hash_table_insert(machine->inner, &task->inner_key, task);
    task_learn_pid(model, task, vpid);
    return task;
}

static Task *look_up_context(Model *model, Feed *feed)
{
    Core *core = feed->core;
    int64_t vtid = feed->context.vtid, pid_ns = feed->context.pid_ns;
    if (feed->context.tid != UNKNOWN) {
        if (!is_id(feed->context.tid))
            return NULL;
        Task *task = task_numbered(model, core, feed->context.tid);
        bool reused = task->family->pid >= 0 && is_id(feed->context.pid) &&
                      feed->context.pid != task->family->pid;
        return reused ? task_reborn(model, task) : task;
    }
    /* Switches know better than an id that may be a container's. */
    Task *current = core->current && !task_is_stand_in(core->current) ? core->current : NULL;
    bool switches = core->features & HAS_SWITCHES;
    if (switches && (!feed->stream->user || !is_id(vtid)))
        return current;
    if (switches && current && (current->vtid == vtid || current->tid == vtid))
        return current;
    if (!is_id(vtid))
        return feed->stream->user && is_id(feed->context.vpid) && feed->context.vpid > 0
                   ? task_of_process(model, feed->machine, feed->context.vpid)
                   : NULL;
    return pid_ns > 0 && pid_ns != ROOT_PID_NS && vtid > 0
               ? task_inside(model, feed->machine, vtid, feed->context.vpid, pid_ns)
               : task_numbered(model, core, vtid);
}

Task *task_of_context(Model *model, Feed *feed)
{
    bool by_tid = feed->context.tid != UNKNOWN;
    if (G_LIKELY(by_tid && !feed->context_is_news && feed->deaths == model->deaths))
        return feed->actor;
    uint32_t before = feed->actor_id;
    Task *task = feed->actor = look_up_context(model, feed);
    feed->deaths = model->deaths;
    feed->actor_id = task ? task->id : 0;
    if (task && (feed->context_is_news || task->id != before)) {
        bool same_ids = task->tid == feed->context.vtid && !by_tid;
        task_learn_pid(model, task,
                       is_id(feed->context.pid) || !same_ids ? feed->context.pid
                                                             : feed->context.vpid);
        task_learn_inner_ids(model, task, feed->context.vtid, feed->context.vpid,
                             feed->context.pid_ns);
        task_learn_parent(model, task, feed->context.ppid);
        if (!feed->stream->user || !(feed->core->features & HAS_SWITCHES) || !task->comm.bytes[0])
            task_learn_name(model, task, feed->context.comm); /* lttng-ust's may be stale */
    }
    feed->context_is_news = false;
    return task;
}

void task_mark_exited(Model *model, Task *task)
{
    if (task_is_stand_in(task) || task_is_idle(task))
        return;
    task->exited = true;
    if (!(task->machine->features & HAS_SWITCHES))
        thread_of(model, task)->death = model->now;
    call_abandon(model, task);
    files_release(model, task);
}

void task_bury(Model *model, Task *task)
{
    if (task_is_stand_in(task) || task_is_idle(task))
        return;
    task_leave_scheduler(model, task);
    call_abandon(model, task);
    files_release(model, task);
    Thread *thread = thread_of(model, task);
    thread->death = MIN(thread->death, model->now);
    model->deaths++;
    g_hash_table_add(task->machine->graves, GINT_TO_POINTER(task->tid));
    g_hash_table_remove(task->machine->tasks, task_key(task));
}

Task *task_reborn(Model *model, Task *task)
{
    Machine *machine = task->machine;
    int32_t tid = task->tid;
    if (tid <= 0)
        return task;
    task_bury(model, task);
    return task_new(model, machine, tid);
}
