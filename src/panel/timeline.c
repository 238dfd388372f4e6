#include "panel/timeline.h"

/* Bounds on memory. The least active threads get no lane, and run on their CPUs without a name. */
enum { MAX_THREAD_LANES = 500, MAX_NAMED_RUNS = 4096 };

#define STATE_FACTS (FACTS(FACT_RUN) | FACTS(FACT_RUNNABLE) | FACTS(FACT_BLOCKED) | FACTS(FACT_GAP))

/* A thread's time on one CPU. */
typedef struct {
    Series series;
    double *bins;
} Run;

typedef struct {
    uint32_t thread;
    bool chosen;
    int64_t active_ns;
} Candidate;

typedef struct {
    Timeline *timeline;
    const Catalog *catalog;
    Selection *selection;
    const TimelineOptions *options;
    GHashTable *cpu_lanes, *thread_lanes; /* of Lane, by the catalog's id */
    GHashTable *runs;                     /* of Run, by series */
} Builder;

Actor actor_of(const Catalog *catalog, uint32_t thread, Time time)
{
    thread = catalog_real_thread(catalog, thread);
    if (!thread || catalog_thread(catalog, thread)->flags & THREAD_NOBODY)
        return (Actor){.tid = -1, .vtid = -1};
    return (Actor){
        .thread = subject_of(catalog, thread, GROUP_THREAD, time),
        .process = subject_of(catalog, thread, GROUP_PROCESS, time),
        .name = catalog_thread_name(catalog, thread, time),
        .tid = catalog_thread(catalog, thread)->tid,
        .vtid = catalog_thread(catalog, thread)->vtid,
    };
}

static void lane_free(void *data)
{
    Lane *lane = data;
    for (int state = 0; state < LANE_STATES; state++)
        g_free(lane->share[state]);
    g_free(lane->occupants);
    g_free(lane);
}

static void run_free(void *data)
{
    g_free(((Run *)data)->bins);
    g_free(data);
}

static Lane *add_lane(Builder *builder, uint32_t host)
{
    Lane *lane = g_new0(Lane, 1);
    lane->host = catalog_text(builder->catalog, catalog_host(builder->catalog, host)->name);
    lane->moment.state = LANE_STATES;
    for (int state = 0; state < LANE_STATES; state++)
        lane->share[state] = g_new0(double, builder->timeline->bins);
    g_ptr_array_add(builder->timeline->lanes, lane);
    return lane;
}

static Series real_series(const Builder *builder, uint32_t id)
{
    Series series = catalog_series(builder->catalog, id);
    series.thread = catalog_real_thread(builder->catalog, series.thread);
    return series;
}

static bool is_idle(const Builder *builder, uint32_t thread)
{
    return catalog_thread(builder->catalog, thread)->flags & THREAD_IDLE;
}

static Lane *cpu_lane(const Builder *builder, Series series)
{
    bool on_cpu = series.kind == FACT_RUN || series.kind == FACT_GAP;
    return on_cpu ? g_hash_table_lookup(builder->cpu_lanes, GUINT_TO_POINTER(series.a)) : NULL;
}

static Lane *thread_lane(const Builder *builder, Series series)
{
    return g_hash_table_lookup(builder->thread_lanes, GUINT_TO_POINTER(series.thread));
}

static LaneState state_of(const Builder *builder, Series series)
{
    switch (series.kind) {
    case FACT_RUN:
        return is_idle(builder, series.thread) ? LANE_BLOCKED : LANE_RUNNING;
    case FACT_RUNNABLE:
        return LANE_RUNNABLE;
    case FACT_BLOCKED:
        return LANE_BLOCKED;
    default:
        return LANE_LOST;
    }
}

static int compare_cpu_lanes(const void *left, const void *right)
{
    const Lane *a = *(Lane *const *)left, *b = *(Lane *const *)right;
    int order = g_strcmp0(a->host, b->host);
    return order ? order : a->cpu_number - b->cpu_number;
}

