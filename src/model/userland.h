/* What the model keeps of applications: their binaries, heaps, mutexes and call stacks. */
#pragma once

#include "model/state.h"

/* A process, between one exec and the next. Threads of unknown processes share one. */
typedef struct {
    Userland *userland;
    bool shared;
    bool listed; /* in Userland.busy */

    uint32_t layout;  /* a new number whenever its mappings change */
    uint32_t dumper;  /* the thread that gave its last state dump */
    GArray *mappings; /* binaries.c's */
    GArray *unplaced; /* the frames that no mapping has held yet */

    GHashTable *blocks;  /* heap.c's, by address */
    GHashTable *holders; /* the threads that have allocated since the last gap */
    GHashTable *mutexes; /* locks.c's, by address */
    GHashTable *stacks;  /* functions.c's, by thread */
} Program;

struct Userland {
    Machine *machine;
    GHashTable *programs; /* by process; the shared one is under 0 */
    GPtrArray *busy;      /* those that have had an event since the last gap */
    unsigned blind_feeds;
    uint32_t layouts;
    KeySet frames; /* by address, parent and layout; frame_ids has their ids */
    GArray *frame_ids;
    GArray *heap_sizes;   /* of int64_t, by process */
    GHashTable *spans[2]; /* spans.c's: of the kernel's events, and of user space's */
};

/* userland.c */
Userland *userland_of(Machine *machine);
Program *program_of(Model *model, const Scene *scene);
void program_replace(Model *model, Program *program);

/* Whether this event can be paired with others of its thread. */
static inline bool is_pairable(const Scene *scene)
{
    const Task *task = scene->actor;
    return (task->tid > 0 || task->vtid > 0) && !scene->machine->userland->blind_feeds;
}

/* binaries.c */
GArray *mappings_new(void);
void mappings_forget(Program *program);
uint32_t frame_at(Model *model, Program *program, uint64_t address, uint32_t parent);

/* Each peek states what is still open, as lasting until then. */

/* heap.c */
GHashTable *blocks_new(void);
void heap_peek(Model *model, const Program *program, FactSink sink);
void heap_discard(Model *model, Program *program); /* at an exec */
void heap_forget(Model *model, Program *program);  /* at a gap */

/* locks.c */
GHashTable *mutexes_new(void);
void locks_peek(Model *model, const Program *program, Time until, FactSink sink);
void locks_forget(Model *model, Program *program);

/* functions.c */
GHashTable *stacks_new(void);
void functions_peek(Model *model, const Program *program, Time until, FactSink sink);
void functions_forget(Model *model, Program *program);
uint32_t function_now(const Program *program, uint32_t thread); /* its frame; 0 when unknown */

/* spans.c */
GHashTable *spans_new(void);
void spans_peek(Model *model, GHashTable *spans, FactSink sink);
