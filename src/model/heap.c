/* The blocks that each program has allocated and not freed. */
#include "model/userland.h"

#define MAX_BLOCK (INT64_C(1) << 48)

typedef struct {
    int64_t address; /* the key */
    int64_t size;
    Time allocated;
    uint32_t thread, process, frame;
    bool displaced; /* it took the address of a block that had not been seen freed */
} Block;

GHashTable *blocks_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static int64_t *size_of_heap(const Program *program, uint32_t process)
{
    GArray *sizes = program->userland->heap_sizes;
    if (process >= sizes->len)
        g_array_set_size(sizes, process + 1);
    return &g_array_index(sizes, int64_t, process);
}

static void state_release(Model *model, const Program *program, const Block *block, uint32_t thread,
                          HeapCall call)
{
    STATE(model, model->now, block->size, FACT_RELEASE, thread, call, block->thread);
    *size_of_heap(program, block->process) -= block->size;
}

static void release(Model *model, Program *program, Block *block, uint32_t thread, HeapCall call)
{
    state_release(model, program, block, thread, call);
    g_hash_table_remove(program->blocks, block);
}

static void keep(Model *model, Program *program, const Scene *scene, int64_t size)
{
    const Record *record = scene->record;
    const Task *task = scene->actor;
    if (program->userland->blind_feeds) {
        STATE(model, scene->time, 0, FACT_HEAP_UNKNOWN, task->id);
        return;
    }
    Block *old = g_hash_table_lookup(program->blocks, &record->heap.address);
    Block block = {record->heap.address, size,
                   scene->time,          task->id,
                   task->family->id,     function_now(program, task->id),
                   old != NULL};
    if (old)
        release(model, program, old, old->thread, HEAP_NO_CALL);
    g_hash_table_add(program->blocks, g_memdup2(&block, sizeof block));
    g_hash_table_add(program->holders, GUINT_TO_POINTER(task->id));
    int64_t *held = size_of_heap(program, block.process);
    *held = MIN(*held + size, INT64_MAX / 2);
    STATE(model, scene->time, MAX(*held, 0), FACT_HEAP, task->id);
}

/* realloc is traced once it has returned, when another thread may have the old address already. */
static void leave_old_block(Model *model, Program *program, const Scene *scene)
{
    Block *old = g_hash_table_lookup(program->blocks, &scene->record->heap.old_address);
    if (old && old->displaced && old->thread != scene->actor->id)
        old->displaced = false;
    else if (old)
        release(model, program, old, scene->actor->id, HEAP_REALLOC);
}

void take_allocation(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Program *program = program_of(model, scene);
    int64_t size;
    bool sane = !__builtin_mul_overflow(record->heap.size, record->heap.count, &size) &&
                size >= 0 && size < MAX_BLOCK;
    bool made =
        sane && record->heap.address && record->heap.address != UNKNOWN && record->heap.error <= 0;
    bool emptied = sane && size == 0;
    if (record->heap.call == HEAP_REALLOC && (made || emptied))
        leave_old_block(model, program, scene);
    STATE(model, scene->time, made ? size : 0, FACT_ALLOCATION, scene->actor->id, record->heap.call,
          !made && !emptied);
    if (made)
        keep(model, program, scene, size);
}

void take_release(Model *model, Scene *scene)
{
    Program *program = program_of(model, scene);
    Block *block = g_hash_table_lookup(program->blocks, &scene->record->heap.address);
    if (block)
        release(model, program, block, scene->actor->id, HEAP_FREE);
    else
        STATE(model, scene->time, 0, FACT_RELEASE, scene->actor->id, HEAP_FREE);
}

void heap_peek(Model *model, const Program *program, FactSink sink)
{
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, program->blocks);
    for (const Block *block; g_hash_table_iter_next(&blocks, (gpointer *)&block, NULL);)
        state_fact_to(model, sink, SERIES(FACT_UNFREED, block->thread, block->frame),
                      block->allocated, block->size);
}

void heap_discard(Model *model, Program *program)
{
    heap_peek(model, program, model->sink);
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, program->blocks);
    for (const Block *block; g_hash_table_iter_next(&blocks, (gpointer *)&block, NULL);)
        state_release(model, program, block, block->thread, HEAP_NO_CALL);
    g_hash_table_remove_all(program->blocks);
}

void heap_forget(Model *model, Program *program)
{
    GHashTableIter holders;
    gpointer thread;
    for (g_hash_table_iter_init(&holders, program->holders);
         g_hash_table_iter_next(&holders, &thread, NULL);)
        STATE(model, model->now, 0, FACT_HEAP_UNKNOWN, GPOINTER_TO_UINT(thread));
    g_hash_table_remove_all(program->holders);
    g_hash_table_remove_all(program->blocks);
}