static void add_cpu_lanes(Builder *builder)
{
    for (uint32_t id = 1; id < builder->catalog->cpus->len; id++) {
        const Cpu *cpu = catalog_cpu(builder->catalog, id);
        if (cpu->number < 0 || !selection_has_host(builder->selection, cpu->host))
            continue;
        Lane *lane = add_lane(builder, cpu->host);
        lane->cpu = id;
        lane->cpu_number = cpu->number;
        lane->occupants = g_new0(Actor, builder->timeline->bins);
        g_hash_table_insert(builder->cpu_lanes, GUINT_TO_POINTER(id), lane);
    }
    g_ptr_array_sort(builder->timeline->lanes, compare_cpu_lanes);
}

static bool is_chosen(const Builder *builder, uint32_t thread)
{
    for (unsigned i = 0; i < builder->options->chosen_count; i++) {
        Subject chosen = builder->options->chosen[i];
        Time end = builder->timeline->range.to;
        if (subject_equal(chosen, subject_of(builder->catalog, thread, chosen.kind, end)))
            return true;
    }
    return false;
}

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    if (a->chosen != b->chosen)
        return a->chosen ? -1 : 1;
    if (a->active_ns != b->active_ns)
        return a->active_ns > b->active_ns ? -1 : 1;
    return a->thread < b->thread ? -1 : 1;
}

static void add_thread_lanes(Builder *builder, const GArray *totals)
{
    uint32_t threads = builder->catalog->threads->len;
    g_autofree int64_t *active_ns = g_new0(int64_t, threads);
    g_autofree bool *seen = g_new0(bool, threads);
    for (unsigned i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Series series = real_series(builder, total->series);
        seen[series.thread] = true;
        active_ns[series.thread] += series.kind == FACT_BLOCKED ? 0 : total->sum;
    }

    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (uint32_t thread = 1; thread < threads; thread++) {
        if (!seen[thread] ||
            catalog_thread(builder->catalog, thread)->flags & (THREAD_IDLE | THREAD_NOBODY))
            continue;
        Candidate candidate = {thread, is_chosen(builder, thread), active_ns[thread]};
        if (candidate.chosen || (!builder->options->only_chosen && candidate.active_ns > 0 &&
                                 selection_has_thread(builder->selection, thread)))
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);

    for (unsigned i = 0; i < MIN(candidates->len, MAX_THREAD_LANES); i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const Thread *thread = catalog_thread(builder->catalog, candidate->thread);
        Lane *lane = add_lane(builder, thread->host);
        lane->life = (Range){thread->birth, thread->death};
        lane->actor = actor_of(builder->catalog, candidate->thread, builder->timeline->range.to);
        lane->chosen = candidate->chosen;
        g_hash_table_insert(builder->thread_lanes, GUINT_TO_POINTER(candidate->thread), lane);
    }
}

static int compare_totals(const void *left, const void *right)
{
    const Total *a = left, *b = right;
    return (a->sum < b->sum) - (a->sum > b->sum);
}

/* A run feeds two lanes, its CPU's and its thread's, so it gets bins of its own first. */
static void choose_runs(Builder *builder, GArray *totals)
{
    g_array_sort(totals, compare_totals);
    for (unsigned i = 0; i < totals->len; i++) {
        uint32_t id = g_array_index(totals, Total, i).series;
        Series series = real_series(builder, id);
        if (state_of(builder, series) != LANE_RUNNING)
            continue;
        bool room = g_hash_table_size(builder->runs) < MAX_NAMED_RUNS;
        if (!thread_lane(builder, series) && !(room && cpu_lane(builder, series)))
            continue;
        Run *run = g_new(Run, 1);
        *run = (Run){series, g_new0(double, builder->timeline->bins)};
        g_hash_table_insert(builder->runs, GUINT_TO_POINTER(id), run);
    }
}

static double *choose_bins(uint32_t id, void *data)
{
    const Builder *builder = data;
    const Run *run = g_hash_table_lookup(builder->runs, GUINT_TO_POINTER(id));
    if (run)
        return run->bins;
    Series series = real_series(builder, id);
    Lane *lane = cpu_lane(builder, series);
    lane = lane ? lane : thread_lane(builder, series);
    return lane ? lane->share[state_of(builder, series)] : NULL;
}

