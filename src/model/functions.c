/* Each thread's call stack. */
#include "model/userland.h"

typedef struct {
    uint32_t frame;
    Time began;
} Activation;

/* Only a thread that is inside a function has one. */
typedef struct {
    GArray *activations; /* the outermost first */
    Time since;          /* its last entry or exit */
} Stack;

#define activation_at(stack, index) (&g_array_index((stack)->activations, Activation, index))

static void stack_free(Stack *stack)
{
    g_array_unref(stack->activations);
    g_free(stack);
}

GHashTable *stacks_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)stack_free);
}

static uint32_t innermost(const Stack *stack)
{
    guint depth = stack ? stack->activations->len : 0;
    return depth ? activation_at(stack, depth - 1)->frame : 0;
}

uint32_t function_now(const Program *program, uint32_t thread)
{
    return innermost(g_hash_table_lookup(program->stacks, GUINT_TO_POINTER(thread)));
}

static void state_self(Model *model, uint32_t thread, const Stack *stack, Time until, FactSink sink)
{
    if (innermost(stack))
        state_span_to(model, sink, SERIES(FACT_FUNCTION, thread, innermost(stack)), stack->since,
                      until);
}

static void state_end(Model *model, uint32_t thread, const Activation *activation, Time time,
                      bool returned, FactSink sink)
{
    state_fact_to(model, sink, SERIES(FACT_FUNCTION_END, thread, activation->frame, returned), time,
                  time - activation->began);
}

void take_function_entry(Model *model, Scene *scene)
{
    Program *program = program_of(model, scene);
    uint32_t thread = scene->actor->id;
    bool pairable = is_pairable(scene);
    Stack *stack = pairable ? g_hash_table_lookup(program->stacks, GUINT_TO_POINTER(thread)) : NULL;
    Activation activation = {
        frame_at(model, program, scene->record->function.address, innermost(stack)), scene->time};
    STATE(model, scene->time, 0, FACT_FUNCTION_CALL, thread, activation.frame, pairable);
    if (!pairable)
        return;
    if (!stack) {
        stack = g_new0(Stack, 1);
        stack->activations = g_array_new(FALSE, FALSE, sizeof(Activation));
        g_hash_table_insert(program->stacks, GUINT_TO_POINTER(thread), stack);
    }
    state_self(model, thread, stack, scene->time, model->sink);
    stack->since = scene->time;
    g_array_append_val(stack->activations, activation);
}

/* An exit that names an outer function shows that a longjmp has left those inside it. */
void take_function_exit(Model *model, Scene *scene)
{
    Program *program = program_of(model, scene);
    uint32_t thread = scene->actor->id;
    Stack *stack = g_hash_table_lookup(program->stacks, GUINT_TO_POINTER(thread));
    if (!stack)
        return;
    state_self(model, thread, stack, scene->time, model->sink);
    stack->since = scene->time;
    int64_t address = scene->record->function.address;
    guint depth = stack->activations->len;
    for (bool returned = false; depth && !returned;) {
        const Activation *activation = activation_at(stack, --depth);
        returned = address == UNKNOWN ||
                   catalog_frame(model->catalog, activation->frame)->address == (uint64_t)address;
        state_end(model, thread, activation, scene->time, returned, model->sink);
    }
    g_array_set_size(stack->activations, depth);
    if (!depth)
        g_hash_table_remove(program->stacks, GUINT_TO_POINTER(thread));
}

/* Only the kernel tells whether a thread lives on after its last entry or exit. */
void functions_peek(Model *model, const Program *program, Time until, FactSink sink)
{
    bool deaths_known = program->userland->machine->features & HAS_SWITCHES;
    GHashTableIter stacks;
    gpointer key;
    g_hash_table_iter_init(&stacks, program->stacks);
    for (const Stack *stack; g_hash_table_iter_next(&stacks, &key, (gpointer *)&stack);) {
        uint32_t thread = GPOINTER_TO_UINT(key);
        Time end = MIN(until, catalog_thread(model->catalog, thread)->death);
        end = deaths_known ? MAX(end, stack->since) : stack->since;
        state_self(model, thread, stack, end, sink);
        for (guint depth = stack->activations->len; depth--;)
            state_end(model, thread, activation_at(stack, depth), end, false, sink);
    }
}

void functions_forget(Model *model, Program *program)
{
    functions_peek(model, program, model->now, model->sink);
    g_hash_table_remove_all(program->stacks);
}
