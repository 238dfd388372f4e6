#include "ui/engine.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    STEP_MILLISECONDS = 10,
    LIVE_STEP_MILLISECONDS = 30,
    PROGRESS_MICROSECONDS = 200 * 1000,
    REFRESH_MICROSECONDS = 250 * 1000,
    LIVE_REFRESH_MICROSECONDS = 500 * 1000,
    READING_TO_ANSWERING = 15, /* refreshes leave at least this much more time for reading */
};

typedef struct {
    Job run;
    void *data;
    GDestroyNotify free_data;
} QueuedJob;

struct Engine {
    const UiOptions *options;
    pthread_t thread;
    int fd;

    /* Shared, under the lock. It is not GLib's, which ThreadSanitizer cannot see. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Question *asked;
    GQueue jobs;
    News news;
    bool stopping;

    /* The thread's own. */
    Workbench bench;
    Question *question;
    EnginePhase phase;
    bool reading, reading_baseline;
    bool outdated; /* more has been read since the last answer */
    gint64 started, refresh_due, progress_due;
    GError *error;
    bool damaged;
};

static void job_free(void *data)
{
    QueuedJob *job = data;
    if (job->free_data)
        job->free_data(job->data);
    g_free(job);
}

static EngineState measure(Engine *engine)
{
    EngineState state = {.phase = engine->phase, .left_ns = UNKNOWN};
    Analysis *analysis = engine->bench.analysis;
    if (!analysis)
        return state;
    state.live = analysis_is_live(analysis);
    state.read = analysis_range(analysis);
    state.browsable = browsable_range(analysis);
    state.progress = analysis_progress(analysis);
    if (engine->bench.baseline && !state.live)
        state.progress = (state.progress + analysis_progress(engine->bench.baseline)) / 2;
    double elapsed_ns = (double)(g_get_monotonic_time() - engine->started) * MICROSECOND;
    if (state.progress > 0.001 && elapsed_ns > 0.3 * SECOND)
        state.left_ns = (int64_t)(elapsed_ns * (1 - state.progress) / state.progress);
    for (unsigned i = 0; panels[i]; i++)
        state.fed |= (uint64_t)panel_is_fed(panels[i], analysis_catalog(analysis)) << i;
    return state;
}

/* Takes the answer and the message, either of which may be NULL. */
static void publish(Engine *engine, Answer *answer, char *message, bool is_error)
{
    EngineState state = measure(engine);
    pthread_mutex_lock(&engine->lock);
    engine->news.state = state;
    if (answer) {
        g_clear_pointer(&engine->news.answer, answer_unref);
        engine->news.answer = answer;
    }
    if (message) {
        g_clear_pointer(&engine->news.message, g_free);
        engine->news.message = message;
        engine->news.message_is_error = is_error;
    }
    pthread_mutex_unlock(&engine->lock);
    eventfd_write(engine->fd, 1);
    engine->progress_due = g_get_monotonic_time() + PROGRESS_MICROSECONDS;
}

static void give_up(Engine *engine)
{
    engine->reading = engine->reading_baseline = false;
    engine->phase = ENGINE_FAILED;
    publish(engine, NULL, g_strdup(engine->error->message), true);
}

static void open_inputs(Engine *engine)
{
    const UiOptions *options = engine->options;
    Workbench *bench = &engine->bench;
    bench->analysis = analysis_open(options->analysis, &engine->error);
    if (bench->analysis && options->baseline)
        bench->baseline = analysis_open(options->baseline, &engine->error);
    if (engine->error) {
        give_up(engine);
        return;
    }
    engine->reading = true;
    engine->reading_baseline = bench->baseline != NULL;
    engine->phase = ENGINE_READING;
    engine->started = g_get_monotonic_time();
    publish(engine, NULL, NULL, false);
}

static void read_on(Engine *engine)
{
    Analysis *analysis = engine->bench.analysis;
    const UiRecorder *recorder = engine->options->recorder;
    Range before = analysis_range(analysis);
    if (engine->reading) {
        int step = analysis_is_live(analysis) ? LIVE_STEP_MILLISECONDS : STEP_MILLISECONDS;
        engine->reading = analysis_step(analysis, step, &engine->error) == ANALYSIS_MORE;
        if (recorder && !engine->error)
            recorder->poll(recorder->data, analysis, &engine->error);
    }
    if (engine->reading_baseline && !engine->error) {
        engine->reading_baseline = analysis_step(engine->bench.baseline, STEP_MILLISECONDS,
                                                 &engine->error) == ANALYSIS_MORE;
        engine->outdated = true;
    }
    engine->outdated |= analysis_range(analysis).to != before.to;
    if (!range_length(before))
        engine->refresh_due = 0;

    if (engine->error || !(engine->reading || engine->reading_baseline)) {
        /* The end can change figures without adding time. */
        g_clear_pointer(&engine->bench.previous, answer_unref);
        engine->outdated = true;
        engine->refresh_due = 0;
        engine->phase = ENGINE_DONE;
    }
    if (engine->error)
        give_up(engine);
}

