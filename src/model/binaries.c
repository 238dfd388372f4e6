/* Which binary each address of a program is in. */
#include "model/userland.h"

typedef struct {
    uint64_t base, size;
    Name path, build_id;
    bool fixed;    /* it runs at its own addresses */
    bool complete; /* its build id has come, or none will */
} Mapping;

#define mapping_at(program, index) (&g_array_index((program)->mappings, Mapping, index))

GArray *mappings_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Mapping));
}

void mappings_forget(Program *program)
{
    g_array_set_size(program->mappings, 0);
    g_array_set_size(program->unplaced, 0);
    program->layout = ++program->userland->layouts;
}

static bool place(Frame *frame, const Mapping *mapping)
{
    if (!mapping->complete || frame->address - mapping->base >= mapping->size)
        return false;
    frame->base = mapping->fixed ? 0 : mapping->base;
    frame->binary = mapping->path;
    frame->build_id = mapping->build_id;
    frame->binary_size = (uint32_t)mapping->size;
    return true;
}

/* A library's constructors run before its load event, and a dump may come at any time. */
static void complete(Model *model, Program *program, Mapping *mapping)
{
    mapping->complete = true;
    program->layout = ++program->userland->layouts;
    for (guint i = program->unplaced->len; i--;) {
        uint32_t frame = g_array_index(program->unplaced, uint32_t, i);
        if (place(catalog_frame(model->catalog, frame), mapping))
            g_array_remove_index_fast(program->unplaced, i);
    }
}

static void unmap(Program *program, uint64_t base, uint64_t size)
{
    for (guint i = program->mappings->len; i--;) {
        const Mapping *old = mapping_at(program, i);
        if (old->base - base < size || base - old->base < old->size) {
            g_array_remove_index_fast(program->mappings, i);
            program->layout = ++program->userland->layouts;
        }
    }
}

static Mapping *mapping_based_at(const Program *program, uint64_t base)
{
    for (guint i = 0; i < program->mappings->len; i++) {
        if (mapping_at(program, i)->base == base)
            return mapping_at(program, i);
    }
    return NULL;
}

void take_binary(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Program *program = program_of(model, scene);
    if (program->shared || record->binary.base == UNKNOWN || record->binary.size <= 0)
        return;
    Mapping mapping = {.base = record->binary.base,
                       .size = record->binary.size,
                       .path = name_of(model, record_text(record)),
                       .fixed = record->binary.movable == 0};
    const Mapping *known = mapping_based_at(program, mapping.base);
    if (known && known->path == mapping.path && known->size == mapping.size)
        return;
    unmap(program, mapping.base, mapping.size);
    if (record->binary.has_build_id <= 0)
        complete(model, program, &mapping);
    g_array_append_val(program->mappings, mapping);
}

void take_build_id(Model *model, Scene *scene)
{
    Program *program = program_of(model, scene);
    Mapping *mapping = mapping_based_at(program, scene->record->binary.base);
    Name build_id = name_of(model, record_text(scene->record));
    if (mapping && mapping->build_id != build_id) {
        mapping->build_id = build_id;
        complete(model, program, mapping);
    }
}

void take_unload(Model *model, Scene *scene)
{
    unmap(program_of(model, scene), scene->record->binary.base, 1);
}

static bool is_among_callers(const Catalog *catalog, uint64_t address, uint32_t frame)
{
    while (frame && catalog_frame(catalog, frame)->address != address)
        frame = catalog_frame(catalog, frame)->parent;
    return frame != 0;
}

uint32_t frame_at(Model *model, Program *program, uint64_t address, uint32_t parent)
{
    Userland *userland = program->userland;
    uint32_t number = keyset_number(
        &userland->frames, (Key){{(uint32_t)address, address >> 32, parent, program->layout}});
    if (G_LIKELY(number < userland->frame_ids->len))
        return g_array_index(userland->frame_ids, uint32_t, number);

    uint32_t id = model->catalog->frames->len;
    Frame frame = {.address = address,
                   .parent = parent,
                   .recursive = is_among_callers(model->catalog, address, parent)};
    bool placed = false;
    for (guint i = 0; i < program->mappings->len && !placed; i++)
        placed = place(&frame, mapping_at(program, i));
    if (!placed)
        g_array_append_val(program->unplaced, id);
    g_array_append_val(model->catalog->frames, frame);
    g_array_append_val(userland->frame_ids, id);
    return id;
}
