/* Perf counters. Each event carries their values, and the growth goes to whoever ran meanwhile. */
#include "model/state.h"

static CounterValue *find(GArray *values, Name name)
{
    for (guint i = 0; i < values->len; i++) {
        if (g_array_index(values, CounterValue, i).name == name)
            return &g_array_index(values, CounterValue, i);
    }
    g_array_append_vals(values, &(CounterValue){.name = name}, 1);
    return &g_array_index(values, CounterValue, values->len - 1);
}

/* The first value is only a baseline. A counter that goes back was reset, or could not be read. */
static int64_t advance(CounterValue *counter, int64_t value)
{
    bool grown = counter->has_value && counter->value >= 0 && value > counter->value &&
                 (counter->value || !counter->was_reset);
    int64_t growth = grown ? value - counter->value : 0;
    counter->was_reset =
        counter->has_value && (value < counter->value || (counter->was_reset && !value));
    counter->value = value;
    counter->has_value = true;
    return MIN(growth, INT64_C(1) << 48);
}

static void list_counter(Catalog *catalog, Name name)
{
    for (guint i = 0; i < catalog->counters->len; i++) {
        if (g_array_index(catalog->counters, Name, i) == name)
            return;
    }
    g_array_append_val(catalog->counters, name);
}

void counter_note(Model *model, Feed *feed, Name name, const Record *record)
{
    CounterValue *counter = find(feed->counters, name);
    if (!counter->has_value) {
        GHashTable *owners = feed->core->counter_feeds;
        list_counter(model->catalog, name);
        const Feed *owner = g_hash_table_lookup(owners, GUINT_TO_POINTER(name));
        if (!owner || !owner->open) /* two channels may carry one counter */
            g_hash_table_insert(owners, GUINT_TO_POINTER(name), feed);
        counter->per_thread = record->counter.per_thread;
        counter->owned = counter->per_thread || !owner || !owner->open || owner == feed;
    }
    counter->growth = advance(counter, record->counter.value);
    counter->fresh = feed->counters_moved = true;
}

void counters_charge(Model *model, const Scene *scene)
{
    Feed *feed = scene->feed;
    Task *runner = scene->actor;
    /* A copy of a switch comes after the switch itself, which may have been its thread's last. */
    bool late = scene->record->kind == RECORD_SWITCH && scene->record->flags & RECORD_REPEATED;
    uint32_t turns = scene->core->turn - feed->turn - late;
    uint32_t thread = late ? scene->core->last_left : runner->id;
    bool alone = turns == 0 && scene->core->features & HAS_SWITCHES && !scene->core->blind_feeds;
    for (guint i = 0; i < feed->counters->len; i++) {
        CounterValue *counter = &g_array_index(feed->counters, CounterValue, i);
        int64_t growth = counter->fresh && counter->owned && alone ? counter->growth : 0;
        if (counter->per_thread && counter->fresh && !task_is_stand_in(runner)) {
            if (!runner->counters)
                runner->counters = g_array_new(FALSE, FALSE, sizeof(CounterValue));
            growth = advance(find(runner->counters, counter->name), counter->value);
        } else if (counter->per_thread) {
            growth = 0;
        }
        counter->fresh = false;
        if (growth && !feed->blind)
            STATE(model, scene->time, growth, FACT_COUNTER, thread, counter->name);
    }
    feed->counters_moved = false;
}
