/* Tables of descriptors, and the targets that those refer to. */
#include "model/state.h"

enum { MAX_DESCRIPTORS = 1 << 20 }; /* the kernel's own usual limit */

typedef struct {
    uint32_t target;          /* 0 when it is not known to be open */
    uint32_t generation : 29; /* the table's, when this was last certain */
    uint32_t close_on_exec : 1;
    uint32_t closed : 1;   /* we saw it go */
    uint32_t stand_in : 1; /* it was in use before we saw it opened */
} Slot;

struct Files {
    Machine *machine;
    Family *family; /* the one whose threads share it by default, or NULL */
    unsigned users;
    uint32_t generation, epoch;
    int64_t address;
    GArray *slots; /* by descriptor */
    int64_t open;
};

uint32_t target_named(Model *model, Name path, TargetKind kind)
{
    uint32_t number = keyset_number(&model->targets, (Key){{path, kind}});
    if (number == model->target_ids->len) {
        g_array_append_val(model->target_ids, model->catalog->targets->len);
        g_array_append_vals(model->catalog->targets, &(Target){.path = path, .kind = kind}, 1);
    }
    return g_array_index(model->target_ids, uint32_t, number);
}

static Slot *slot_at(const Files *files, int64_t fd)
{
    return fd >= 0 && fd < files->slots->len ? &g_array_index(files->slots, Slot, fd) : NULL;
}

static void count(Model *model, Files *files, int64_t change)
{
    files->open += change;
    if (model && change)
        STATE(model, model->now, ABS(change), change > 0 ? FACT_OPENED : FACT_CLOSED, 0,
              files->machine->id);
}

static void put(Model *model, Files *files, int64_t fd, Slot slot)
{
    if (fd < 0 || fd >= MAX_DESCRIPTORS)
        return;
    if (fd >= files->slots->len)
        g_array_set_size(files->slots, fd + 1);
    count(model, files, (slot.target != 0) - (slot_at(files, fd)->target != 0));
    slot.generation = files->generation;
    *slot_at(files, fd) = slot;
}

static void offer_to_family(Task *task)
{
    Files *files = task->files;
    if (task->family->files || files->family == task->family)
        return;
    if (files->family) {
        files->family->files = NULL;
        g_rc_box_release(files->family);
    }
    files->family = g_rc_box_acquire(task->family);
    task->family->files = files;
}

static Files *files_new(Task *task)
{
    Files *files = task->files = g_new(Files, 1);
    *files = (Files){
        .machine = task->machine, .users = 1, .slots = g_array_new(FALSE, TRUE, sizeof(Slot))};
    offer_to_family(task);
    return files;
}

/* Another thread may have changed a shared table in a gap, or may be doing so now. */
static Files *checked(Files *files)
{
    const Machine *machine = files->machine;
    if (G_UNLIKELY(files->epoch != machine->blind_since->len)) {
        files->epoch = machine->blind_since->len - (machine->blind_feeds > 0);
        files->generation += files->users > 1;
    }
    return files;
}

Files *files_of(Task *task)
{
    if (G_LIKELY(task->files))
        return checked(task->files);
    if (!task->family->files)
        return files_new(task);
    task->files = task->family->files;
    task->files->users++;
    return checked(task->files);
}

static void forget_address(Files *files)
{
    if (g_hash_table_lookup(files->machine->tables, &files->address) == files)
        g_hash_table_remove(files->machine->tables, &files->address);
}

void files_set_address(Files *files, int64_t address)
{
    forget_address(files);
    files->address = address;
    if (address && address != UNKNOWN)
        g_hash_table_replace(files->machine->tables, &files->address, files);
}

void files_release(Model *model, Task *task)
{
    Files *files = g_steal_pointer(&task->files);
    if (!files || --checked(files)->users)
        return;
    count(model, files, -files->open);
    forget_address(files);
    if (files->family) {
        files->family->files = NULL;
        g_rc_box_release(files->family);
    }
    g_array_unref(files->slots);
    g_free(files);
}

static void alias(Model *model, uint32_t stand_in, uint32_t target)
{
    stand_in = catalog_real_target(model->catalog, stand_in);
    Target *entry = catalog_target(model->catalog, stand_in);
    if (entry->stand_in && catalog_real_target(model->catalog, target) != stand_in)
        entry->alias = target;
}

/* It may have been closed unseen, and the number may be another file's by now. */
static uint32_t unconfirmed(Model *model, uint32_t id)
{
    static const char mark[] = " (unconfirmed)";
    Target target = *catalog_target(model->catalog, catalog_real_target(model->catalog, id));
    const char *path = catalog_text(model->catalog, target.path);
    if (target.stand_in || g_str_has_suffix(path, mark))
        return id;
    return target_named(model, name_printf(model, "%s%s", path, mark), target.kind);
}

