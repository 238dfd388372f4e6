/* Block devices and network interfaces. */
#include "model/state.h"

enum { SECTOR_BYTES = 512, MAX_ALIKE = 64 };

typedef struct {
    uint32_t thread, epoch;
    int64_t sectors;
    Time issued; /* 0 while it is in the queue */
    bool requeued;
} Request;

/* The requests for one place, oldest first. */
typedef struct {
    Key key;
    GArray *requests;
} Place;

static guint place_hash(gconstpointer place)
{
    return key_hash(((const Place *)place)->key);
}

static gboolean place_equal(gconstpointer a, gconstpointer b)
{
    return key_equal(&((const Place *)a)->key, ((const Place *)b)->key);
}

static void place_free(gpointer place)
{
    g_array_unref(((Place *)place)->requests);
    g_free(place);
}

GHashTable *requests_new(void)
{
    return g_hash_table_new_full(place_hash, place_equal, place_free, NULL);
}

static uint32_t device_numbered(Model *model, Machine *machine, uint32_t number)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(machine->devices, GUINT_TO_POINTER(number)));
    if (!id) {
        id = model->catalog->devices->len;
        Device device = {machine->id, number,
                         name_printf(model, "%u:%u", number >> 20, number & 0xfffff)};
        g_array_append_val(model->catalog->devices, device);
        g_hash_table_insert(machine->devices, GUINT_TO_POINTER(number), GUINT_TO_POINTER(id));
    }
    return id;
}

void take_dump_device(Model *model, Scene *scene)
{
    uint32_t id = device_numbered(model, scene->machine, (uint32_t)scene->record->disk.device);
    if (*record_text(scene->record))
        catalog_device(model->catalog, id)->name = name_of(model, record_text(scene->record));
}

/* A flush has no sectors, and shows different ones when it is issued and when it completes. */
static Place *place_at(Machine *machine, uint32_t device, uint64_t sector, int64_t sectors)
{
    Place wanted = {
        .key = {{device, sectors ? (uint32_t)sector : 0, sectors ? sector >> 32 : 0, !sectors}}};
    Place *place = g_hash_table_lookup(machine->requests, &wanted);
    if (!place) {
        wanted.requests = g_array_new(FALSE, FALSE, sizeof(Request));
        place = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(machine->requests, place);
    }
    for (guint i = place->requests->len; i--;) { /* what a gap has come between cannot be paired */
        if (g_array_index(place->requests, Request, i).epoch != machine->blind_since->len)
            g_array_remove_index(place->requests, i);
    }
    return place;
}

/* Takes the oldest that is, or is not, with the device. */
static bool take_request(Place *place, bool issued, Request *request)
{
    for (guint i = 0; i < place->requests->len; i++) {
        if ((g_array_index(place->requests, Request, i).issued != 0) == issued) {
            *request = g_array_index(place->requests, Request, i);
            g_array_remove_index(place->requests, i);
            return true;
        }
    }
    return false;
}

static void put_request(Place *place, Request request)
{
    if (place->requests->len >= MAX_ALIKE)
        g_array_remove_index(place->requests, 0);
    g_array_append_val(place->requests, request);
}

static void complete(Model *model, const Scene *scene, Place *place, uint32_t device,
                     int64_t sectors)
{
    const Record *record = scene->record;
    Request request = {.thread = scene->machine->nobody->id};
    bool paired = take_request(place, true, &request);
    uint32_t direction = sectors ? record->disk.direction : DISK_OTHER;
    uint32_t failed = record->disk.error != 0 && record->disk.error != UNKNOWN;
    if (sectors && !failed)
        STATE(model, scene->time, sectors * SECTOR_BYTES, FACT_DISK_BYTES, request.thread, device,
              direction);
    if (paired && sectors < request.sectors) { /* the rest completes later */
        request.sectors -= sectors;
        put_request(place_at(scene->machine, device, (uint64_t)record->disk.sector + sectors,
                             request.sectors),
                    request);
    } else if (paired) {
        STATE(model, scene->time, scene->time - request.issued, FACT_DISK, request.thread, device,
              direction, failed);
    }
}

/* A request is its inserter's, since a kernel worker often issues it. */
void take_disk(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    Machine *machine = scene->machine;
    if (record->disk.device == UNKNOWN || !is_id(record->disk.sectors))
        return;
    int64_t sectors = record->disk.sectors;
    uint32_t device = device_numbered(model, machine, (uint32_t)record->disk.device);
    Place *place = place_at(machine, device, record->disk.sector, sectors);
    Request request = {0};
    if (record->kind == RECORD_DISK_COMPLETE) {
        complete(model, scene, place, device, sectors);
    } else if (take_request(place, record->kind == RECORD_DISK_REQUEUE, &request) ||
               record->kind != RECORD_DISK_REQUEUE) {
        if (!request.thread || (record->kind == RECORD_DISK_INSERT && !request.requeued)) {
            const Task *task = is_id(record->disk.tid)
                                   ? task_numbered(model, scene->core, record->disk.tid)
                                   : scene->actor;
            bool interrupted = scene->core->depth || task_is_idle(task);
            request.thread = interrupted ? machine->nobody->id : task->id;
        }
        request.epoch = machine->blind_since->len - (machine->blind_feeds > 0);
        request.sectors = sectors;
        request.requeued = record->kind == RECORD_DISK_REQUEUE;
        request.issued = record->kind == RECORD_DISK_ISSUE ? MAX(scene->time, 1) : 0;
        put_request(place, request);
    }
    if (!place->requests->len)
        g_hash_table_remove(machine->requests, place);
}

void take_net(Model *model, Scene *scene)
{
    const Record *record = scene->record;
    bool sent = record->kind == RECORD_NET_SEND;
    if (!is_id(record->net.bytes) || (record->net.error != UNKNOWN && record->net.error != 0))
        return;
    STATE(model, scene->time, record->net.bytes, FACT_NET, 0, scene->machine->id,
          name_of(model, record_text(record)), sent);
    if (sent && !scene->core->depth && scene->actor->tid > 0 &&
        strcmp(record_text(record), "lo") == 0)
        scene->core->loopback_sender = scene->actor->id;
}
