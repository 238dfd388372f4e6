#include "panel/flame.h"

static unsigned hash_call(const void *call)
{
    return ((const Call *)call)->hash;
}

/* Names are interned, so their addresses compare. */
static int calls_equal(const void *left, const void *right)
{
    const Call *a = left, *b = right;
    return a->caller == b->caller && a->name == b->name;
}

static Call *find_callee(Flame *flame, GHashTable *known, Call *caller, const char *name)
{
    Call wanted = {.name = g_string_chunk_insert_const(flame->names, name),
                   .caller = caller,
                   .hash = caller->hash * 31 + g_str_hash(name),
                   .depth = caller->depth + 1};
    Call *call = g_hash_table_lookup(known, &wanted);
    if (!call) {
        call = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(known, call);
        g_ptr_array_add(flame->calls, call);
    }
    return call;
}

static void add_stack(Flame *flame, GHashTable *known, const char *stack, int64_t ns)
{
    g_auto(GStrv) names = g_strsplit(stack, ";", -1);
    Call *call = flame->calls->pdata[0];
    call->total_ns += ns;
    for (char **name = names; *name; name++) {
        call = find_callee(flame, known, call, *name);
        call->total_ns += ns;
    }
    call->self_ns += ns;
}

static int by_depth_then_length(const void *left, const void *right)
{
    const Call *a = *(Call *const *)left, *b = *(Call *const *)right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int by_offset_then_depth(const void *left, const void *right)
{
    const Call *a = *(Call *const *)left, *b = *(Call *const *)right;
    if (a->offset_ns != b->offset_ns)
        return a->offset_ns < b->offset_ns ? -1 : 1;
    return (int)a->depth - (int)b->depth;
}

static void lay_out(Flame *flame)
{
    g_autoptr(GHashTable) last_callee = g_hash_table_new(NULL, NULL);
    g_ptr_array_sort(flame->calls, by_depth_then_length);
    for (unsigned i = 1; i < flame->calls->len; i++) {
        Call *call = flame->calls->pdata[i];
        const Call *before = g_hash_table_lookup(last_callee, call->caller);
        call->offset_ns = before ? before->offset_ns + before->total_ns : call->caller->offset_ns;
        g_hash_table_insert(last_callee, call->caller, call);
    }
    g_ptr_array_sort(flame->calls, by_offset_then_depth);
}

Flame *flame_new(const Table *stacks)
{
    Flame *flame = g_new(Flame, 1);
    *flame = (Flame){g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(4096)};
    Call root = {.name = "all"};
    g_ptr_array_add(flame->calls, g_memdup2(&root, sizeof root));

    g_autoptr(GHashTable) known = g_hash_table_new(hash_call, calls_equal);
    int stack = table_find_column(stacks, "stack"), self = table_find_column(stacks, "self_ns");
    for (unsigned i = 0; stack >= 0 && self >= 0 && i < stacks->rows->len; i++) {
        const Cell *cells = table_row(stacks, i)->cells;
        if (cells[stack].text && cells[self].number > 0)
            add_stack(flame, known, cells[stack].text, cells[self].number);
    }
    lay_out(flame);
    return flame;
}

void flame_free(Flame *flame)
{
    g_ptr_array_unref(flame->calls);
    g_string_chunk_free(flame->names);
    g_free(flame);
}