/* `from` turns out to have been a view of `into`, and has the later news. */
static void merge(Model *model, Files *into, const Files *from)
{
    for (guint fd = 0; fd < from->slots->len; fd++) {
        Slot slot = *slot_at(from, fd);
        uint32_t known = files_peek(into, fd);
        if (slot.stand_in && known && slot_at(into, fd)->generation != into->generation)
            alias(model, slot.target, unconfirmed(model, known));
        else if (slot.stand_in && known)
            alias(model, slot.target, known);
        else if (slot.target || slot.closed)
            put(model, into, fd, slot);
    }
}

void files_share(Model *model, Task *task, Files *files)
{
    if (task->files == files)
        return;
    if (task->files)
        merge(model, files, task->files);
    files->users++;
    files_release(model, task);
    task->files = files;
    if (!files->family)
        offer_to_family(task);
}

void files_join_family(Model *model, Task *task)
{
    if (task->family->files)
        files_share(model, task, task->family->files);
    else
        offer_to_family(task);
}

static void fill(Model *model, Files *files, const Files *from)
{
    g_array_append_vals(files->slots, from->slots->data, from->slots->len);
    files->generation = from->generation;
    count(model, files, from->open);
}

void files_copy(Model *model, Task *task, Task *from)
{
    if (from->kernel || task_is_idle(from))
        return;
    const Files *original = files_of(from);
    fill(model, files_new(task), original);
}

void files_unshare(Model *model, Task *task)
{
    Files *shared = files_of(task);
    if (shared->users == 1)
        return;
    shared->users--;
    fill(model, files_new(task), shared);
}

void files_doubt(Files *files)
{
    files->generation++;
}

uint32_t files_peek(const Files *files, int64_t fd)
{
    const Slot *slot = slot_at(files, fd);
    return slot ? slot->target : 0;
}

uint32_t files_target(Model *model, Task *task, int64_t fd)
{
    if (G_UNLIKELY(fd < 0 || fd >= MAX_DESCRIPTORS))
        return target_named(model, name_of(model, "(descriptor unknown)"), TARGET_OTHER);
    Files *files = files_of(task);
    Slot *slot = slot_at(files, fd);
    if (G_UNLIKELY(!slot || !slot->target)) {
        Target stand_in = {name_printf(model, "fd %d (name unknown)", (int)fd), TARGET_OTHER, 0,
                           true};
        put(model, files, fd,
            (Slot){.target = model->catalog->targets->len, .stand_in = !slot || !slot->closed});
        g_array_append_val(model->catalog->targets, stand_in);
        slot = slot_at(files, fd);
    } else if (G_UNLIKELY(slot->generation != files->generation)) {
        slot->target = unconfirmed(model, slot->target);
        slot->generation = files->generation;
    }
    bool closes_unseen = (task->machine->features & (HAS_CALL_LIST | HAS_CLOSES)) == HAS_CALL_LIST;
    return G_UNLIKELY(closes_unseen) ? unconfirmed(model, slot->target) : slot->target;
}

void files_open(Model *model, Files *files, int64_t fd, uint32_t target, OnExec on_exec)
{
    put(model, files, fd, (Slot){.target = target, .close_on_exec = on_exec == CLOSE_ON_EXEC});
}

/* Our own names for sockets and pipes say more than the kernel's. */
void files_identify(Model *model, Files *files, int64_t fd, uint32_t target, OnExec on_exec)
{
    const Slot *slot = slot_at(files, fd);
    if (slot && slot->target && slot->generation == files->generation) {
        uint32_t kind = catalog_target(model->catalog, target)->kind;
        alias(model, slot->target, target);
        if (kind != TARGET_FILE && catalog_target(model->catalog, slot->target)->kind == kind)
            target = slot->target;
    }
    files_open(model, files, fd, target, on_exec);
}

void files_retarget(Model *model, Files *files, int64_t fd, uint32_t target)
{
    const Slot *slot = slot_at(files, fd);
    files_open(model, files, fd, target,
               slot && slot->close_on_exec ? CLOSE_ON_EXEC : KEEP_ON_EXEC);
}

void files_close(Model *model, Files *files, int64_t first, int64_t last)
{
    if (first != last)
        last = MIN(last, (int64_t)files->slots->len - 1);
    else if (!slot_at(files, first) && first > G_MAXUINT8)
        return; /* some programs close every number that there could be */
    for (int64_t fd = MAX(first, 0); fd <= last; fd++)
        put(model, files, fd, (Slot){.closed = true});
}

void files_mark(Files *files, int64_t first, int64_t last, OnExec on_exec)
{
    for (int64_t fd = MAX(first, 0); fd <= last && fd < files->slots->len; fd++)
        slot_at(files, fd)->close_on_exec = on_exec == CLOSE_ON_EXEC;
}

void files_exec(Model *model, Task *task)
{
    files_unshare(model, task);
    Files *files = task->files;
    if (task->family->files != files) { /* its other threads are gone */
        if (task->family->files)
            g_rc_box_release(g_steal_pointer(&task->family->files->family));
        task->family->files = NULL;
        offer_to_family(task);
    }
    for (guint fd = 0; fd < files->slots->len; fd++) {
        if (slot_at(files, fd)->close_on_exec)
            files_close(model, files, fd, fd);
    }
}