static void answer(Engine *engine)
{
    gint64 start = g_get_monotonic_time();
    Answer *answer = answer_new(&engine->bench, engine->question);
    gint64 end = g_get_monotonic_time();
    gint64 pause = analysis_is_live(engine->bench.analysis)
                       ? LIVE_REFRESH_MICROSECONDS
                       : MIN(end - engine->started, REFRESH_MICROSECONDS);
    if (engine->question->period.mode == PERIOD_PRESENT)
        pause = MIN(pause, range_length(engine->question->period.range) / MICROSECOND);
    engine->refresh_due = end + MAX(pause, (end - start) * READING_TO_ANSWERING);
    engine->outdated &= engine->bench.gatherer != NULL;
    publish(engine, answer, NULL, false);
}

static void run_job(Engine *engine, QueuedJob *job)
{
    g_autoptr(GError) error = NULL;
    char *message = job->run(&engine->bench, job->data, &error);
    publish(engine, NULL, error ? g_strdup(error->message) : message, error != NULL);
    job_free(job);
}

/* Does the next piece of work, or sleeps until there is one. False when it is time to stop. */
static bool work(Engine *engine)
{
    bool reading = engine->phase == ENGINE_READING;
    bool busy = reading || engine->bench.gatherer || (engine->question && engine->outdated);
    pthread_mutex_lock(&engine->lock);
    while (!busy && !engine->asked && !engine->jobs.length && !engine->stopping)
        pthread_cond_wait(&engine->changed, &engine->lock);
    Question *asked = g_steal_pointer(&engine->asked);
    QueuedJob *job = g_queue_pop_head(&engine->jobs);
    bool stopping = engine->stopping;
    pthread_mutex_unlock(&engine->lock);

    if (asked) {
        g_clear_pointer(&engine->question, question_free);
        engine->question = asked;
    }
    if (job)
        run_job(engine, job);
    if (stopping)
        return job != NULL;
    if (reading && !asked)
        read_on(engine);
    gint64 now = g_get_monotonic_time();
    bool due = engine->outdated && (now >= engine->refresh_due || engine->phase != ENGINE_READING);
    if (engine->question && (asked || due || engine->bench.gatherer))
        answer(engine);
    else if (reading &&
             (engine->phase != ENGINE_READING ||
              (now >= engine->progress_due && !analysis_is_live(engine->bench.analysis))))
        publish(engine, NULL, NULL, false);
    return true;
}

static void *run(void *data)
{
    Engine *engine = data;
    Workbench *bench = &engine->bench;
    open_inputs(engine);
    for (bool going = engine->phase == ENGINE_READING; going;)
        going = work(engine);

    workbench_clear(bench);
    pthread_mutex_lock(&engine->lock);
    g_clear_pointer(&engine->news.answer, answer_unref);
    pthread_mutex_unlock(&engine->lock);
    engine->damaged = bench->analysis && analysis_catalog(bench->analysis)->damage->len > 0;
    g_clear_pointer(&bench->baseline, analysis_close);
    g_clear_pointer(&bench->analysis, analysis_close);
    return NULL;
}

Engine *engine_start(const UiOptions *options)
{
    Engine *engine = g_new0(Engine, 1);
    engine->options = options;
    engine->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&engine->lock, NULL);
    pthread_cond_init(&engine->changed, NULL);
    int problem = pthread_create(&engine->thread, NULL, run, engine);
    if (problem)
        g_error("cannot start a thread: %s", g_strerror(problem));
    return engine;
}

Status engine_stop(Engine *engine, GError **error)
{
    pthread_mutex_lock(&engine->lock);
    engine->stopping = true;
    pthread_cond_broadcast(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
    pthread_join(engine->thread, NULL);

    Status status = engine->damaged ? STATUS_DAMAGED : STATUS_DONE;
    if (engine->error) {
        status = engine->error->domain == TOP_ERROR ? engine->error->code : STATUS_FAILED;
        g_propagate_error(error, engine->error);
    }
    g_clear_pointer(&engine->asked, question_free);
    g_clear_pointer(&engine->question, question_free);
    g_queue_clear_full(&engine->jobs, job_free);
    g_free(engine->news.message);
    pthread_cond_destroy(&engine->changed);
    pthread_mutex_destroy(&engine->lock);
    close(engine->fd);
    g_free(engine);
    return status;
}

int engine_fd(const Engine *engine)
{
    return engine->fd;
}

News engine_take_news(Engine *engine)
{
    eventfd_t count;
    eventfd_read(engine->fd, &count);
    pthread_mutex_lock(&engine->lock);
    News news = engine->news;
    engine->news.answer = NULL;
    engine->news.message = NULL;
    pthread_mutex_unlock(&engine->lock);
    return news;
}

bool engine_wait_until_open(Engine *engine, int milliseconds)
{
    poll(&(struct pollfd){.fd = engine->fd, .events = POLLIN}, 1, milliseconds);
    pthread_mutex_lock(&engine->lock);
    bool failed = engine->news.state.phase == ENGINE_FAILED;
    pthread_mutex_unlock(&engine->lock);
    return !failed;
}

void engine_ask(Engine *engine, const Question *question)
{
    pthread_mutex_lock(&engine->lock);
    g_clear_pointer(&engine->asked, question_free);
    engine->asked = question_copy(question);
    pthread_cond_broadcast(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
}

void engine_run(Engine *engine, Job job, void *data, GDestroyNotify free_data)
{
    QueuedJob queued = {job, data, free_data};
    pthread_mutex_lock(&engine->lock);
    g_queue_push_tail(&engine->jobs, g_memdup2(&queued, sizeof queued));
    pthread_cond_broadcast(&engine->changed);
    pthread_mutex_unlock(&engine->lock);
}
