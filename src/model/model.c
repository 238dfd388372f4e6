#include "model/state.h"

typedef void (*Handler)(Model *model, Scene *scene);

static const Handler handlers[RECORD_KINDS] = {
    [RECORD_SWITCH] = take_switch,
    [RECORD_WAKING] = take_waking,
    [RECORD_WAKEUP] = take_wakeup,
    [RECORD_MIGRATE] = take_migrate,
    [RECORD_FORK] = take_fork,
    [RECORD_NEW_TASK] = take_new_task,
    [RECORD_RENAME] = take_rename,
    [RECORD_EXEC] = take_exec,
    [RECORD_EXIT] = take_exit,
    [RECORD_FREE] = take_free,
    [RECORD_DUMP_THREAD] = take_dump_thread,
    [RECORD_DUMP_NAMESPACE] = take_dump_namespace,
    [RECORD_DUMP_DESCRIPTOR] = take_dump_descriptor,
    [RECORD_DUMP_DEVICE] = take_dump_device,
    [RECORD_DUMP_END] = take_dump_end,
    [RECORD_CALL_ENTRY] = take_call_entry,
    [RECORD_CALL_EXIT] = take_call_exit,
    [RECORD_DISK_INSERT] = take_disk,
    [RECORD_DISK_ISSUE] = take_disk,
    [RECORD_DISK_REQUEUE] = take_disk,
    [RECORD_DISK_COMPLETE] = take_disk,
    [RECORD_IRQ_ENTRY] = take_interrupt_entry,
    [RECORD_IRQ_EXIT] = take_interrupt_exit,
    [RECORD_SOFTIRQ_ENTRY] = take_interrupt_entry,
    [RECORD_SOFTIRQ_EXIT] = take_interrupt_exit,
    [RECORD_TIMER_ENTRY] = take_timer,
    [RECORD_TIMER_EXIT] = take_timer,
    [RECORD_NET_SEND] = take_net,
    [RECORD_NET_RECEIVE] = take_net,
    [RECORD_PROGRAM_DUMP] = take_program_dump,
    [RECORD_PROGRAM_NAME] = take_program_name,
    [RECORD_BINARY] = take_binary,
    [RECORD_BUILD_ID] = take_build_id,
    [RECORD_UNLOAD] = take_unload,
    [RECORD_ALLOCATION] = take_allocation,
    [RECORD_RELEASE] = take_release,
    [RECORD_LOCK_REQUEST] = take_lock_request,
    [RECORD_LOCK] = take_lock,
    [RECORD_UNLOCK] = take_unlock,
    [RECORD_FUNCTION_ENTRY] = take_function_entry,
    [RECORD_FUNCTION_EXIT] = take_function_exit,
};

Name name_printf(Model *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return name_of(model, text);
}

static void feed_free(Feed *feed)
{
    if (feed)
        g_array_unref(feed->counters);
    g_free(feed);
}

Model *model_new(Catalog *catalog, FactSink sink)
{
    Model *model = g_new(Model, 1);
    *model = (Model){
        .catalog = catalog,
        .sink = sink,
        .feeds = g_ptr_array_new_with_free_func((GDestroyNotify)feed_free),
        .types = g_array_new(FALSE, TRUE, sizeof(TypeNames)),
        .machines =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)machine_free),
        .early = g_array_new(FALSE, FALSE, sizeof(Fact)),
        .target_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .futex = names_add(catalog->names, "futex"),
        .timer = names_add(catalog->names, "timer"),
        .interrupt = names_add(catalog->names, "interrupt"),
    };
    keyset_init(&model->targets);
    return model;
}

void model_free(Model *model)
{
    g_hash_table_unref(model->machines);
    g_ptr_array_unref(model->feeds);
    g_array_unref(model->types);
    g_array_unref(model->early);
    g_array_unref(model->target_ids);
    keyset_clear(&model->targets);
    g_free(model);
}