static void add_runs_to_lanes(Builder *builder)
{
    const Timeline *timeline = builder->timeline;
    g_autofree double *most = g_new0(double, builder->catalog->cpus->len * timeline->bins);
    GHashTableIter runs;
    void *value;
    for (g_hash_table_iter_init(&runs, builder->runs);
         g_hash_table_iter_next(&runs, NULL, &value);) {
        const Run *run = value;
        Lane *cpu = cpu_lane(builder, run->series), *thread = thread_lane(builder, run->series);
        Actor actor = actor_of(builder->catalog, run->series.thread, timeline->range.to);
        for (unsigned bin = 0; bin < timeline->bins; bin++) {
            if (thread)
                thread->share[LANE_RUNNING][bin] += run->bins[bin];
            if (!cpu)
                continue;
            cpu->share[LANE_RUNNING][bin] += run->bins[bin];
            double *record = &most[cpu->cpu * timeline->bins + bin];
            if (run->bins[bin] > *record) {
                *record = run->bins[bin];
                cpu->occupants[bin] = actor;
            }
        }
    }
}

static void scale_to_shares(Timeline *timeline)
{
    double bin_ns = (double)(timeline->range.to - timeline->range.from) / timeline->bins;
    for (unsigned i = 0; i < timeline->lanes->len; i++) {
        Lane *lane = timeline->lanes->pdata[i];
        for (int state = 0; state < LANE_STATES; state++)
            for (unsigned bin = 0; bin < timeline->bins; bin++)
                lane->share[state][bin] /= bin_ns;
    }
}

static LaneMoment thread_moment(const Builder *builder, Series series, Time time)
{
    const Catalog *catalog = builder->catalog;
    LaneMoment moment = {.state = state_of(builder, series), .cpu = -1};
    if (series.kind != FACT_BLOCKED) {
        moment.cpu = series.a ? catalog_cpu(catalog, series.a)->number : -1;
        return moment;
    }
    moment.call = catalog_text(catalog, series.a);
    uint32_t target = catalog_real_target(catalog, series.b);
    moment.target = catalog_text(catalog, catalog_target(catalog, target)->path);
    if (series.c & WAKER_IS_NAME)
        moment.interrupt = catalog_text(catalog, series.c & ~WAKER_IS_NAME);
    else if (series.c & WAKER_IS_SENDER)
        moment.interrupt = "softirq NET_RX";
    else
        moment.other = actor_of(catalog, series.c, time);
    return moment;
}

static void describe_moment(Builder *builder, History *history, Time time)
{
    g_autoptr(GArray) totals = history_totals(history, (Range){time, time + 1}, STATE_FACTS);
    for (unsigned i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        Series series = real_series(builder, total->series);
        Lane *cpu = cpu_lane(builder, series), *thread = thread_lane(builder, series);
        if (!total->sum)
            continue;
        if (cpu)
            cpu->moment = (LaneMoment){.state = state_of(builder, series),
                                       .other = actor_of(builder->catalog, series.thread, time)};
        if (thread)
            thread->moment = thread_moment(builder, series, time);
    }
}

Timeline *timeline_new(Analysis *analysis, const Query *query, const TimelineOptions *options)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline =
        (Timeline){query->range, MAX(query->bins, 1), g_ptr_array_new_with_free_func(lane_free)};
    if (query->range.to <= query->range.from)
        return timeline;

    History *history = analysis_history(analysis);
    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(Selection) selection = selection_new(catalog, query);
    g_autoptr(GHashTable) cpu_lanes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) thread_lanes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) runs = g_hash_table_new_full(NULL, NULL, NULL, run_free);
    Builder builder = {timeline, catalog, selection, options, cpu_lanes, thread_lanes, runs};

    g_autoptr(GArray) totals = history_totals(history, query->range, STATE_FACTS);
    if (!options->only_chosen)
        add_cpu_lanes(&builder);
    add_thread_lanes(&builder, totals);
    choose_runs(&builder, totals);
    history_bins(history, query->range, STATE_FACTS, timeline->bins, choose_bins, &builder);
    add_runs_to_lanes(&builder);
    scale_to_shares(timeline);
    if (range_holds(query->range, options->moment))
        describe_moment(&builder, history, options->moment);
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    g_ptr_array_unref(timeline->lanes);
    g_free(timeline);
}
