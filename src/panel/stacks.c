/* The tree of callers and callees, with a row for each path from its root. */
#include "panel/frames.h"

enum { STACK, CALLS, SELF, TOTAL };

static const Column columns[] = {
    {"stack", "STACK", COLUMN_PATH, COLUMN_IDENTITY, "its callers and the function, between ;", 0},
    {"calls", "CALLS", COLUMN_COUNT, 0, "times that it was called from there", 0},
    {"self_ns", "SELF", COLUMN_DURATION, COLUMN_MAIN, "time in the function itself", 0},
    {"total_ns", "TOTAL", COLUMN_DURATION, 0, "that and the time in all that it called", 0},
};

/* What is deeper counts as the function at this depth, or a long recursion's text would be huge. */
enum { MAX_DEPTH = 256 };

/* The panel's data has one for each frame. */
typedef struct {
    uint32_t first; /* the first frame, in any program, with the same path of names */
    uint32_t depth;
} Path;

static void prepare(Filling *filling)
{
    const Catalog *catalog = filling->catalog;
    Path *paths = filling->data = g_new0(Path, catalog->frames->len);
    g_autofree uint32_t *firsts = g_new0(uint32_t, catalog->frames->len);
    g_autofree uint32_t *names = frames_by_name(filling->analysis);
    KeySet keys;
    keyset_init(&keys);
    for (uint32_t id = 1; id < catalog->frames->len; id++) {
        Path path = paths[catalog_frame(catalog, id)->parent];
        if (path.depth++ < MAX_DEPTH) {
            uint32_t *first = &firsts[keyset_number(&keys, (Key){{path.first, names[id]}})];
            path.first = *first = *first ? *first : id;
        }
        paths[id] = path;
    }
    keyset_clear(&keys);
}

static void append_stack(Filling *filling, GString *out, uint32_t frame)
{
    uint32_t caller = catalog_frame(filling->catalog, frame)->parent;
    if (caller) {
        append_stack(filling, out, caller);
        g_string_append_c(out, ';');
    }
    gsize start = out->len;
    frame_append_name(out, filling->analysis, frame);
    g_strdelimit(out->str + start, ";", ':');
}

static Row *row_of(Filling *filling, uint32_t thread, Path path)
{
    Row *row = filling_row(filling, thread, path.first, 0, 0);
    if (row && !CELL(filling, row, STACK).text) {
        g_autoptr(GString) stack = g_string_new(NULL);
        append_stack(filling, stack, path.first);
        CELL(filling, row, STACK).text = filling_keep(filling, stack->str);
    }
    return row;
}

static Row *add(Filling *filling, Series series, const Total *total)
{
    Path path = ((const Path *)filling->data)[series.a];
    Row *row = series.b && path.depth <= MAX_DEPTH ? row_of(filling, series.thread, path) : NULL;
    if (row)
        CELL(filling, row, CALLS).number += total->count;
    return row;
}

static void add_times(Filling *filling, uint32_t thread, uint32_t frame, int64_t self_ns,
                      int64_t total_ns)
{
    Path path = ((const Path *)filling->data)[frame];
    Row *row = row_of(filling, thread, path);
    CELL(filling, row, SELF).number += self_ns;
    CELL(filling, row, TOTAL).number += path.depth <= MAX_DEPTH ? total_ns : 0;
}

static void finish(Filling *filling)
{
    frames_add_up(filling, add_times);
}

const Panel stacks_panel = {
    .name = "stacks",
    .title = "Stacks",
    .help = "instrumented functions, by the callers that led to them",
    .flags = PANEL_ON_DEMAND,
    COLUMNS(columns),
    .sort = "stack",
    .needs = HAS_FUNCTIONS,
    .record_with = RECORD_FUNCTIONS,
    .facts = FACTS(FACT_FUNCTION_CALL),
    .prepare = prepare,
    .add = add,
    .finish = finish,
};