static Feed *add_feed(Model *model, const Stream *stream)
{
    if (stream->index >= model->feeds->len)
        g_ptr_array_set_size(model->feeds, (gint)stream->index + 1);
    Feed *feed = model->feeds->pdata[stream->index] = g_new0(Feed, 1);
    feed->stream = stream;
    feed->machine = machine_of(model, stream);
    feed->core = core_of_stream(model, feed->machine, stream);
    feed->counters = g_array_new(FALSE, FALSE, sizeof(CounterValue));
    return feed;
}

static Feed *feed_of(Model *model, const Stream *stream)
{
    Feed *feed = stream->index < model->feeds->len ? model->feeds->pdata[stream->index] : NULL;
    if (G_UNLIKELY(!feed))
        feed = add_feed(model, stream);
    if (G_UNLIKELY(feed->features != stream->features))
        feed_learn_features(model, feed);
    return feed;
}

static const TypeNames *names_of(Model *model, const EventType *type)
{
    if (G_UNLIKELY(type->index >= model->types->len))
        g_array_set_size(model->types, type->index + 1);
    TypeNames *names = &g_array_index(model->types, TypeNames, type->index);
    if (G_UNLIKELY(!names->name)) {
        const char *call = type->call;
        *names = (TypeNames){
            .name = name_of(model, type->name),
            .call = *call ? name_of(model, call) : 0,
            .exits = strcmp(call, "exit") == 0 || strcmp(call, "exit_group") == 0,
            .replaces_program = g_str_has_prefix(call, "execve"),
            .fakes_result = g_str_has_suffix(call, "sigreturn") || strcmp(call, "unknown(-1)") == 0,
        };
    }
    return names;
}

static void take_news(Model *model, Feed *feed, const Event *event)
{
    const Record *record = event->record;
    switch (record->kind) {
    case RECORD_CONTEXT:
        memcpy(&feed->context, &record->context, sizeof feed->context);
        feed->has_context = feed->context_is_news = true;
        break;
    case RECORD_COUNTER:
        counter_note(model, feed, names_of(model, event->type)->name, record);
        break;
    case RECORD_SPAN_MARK:
        take_span_mark(model, feed, names_of(model, event->type)->name, record);
        break;
    case RECORD_STREAM_BEGIN:
        feed_begin(model, feed);
        break;
    case RECORD_STREAM_END:
        feed_end(model, feed);
        break;
    case RECORD_GAP_BEGIN:
        feed_begin_gap(model, feed);
        break;
    case RECORD_PAUSE:
        machine_pause(model, feed->machine, record->pause.since);
        break;
    case RECORD_RESUME:
        machine_resume(model, feed->machine);
        break;
    case RECORD_GAP_END:
        feed_end_gap(model, feed, record->gap.events, record->gap.packets);
        break;
    default:
        break;
    }
}

static void note_first_event(Model *model, Host *host)
{
    Catalog *catalog = model->catalog;
    host->begin = model->now;
    if (catalog->end >= catalog->begin)
        return;
    catalog->begin = model->now;
    for (guint i = 0; model->sink.take && i < model->early->len; i++) {
        Fact fact = g_array_index(model->early, Fact, i);
        model->sink.take(model->sink.data, catalog_series(catalog, fact.series).kind, fact.series,
                         model->now, fact.value);
    }
}

/* Whose an event is: its context says, or else the last switch. */
static Task *find_actor(Model *model, Feed *feed, const Record *record)
{
    Core *core = feed->core;
    bool trusted = !feed->blind && !(record->flags & RECORD_REPEATED) && !feed->stream->user;
    if (record->kind == RECORD_SWITCH && trusted && !core->blind_feeds) {
        Task *prev = core->current && core->current->tid == record->sched_switch.prev_tid
                         ? core->current
                         : task_numbered(model, core, record->sched_switch.prev_tid);
        core_reveal(model, core, prev);
        if (!feed->has_context)
            return prev;
    }
    /* The copy of a switch comes when its thread has left the CPU, and perhaps the world. */
    if (record->kind == RECORD_SWITCH && record->flags & RECORD_REPEATED) {
        Task *prev = task_find(feed->machine, record->sched_switch.prev_tid);
        if (prev && feed->has_context && feed->context.tid != UNKNOWN)
            task_of_context(model, feed);
        return prev ? prev : feed->machine->nobody;
    }
    Task *actor = feed->has_context ? task_of_context(model, feed) : NULL;
    if (actor && actor != core->current && trusted)
        core_reveal(model, core, actor);
    return actor ? actor : feed->blind ? feed->machine->nobody : core_actor(model, core);
}

