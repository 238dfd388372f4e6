#include "panel/frames.h"

const char *frame_symbol(Analysis *analysis, uint32_t id)
{
    const Catalog *catalog = analysis_catalog(analysis);
    const Frame *frame = catalog_frame(catalog, id);
    Binary binary = {catalog_text(catalog, frame->binary), catalog_text(catalog, frame->build_id),
                     frame->binary_size};
    return binary.path
               ? symbols_find(analysis_symbols(analysis), binary, frame->address - frame->base)
               : NULL;
}

void frame_append_name(GString *out, Analysis *analysis, uint32_t id)
{
    const Catalog *catalog = analysis_catalog(analysis);
    const Frame *frame = catalog_frame(catalog, id);
    const char *symbol = frame_symbol(analysis, id), *path = catalog_text(catalog, frame->binary);
    if (symbol) {
        g_string_append(out, symbol);
        return;
    }
    if (path)
        g_string_append_printf(out, "%s+", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    g_string_append_printf(out, "0x%" G_GINT64_MODIFIER "x", frame->address - frame->base);
}

const char *frame_name(Filling *filling, uint32_t frame)
{
    g_autoptr(GString) name = g_string_new(NULL);
    frame_append_name(name, filling->analysis, frame);
    return filling_keep(filling, name->str);
}

Key frame_function(const Catalog *catalog, uint32_t id)
{
    const Frame *frame = catalog_frame(catalog, id);
    uint64_t place = frame->address - frame->base;
    return (Key){{(uint32_t)place, place >> 32, frame->build_id ? frame->build_id : frame->binary}};
}

uint32_t *frames_by_name(Analysis *analysis)
{
    const Catalog *catalog = analysis_catalog(analysis);
    uint32_t *by_frame = g_new0(uint32_t, catalog->frames->len);
    g_autofree uint32_t *by_function = g_new0(uint32_t, catalog->frames->len);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    KeySet functions;
    keyset_init(&functions);
    for (uint32_t id = 1; id < catalog->frames->len; id++) {
        uint32_t *first = &by_function[keyset_number(&functions, frame_function(catalog, id))];
        if (!*first) {
            frame_append_name(g_string_truncate(name, 0), analysis, id);
            *first = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name->str));
        }
        if (!*first)
            g_hash_table_insert(by_name, g_strdup(name->str), GUINT_TO_POINTER(*first = id));
        by_frame[id] = *first;
    }
    keyset_clear(&functions);
    return by_frame;
}

/* A frame in one thread. Its caller comes before it. */
typedef struct {
    uint32_t caller; /* that one's place, plus one */
    int64_t self_ns, total_ns;
} Node;

/* The place of a frame's node, which is made with those of its callers if need be. */
static uint32_t node_for(const Catalog *catalog, KeySet *keys, GArray *nodes, uint32_t thread,
                         uint32_t frame)
{
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (; frame && keyset_find(keys, (Key){{thread, frame}}) == keys->count;
         frame = catalog_frame(catalog, frame)->parent)
        g_array_append_val(missing, frame);
    uint32_t known = frame ? keyset_find(keys, (Key){{thread, frame}}) + 1 : 0;
    for (guint i = missing->len; i--;) {
        g_array_append_vals(nodes, &(Node){.caller = known}, 1);
        known = keyset_append(keys, (Key){{thread, g_array_index(missing, uint32_t, i)}}) + 1;
    }
    return known - 1;
}

void frames_add_up(Filling *filling, FrameVisitor visit)
{
    g_autoptr(GArray) totals =
        history_totals(filling->history, filling->range, FACTS(FACT_FUNCTION));
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    KeySet keys;
    keyset_init(&keys);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Series series = catalog_series(filling->catalog, total->series);
        if (!selection_has_thread(filling->selection, series.thread))
            continue;
        uint32_t place = node_for(filling->catalog, &keys, nodes, series.thread, series.a);
        g_array_index(nodes, Node, place).self_ns = total->sum;
    }
    for (guint i = nodes->len; i--;) {
        Node *node = &g_array_index(nodes, Node, i);
        node->total_ns += node->self_ns;
        if (node->caller)
            g_array_index(nodes, Node, node->caller - 1).total_ns += node->total_ns;
        visit(filling, keys.keys[i].word[0], keys.keys[i].word[1], node->self_ns, node->total_ns);
    }
    keyset_clear(&keys);
}
