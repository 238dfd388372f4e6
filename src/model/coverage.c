/* When each stream can be believed: its beginning, its end and its gaps. */
#include "model/state.h"

static bool has_switches(const Feed *feed)
{
    return feed->features & HAS_SWITCHES;
}

void task_stamp(Task *task)
{
    const Machine *machine = task->machine;
    task->epoch = machine->blind_since->len - (machine->blind_feeds > 0);
}

Time task_known_until(const Task *task, Time time)
{
    const GArray *blind_since = task->machine->blind_since;
    return task->epoch < blind_since->len ? MIN(time, g_array_index(blind_since, Time, task->epoch))
                                          : time;
}

static void lose_sight(Model *model, Task *task)
{
    call_abandon(model, task);
    task->clone_flags = UNKNOWN;
    task->family->cwd = 0;
    if (task->files)
        files_doubt(task->files);
}

void task_check_sight(Model *model, Task *task)
{
    if (G_UNLIKELY(task->epoch != task->machine->blind_since->len)) {
        lose_sight(model, task);
        task_stamp(task);
    }
}

static void go_blind(Model *model, Machine *machine)
{
    if (machine->blind_feeds++ == 0)
        g_array_append_val(machine->blind_since, model->now);
}

/* A cause of blindness that is no stream's gap. */
static void set_unwatched(Model *model, Machine *machine, bool *cause, bool holds)
{
    if (holds && !*cause)
        go_blind(model, machine);
    else if (*cause && !holds)
        machine->blind_feeds--;
    *cause = holds;
}

/* The last one is known only as far as its last event. */
static void begin_session(Model *model, Machine *machine)
{
    Time *blind_since = &g_array_index(machine->blind_since, Time, machine->blind_since->len - 1);
    *blind_since = MIN(*blind_since, machine->last_event);
    GHashTableIter cores;
    g_hash_table_iter_init(&cores, machine->cores);
    for (Core *core; g_hash_table_iter_next(&cores, NULL, (gpointer *)&core);) {
        core->until = MIN(core->until, machine->last_event);
        core_lose_track(model, core);
    }
    machine->first_event = TIME_MAX;
}

void feed_begin(Model *model, Feed *feed)
{
    Machine *machine = feed->machine;
    Core *core = feed->core;
    feed_end_gap(model, feed, 0, 0);
    if (feed->open)
        return;
    feed->open = true;
    if (feed->stream->user)
        return;
    if (machine->between_sessions)
        begin_session(model, machine);
    machine->open_feeds++;
    if (has_switches(feed) && !core->open_feeds) {
        core_lose_track(model, core);
        core->since = model->now;
        set_unwatched(model, machine, &core->ended_busy, false);
    }
    core->open_feeds += has_switches(feed);
    set_unwatched(model, machine, &machine->between_sessions, false);
}

/* A CPU that goes offline ends idle. If a thread had it, what that did next is missing. */
void feed_end(Model *model, Feed *feed)
{
    Machine *machine = feed->machine;
    Core *core = feed->core;
    if (!feed->open)
        return;
    feed->open = false;
    if (feed->stream->user)
        return;
    if (has_switches(feed) && --core->open_feeds == 0) {
        core->until = model->now;
        set_unwatched(model, machine, &core->ended_busy,
                      !feed->blind && core->current && core->current->tid > 0);
    }
    set_unwatched(model, machine, &machine->between_sessions, --machine->open_feeds == 0);
}

void feed_begin_gap(Model *model, Feed *feed)
{
    if (feed->blind)
        return;
    feed->blind = true;
    feed->blind_since = model->now;
    g_array_set_size(feed->counters, 0);
    feed->counters_moved = false;
    userland_begin_gap(model, feed);
    if (feed->stream->user)
        return;
    Core *core = feed->core;
    go_blind(model, feed->machine);
    if (core->current)
        lose_sight(model, core->current);
    core->depth = core->timer_depth = 0;
    if (has_switches(feed) || !(core->features & HAS_SWITCHES))
        core_lose_track(model, core);
    core->blind_feeds += has_switches(feed);
}

/* A count goes where its gap begins, but never outside the events, where no range would find it. */
static void state_loss(Model *model, const Feed *feed, FactKind kind, int64_t count)
{
    Catalog *catalog = model->catalog;
    if (count <= 0)
        return;
    if (catalog->end >= catalog->begin) {
        STATE(model, CLAMP(feed->blind_since, catalog->begin, catalog->end), count, kind, 0,
              feed->core->id);
        return;
    }
    Fact fact = {0, count, keyset_number(&catalog->series, SERIES(kind, 0, feed->core->id).key)};
    g_array_append_val(model->early, fact);
}

void feed_peek(Model *model, const Feed *feed, Time until, FactSink sink)
{
    const Host *host = catalog_host(model->catalog, feed->machine->id);
    if (feed->blind && host->end >= host->begin)
        state_span_to(model, sink, SERIES(FACT_GAP, 0, feed->core->id),
                      MAX(feed->blind_since, host->begin), until);
}

void feed_end_gap(Model *model, Feed *feed, int64_t events, int64_t packets)
{
    if (!feed->blind)
        return;
    feed_peek(model, feed, model->now, model->sink);
    state_loss(model, feed, FACT_LOST_EVENTS, events);
    state_loss(model, feed, FACT_LOST_PACKETS, packets);
    feed->blind = feed->paused = false;
    userland_end_gap(feed);
    if (feed->stream->user)
        return;
    feed->machine->blind_feeds--;
    Core *core = feed->core;
    if (core->current)
        lose_sight(model, core->current);
    if (has_switches(feed) && --core->blind_feeds == 0) {
        core_lose_track(model, core);
        core->since = model->now;
    }
}

void machine_pause(Model *model, const Machine *machine, Time since)
{
    if (since < machine->first_event) /* it had yet to record anything */
        return;
    Time now = model->now;
    model->now = machine->last_event;
    for (guint i = 0; i < model->feeds->len; i++) {
        Feed *feed = model->feeds->pdata[i];
        if (feed && feed->machine == machine && feed->open && !feed->blind && !feed->stream->user) {
            feed_begin_gap(model, feed);
            feed->paused = true;
        }
    }
    model->now = now;
}

void machine_resume(Model *model, const Machine *machine)
{
    for (guint i = 0; i < model->feeds->len; i++) {
        Feed *feed = model->feeds->pdata[i];
        if (feed && feed->machine == machine && feed->paused)
            feed_end_gap(model, feed, 0, 0);
    }
}