const Insight *model_take(Model *model, const Event *event)
{
    const Record *record = event->record;
    Feed *feed = feed_of(model, event->stream);
    model->now = record->time;
    model->insight = (Insight){.cpu = feed->core->id, .call_began = UNKNOWN};
    if (!record_is_event(record)) {
        take_news(model, feed, event);
        return &model->insight;
    }

    Host *host = catalog_host(model->catalog, feed->machine->id);
    if (G_UNLIKELY(host->end < host->begin))
        note_first_event(model, host);
    host->end = model->catalog->end = record->time;
    if (G_UNLIKELY(!feed->open))
        feed_begin(model, feed);
    if (!feed->stream->user) {
        feed->machine->first_event = MIN(feed->machine->first_event, record->time);
        feed->machine->last_event = record->time;
    }

    Scene scene = {record,        event->type, names_of(model, event->type),    feed,
                   feed->machine, feed->core,  find_actor(model, feed, record), record->time};
    model->insight.thread = scene.actor->id;
    if (feed->counters_moved)
        counters_charge(model, &scene);
    if (G_UNLIKELY(record->flags & RECORD_STEPPED_BACK))
        state_oddity(model, feed->machine, ODD_TIME_STEPPED_BACK);

    if (G_UNLIKELY(record->flags & RECORD_REPEATED)) {
        state_oddity(model, feed->machine, ODD_REPEATED_EVENT);
        feed->last_thread = 0;
    } else {
        if (handlers[record->kind] && !feed->blind)
            handlers[record->kind](model, &scene);
        feed->last_thread = model->insight.thread;
        EventClass class = feed->stream->user   ? EVENT_USER
                           : event->type->probe ? EVENT_PROBE
                                                : EVENT_KERNEL;
        STATE(model, record->time, 0, FACT_EVENT, model->insight.thread, scene.names->name, class,
              (uint32_t)event->type->log_level);
    }
    feed->turn = feed->core->turn;
    return &model->insight;
}

Time model_now(const Model *model)
{
    return model->now;
}

static Time end_of(const Model *model, const Machine *machine, bool live)
{
    return live ? model->now : catalog_host(model->catalog, machine->id)->end;
}

void model_peek(Model *model, bool live, FactSink sink)
{
    GHashTableIter machines, items;
    gpointer item;
    g_hash_table_iter_init(&machines, model->machines);
    for (Machine *machine; g_hash_table_iter_next(&machines, NULL, (gpointer *)&machine);) {
        Time until = end_of(model, machine, live);
        for (g_hash_table_iter_init(&items, machine->cores);
             g_hash_table_iter_next(&items, NULL, &item);)
            core_peek(model, item, until, sink);
        for (g_hash_table_iter_init(&items, machine->tasks);
             g_hash_table_iter_next(&items, NULL, &item);) {
            task_peek(model, item, until, sink);
            call_peek(model, item, sink);
        }
        if (machine->userland)
            userland_peek(model, machine->userland, until, sink);
    }
    for (guint i = 0; i < model->feeds->len; i++) {
        const Feed *feed = model->feeds->pdata[i];
        if (feed)
            feed_peek(model, feed, end_of(model, feed->machine, live), sink);
    }
}

void model_finish(Model *model, bool live)
{
    for (guint i = 0; i < model->feeds->len; i++) {
        const Feed *feed = model->feeds->pdata[i];
        if (feed)
            core_finish(model, feed->core);
    }
    model_peek(model, live, model->sink);
}
