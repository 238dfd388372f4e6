/* The tracer's list of the threads and descriptors that were there when it started. */
#include "model/state.h"

static Task *dumped_task(Model *model, const Scene *scene)
{
    int64_t tid = scene->record->dump.tid;
    return is_id(tid) && tid > 0 ? task_numbered(model, scene->core, tid) : NULL;
}

/* A thread is listed once for each PID namespace that it is in. The innermost counts. */
static void learn_namespace(Model *model, Task *task, const Record *record)
{
    if (record->dump.level == UNKNOWN || record->dump.level < task->namespace_level)
        return;
    task->namespace_level = record->dump.level;
    task_learn_inner_ids(model, task, record->dump.vtid, record->dump.vpid, record->dump.pid_ns);
}

static void learn_state(Model *model, const Scene *scene, Task *task)
{
    const Record *record = scene->record;
    if (task->state != TASK_UNKNOWN)
        return;
    if (record->dump.state == DUMPED_BLOCKED && scene->machine->features & HAS_SWITCHES) {
        task->state = TASK_BLOCKED;
        if (task->epoch != scene->machine->blind_since->len) {
            task->since = scene->time;
            task_stamp(task);
        }
    } else if (record->dump.state == DUMPED_RUNNABLE && is_id(record->dump.cpu)) {
        Core *core = core_numbered(model, scene->machine, (int32_t)record->dump.cpu);
        core->dumped_runners += core->dumped_tid != task->tid;
        core->dumped_tid = task->tid;
    }
}

void take_dump_thread(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Task *task = record->dump.state == DUMPED_DEAD && record->dump.pid != record->dump.tid
                     ? NULL
                     : dumped_task(model, scene);
    scene->machine->dump_has_cpus |= record->dump.cpu != UNKNOWN;
    if (!task)
        return;
    task_learn_name(model, task, record->dump.comm);
    task_learn_pid(model, task, record->dump.pid);
    task_learn_parent(model, task, record->dump.ppid);
    learn_namespace(model, task, record);
    if (record->dump.state == DUMPED_DEAD) { /* a leader that has exited still names its process */
        task->exited = true;
        catalog_thread(model->catalog, task->id)->death = scene->time;
        return;
    }
    learn_state(model, scene, task);
    task->kernel = record->dump.kernel == 1 && !task->exited;
    catalog_thread(model->catalog, task->id)->flags |= task->kernel ? THREAD_KERNEL : 0;
    if (task->kernel || task->exited)
        return;

    int64_t address = record->dump.table;
    Files *shared = g_hash_table_lookup(scene->machine->tables, &address);
    if (shared)
        files_share(model, task, shared);
    else
        files_set_address(files_of(task), address);
}

void take_dump_namespace(Model *model, Scene *scene)
{
    Task *task = task_find(scene->machine, scene->record->dump.tid);
    if (task)
        learn_namespace(model, task, scene->record);
}

static TargetKind kind_of(const char *path)
{
    return *path == '/'                        ? TARGET_FILE
           : g_str_has_prefix(path, "socket:") ? TARGET_SOCKET
           : g_str_has_prefix(path, "pipe:")   ? TARGET_PIPE
                                               : TARGET_OTHER;
}

void take_dump_descriptor(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    int64_t address = record->descriptor.table, pid = record->descriptor.pid;
    Files *files = g_hash_table_lookup(scene->machine->tables, &address);
    if (!files && is_id(pid) && pid > 0) {
        Task *task = task_numbered(model, scene->core, pid);
        task_learn_pid(model, task, pid);
        files = task->exited ? task->family->files : files_of(task);
    }
    const char *path = record_text(record);
    bool closes =
        record->descriptor.flags != UNKNOWN && record->descriptor.flags & OPEN_CLOSE_ON_EXEC;
    if (files && *path)
        files_identify(model, files, record->descriptor.fd,
                       target_named(model, name_of(model, path), kind_of(path)),
                       closes ? CLOSE_ON_EXEC : KEEP_ON_EXEC);
}

void take_dump_end(Model *model, Scene *scene)
{
    catalog_host(model->catalog, scene->machine->id)->features |=
        scene->machine->features & HAS_DESCRIPTOR_DUMP;
    scene->machine->dump_ended = true;
    g_hash_table_remove_all(scene->machine->tables);
}
