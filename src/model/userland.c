/* Which program an application's event is of, and what an exec or a gap does to it. */
#include "model/userland.h"

static void program_free(Program *program)
{
    g_array_unref(program->mappings);
    g_array_unref(program->unplaced);
    g_hash_table_unref(program->blocks);
    g_hash_table_unref(program->holders);
    g_hash_table_unref(program->mutexes);
    g_hash_table_unref(program->stacks);
    g_free(program);
}

Userland *userland_of(Machine *machine)
{
    if (G_LIKELY(machine->userland))
        return machine->userland;
    machine->userland = g_new(Userland, 1);
    *machine->userland = (Userland){
        .machine = machine,
        .programs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)program_free),
        .busy = g_ptr_array_new(),
        .frame_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .heap_sizes = g_array_new(FALSE, TRUE, sizeof(int64_t)),
        .spans = {spans_new(), spans_new()},
    };
    keyset_init(&machine->userland->frames);
    return machine->userland;
}

void userland_free(Userland *userland)
{
    g_hash_table_unref(userland->programs);
    g_ptr_array_unref(userland->busy);
    keyset_clear(&userland->frames);
    g_array_unref(userland->frame_ids);
    g_array_unref(userland->heap_sizes);
    g_hash_table_unref(userland->spans[false]);
    g_hash_table_unref(userland->spans[true]);
    g_free(userland);
}

static void forget_programs(Model *model, Userland *userland)
{
    for (guint i = 0; i < userland->busy->len; i++) {
        Program *program = userland->busy->pdata[i];
        heap_forget(model, program);
        locks_forget(model, program);
        functions_forget(model, program);
        program->listed = false;
    }
    g_ptr_array_set_size(userland->busy, 0);
}

static uint32_t process_of(const Model *model, const Task *task)
{
    const Process *process = catalog_process(model->catalog, task->family->id);
    return process->pid >= 0 || process->vpid >= 0 ? task->family->id : 0;
}

Program *program_of(Model *model, const Scene *scene)
{
    Userland *userland = userland_of(scene->machine);
    if (task_is_stand_in(scene->actor) && scene->machine->features & HAS_SWITCHES)
        forget_programs(model, userland); /* the event may be of any of them */
    uint32_t process = process_of(model, scene->actor);
    Program *program = g_hash_table_lookup(userland->programs, GUINT_TO_POINTER(process));
    if (G_UNLIKELY(!program)) {
        program = g_new(Program, 1);
        *program = (Program){.userland = userland,
                             .shared = !process,
                             .layout = ++userland->layouts,
                             .mappings = mappings_new(),
                             .unplaced = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                             .blocks = blocks_new(),
                             .holders = g_hash_table_new(NULL, NULL),
                             .mutexes = mutexes_new(),
                             .stacks = stacks_new()};
        g_hash_table_insert(userland->programs, GUINT_TO_POINTER(process), program);
    }
    if (G_UNLIKELY(!program->listed))
        g_ptr_array_add(userland->busy, program);
    program->listed = true;
    return program;
}

void program_replace(Model *model, Program *program)
{
    heap_discard(model, program);
    locks_forget(model, program);
    functions_forget(model, program);
    mappings_forget(program);
    program->dumper = 0;
}

void userland_exec(Model *model, const Task *task)
{
    const Userland *userland = task->machine->userland;
    uint32_t process = userland ? process_of(model, task) : 0;
    Program *program =
        process ? g_hash_table_lookup(userland->programs, GUINT_TO_POINTER(process)) : NULL;
    if (program)
        program_replace(model, program);
}

/* A thread of lttng-ust's own gives each dump, so another thread means another program. */
void take_program_dump(Model *model, Scene *scene)
{
    Program *program = program_of(model, scene);
    if (program->shared)
        return;
    if (program->dumper && program->dumper != scene->actor->id)
        program_replace(model, program);
    program->dumper = scene->actor->id;
}

void take_program_name(Model *model, Scene *scene)
{
    Task *leader = scene->actor;
    int32_t pid = leader->family->pid;
    if (leader->tid > 0 && pid > 0) {
        leader = task_numbered(model, scene->core, pid);
        task_learn_pid(model, leader, pid);
    }
    if (leader->family->pid > 0 && !leader->comm.bytes[0])
        task_learn_name(model, leader, scene->record->task.comm);
}

/* A thread may move to any CPU, so one stream's gap may hide the events of all. */
void userland_begin_gap(Model *model, const Feed *feed)
{
    bool user = feed->stream->user;
    Userland *userland = userland_of(feed->machine);
    spans_peek(model, userland->spans[user], model->sink);
    g_hash_table_remove_all(userland->spans[user]);
    if (user)
        forget_programs(model, userland);
    userland->blind_feeds += user;
}

void userland_end_gap(const Feed *feed)
{
    userland_of(feed->machine)->blind_feeds -= feed->stream->user;
}

void userland_peek(Model *model, const Userland *userland, Time until, FactSink sink)
{
    for (guint i = 0; i < userland->busy->len; i++) {
        const Program *program = userland->busy->pdata[i];
        heap_peek(model, program, sink);
        locks_peek(model, program, until, sink);
        functions_peek(model, program, until, sink);
    }
    spans_peek(model, userland->spans[false], sink);
    spans_peek(model, userland->spans[true], sink);
}
