/* The inside of the model: what its subsystems share. */
#pragma once

#include "model/model.h"

typedef struct Machine Machine;
typedef struct Core Core;
typedef struct Userland Userland; /* a host's applications: see userland.h */
typedef struct Files Files;       /* a table of descriptors */

/* A process. Its tasks, its files and the machine's table count references to it. */
typedef struct {
    uint32_t id;
    int32_t pid;  /* -1 when unknown */
    Files *files; /* weak: what its threads share, unless the trace says otherwise */
    Name cwd;
    bool has_timer; /* it made a timerfd */
} Family;

/* A system call in progress. */
typedef struct {
    Name name; /* 0 outside a call */
    CallRole role;
    Time began;
    int64_t fd, flags, other;
    uint32_t target[2];
    Name text; /* the path, already resolved, or the peer */
    bool replaces_program, fakes_result;
} Call;

/* Who woke a thread, as in FACT_BLOCKED. */
typedef struct {
    uint32_t who;
    bool doubtful; /* it may have been a timer interrupt that the trace does not show */
    bool signals;  /* the waker was sending a signal, or exiting */
} Waker;

typedef struct {
    Time from, to;
    Name call;
    uint32_t target;
    Waker waker;
    uint32_t holder; /* of the mutex that it waited for, who is blamed instead */
} Sleep;

typedef enum { TASK_UNKNOWN, TASK_RUNNING, TASK_RUNNABLE, TASK_BLOCKED } TaskState;

/* A live thread. */
typedef struct {
    uint32_t id;
    int32_t tid, vtid; /* -1 when unknown */
    Machine *machine;
    Family *family;
    Files *files; /* NULL until it needs some */
    Comm comm;
    bool kernel, exited;
    bool newborn;        /* it has yet to return from its parent's clone */
    int64_t clone_flags; /* for its next child */
    uint32_t epoch;      /* the machine's, when we last knew all that it did */
    uint64_t inner_key;
    int64_t namespace_level;

    TaskState state;
    Time since;      /* spans before this have been stated */
    Time settled;    /* what `since` was before its last wakeup */
    Time wait_began; /* while runnable */
    bool preempted, woken_early;
    Core *core;      /* where it runs, or queues */
    Core *last_core; /* where it last ran */
    Waker waker;
    bool has_waker;
    Sleep sleep; /* one that has ended, held until its call tells how; `to` is 0 otherwise */

    uint32_t mutex, mutex_holder; /* the target that it has asked to lock, and a thread */

    Call call;
    bool called;      /* it has been seen in one */
    GArray *counters; /* of CounterValue, for those that are per thread */
} Task;

typedef struct {
    Name name; /* as in FACT_IRQ */
    uint32_t number;
    Time began;
} Interrupt;

enum { MAX_INTERRUPTS = 4 };

struct Core {
    uint32_t id;
    int32_t number;
    Machine *machine;
    Task *current; /* NULL when unknown; a stand-in once something has been charged to it */
    Task *idle;
    Features features;
    unsigned open_feeds, blind_feeds; /* of those that have switches */
    Time since;                       /* of the slice */
    Time until;                       /* its streams' end */
    uint32_t turn;                    /* counts the switches and gaps */
    uint32_t last_left;               /* the thread that its latest switch took off it */
    bool switched, ended_busy;
    unsigned dumped_runners;
    int32_t dumped_tid;

    Interrupt interrupts[MAX_INTERRUPTS];
    unsigned depth, timer_depth;
    uint32_t loopback_sender; /* the thread whose packet the next NET_RX softirq delivers */
    GHashTable *counter_feeds;
};

struct Machine {
    uint32_t id;
    Features features;
    GHashTable *tasks;    /* by tid */
    GHashTable *inner;    /* the same by PID namespace and vtid; weak */
    GHashTable *families; /* by pid */
    GHashTable *graves;   /* the tids that have been used up */
    GHashTable *cores;    /* by number */
    GHashTable *tables;   /* Files by kernel address; weak */
    GHashTable *devices, *requests;
    Task *nobody;
    Userland *userland; /* NULL until it needs one */
    bool dump_has_cpus, dump_ended;

    /* While any stream has a gap, a thread that we do not see running could be doing anything. */
    unsigned blind_feeds;
    unsigned open_feeds; /* the kernel's */
    bool between_sessions;
    /* The kernel's, in this session. Its packets open well before tracing starts, and close late.
     */
    Time first_event, last_event;
    GArray *blind_since; /* of Time; its length is the epoch */
};

typedef struct {
    Name name;
    int64_t value;
    int64_t growth; /* to charge at the next event */
    bool per_thread, fresh, has_value, was_reset;
    bool owned; /* this stream is the one that counts it for its CPU */
} CounterValue;

/* A stream. */
typedef struct {
    const Stream *stream;
    Machine *machine;
    Core *core;
    Features features;
    bool open, blind, paused;
    Time blind_since;

    struct {
        int64_t tid, pid, ppid, vtid, vpid, pid_ns;
        Comm comm;
    } context;
    bool has_context;
    bool context_is_news;
    Task *actor; /* the context's, as last looked up */
    uint32_t actor_id;
    uint32_t deaths; /* the model's, at that time */

    GArray *counters; /* of CounterValue */
    bool counters_moved;
    uint32_t turn;        /* its core's, after its last event */
    uint32_t last_thread; /* whose that event was; 0 if it did not count */
} Feed;

typedef struct {
    Name name, call;
    bool exits, replaces_program, fakes_result;
} TypeNames;

struct Model {
    Catalog *catalog;
    FactSink sink;
    Time now;
    Insight insight;
    GPtrArray *feeds; /* by stream */
    GArray *types;    /* of TypeNames, by type */
    GHashTable *machines;
    GArray *early;   /* facts that came before the first event */
    uint32_t deaths; /* so that a pointer to a task can be kept until it changes */
    KeySet targets;  /* by path and kind; target_ids has their ids */
    GArray *target_ids;
    Name futex, timer, interrupt;
};

/* One event, as its handler gets it. */
typedef struct {
    const Record *record;
    const EventType *type;
    const TypeNames *names;
    Feed *feed;
    Machine *machine;
    Core *core;
    Task *actor; /* never NULL; a handler that replaces or ends it sets it anew */
    Time time;
} Scene;

static inline void state_fact_to(Model *model, FactSink sink, Series series, Time time,
                                 int64_t value)
{
    if (sink.take)
        sink.take(sink.data, series.kind, keyset_number(&model->catalog->series, series.key), time,
                  value);
}

/* STATE(model, time, value, kind, thread, a, b, c); what is left out is 0. */
#define SERIES(...) SERIES_OF(__VA_ARGS__, 0, 0, 0, 0)
#define SERIES_OF(kind, thread, a, b, c, ...) ((Series){.key = {{kind, thread, a, b, c}}})
#define STATE(model, time, value, ...)                                                             \
    state_fact_to(model, (model)->sink, SERIES(__VA_ARGS__), time, value)

static inline void state_span_to(Model *model, FactSink sink, Series series, Time from, Time to)
{
    if (to > from)
        state_fact_to(model, sink, series, to, to - from);
}

static inline void state_oddity(Model *model, const Machine *machine, Oddity oddity)
{
    STATE(model, model->now, 0, FACT_ODDITY, 0, machine->id, oddity);
}

static inline Name name_of(Model *model, const char *text)
{
    return names_add(model->catalog->names, text);
}

G_GNUC_PRINTF(2, 3) Name name_printf(Model *model, const char *format, ...);

static inline bool is_id(int64_t id)
{
    return id >= 0 && id <= INT32_MAX;
}

static inline bool task_is_idle(const Task *task)
{
    return task->tid == 0;
}

static inline bool task_is_stand_in(const Task *task)
{
    return task->tid < 0 && task->vtid < 0;
}

/* machines.c */
Machine *machine_of(Model *model, const Stream *stream);
void machine_free(Machine *machine);
Core *core_numbered(Model *model, Machine *machine, int32_t number);
Core *core_of_stream(Model *model, Machine *machine, const Stream *stream);
void feed_learn_features(Model *model, Feed *feed);

/* tasks.c */
Task *task_new(Model *model, Machine *machine, int32_t tid);
void task_free(Task *task);
Task *task_find(const Machine *machine, int64_t tid);
Task *task_numbered(Model *model, Core *core, int64_t tid); /* makes it if need be */
Task *task_of_context(Model *model, Feed *feed);
void task_learn_name(Model *model, Task *task, Comm comm);
void task_learn_pid(Model *model, Task *task, int64_t pid);
void task_join(Model *model, Task *task, const Task *sibling);
void task_learn_parent(Model *model, Task *task, int64_t ppid);
void task_learn_inner_ids(Model *model, Task *task, int64_t vtid, int64_t vpid, int64_t pid_ns);
void task_bury(Model *model, Task *task);
Task *task_reborn(Model *model, Task *task);
void task_mark_exited(Model *model, Task *task);

/* lifecycle.c */
void take_fork(Model *model, Scene *scene);
void take_new_task(Model *model, Scene *scene);
void take_rename(Model *model, Scene *scene);
void take_exec(Model *model, Scene *scene);
void take_exit(Model *model, Scene *scene);
void take_free(Model *model, Scene *scene);

/* statedump.c */
void take_dump_thread(Model *model, Scene *scene);
void take_dump_namespace(Model *model, Scene *scene);
void take_dump_descriptor(Model *model, Scene *scene);
void take_dump_end(Model *model, Scene *scene);

/* coverage.c */
void feed_begin(Model *model, Feed *feed);
void feed_end(Model *model, Feed *feed);
void feed_begin_gap(Model *model, Feed *feed);
void feed_end_gap(Model *model, Feed *feed, int64_t events, int64_t packets);
void machine_pause(Model *model, const Machine *machine, Time since);
void machine_resume(Model *model, const Machine *machine);
void feed_peek(Model *model, const Feed *feed, Time until, FactSink sink);
void task_stamp(Task *task); /* we know all that it has done so far */
void task_check_sight(Model *model,
                      Task *task); /* forgets what a gap since then may have changed */
Time task_known_until(const Task *task, Time time);

/* sched.c */
Task *core_actor(Model *model, Core *core);
void core_reveal(Model *model, Core *core, Task *task);
void core_hand_over(Model *model, Core *core, Task *next);
void core_lose_track(Model *model, Core *core);
void core_peek(Model *model, const Core *core, Time until, FactSink sink);
void core_finish(Model *model, Core *core);
void task_leave_scheduler(Model *model, Task *task);
void task_peek(Model *model, const Task *task, Time until, FactSink sink);
void take_switch(Model *model, Scene *scene);
void take_waking(Model *model, Scene *scene);
void take_wakeup(Model *model, Scene *scene);
void take_migrate(Model *model, Scene *scene);

/* wakers.c */
Waker waker_of(Model *model, const Scene *scene, const Task *sleeper);
void sleep_state(Model *model, const Task *task, const Sleep *sleep, FactSink sink);
void sleep_settle(Model *model, Task *task, int64_t result); /* UNKNOWN when there is none */

/* syscalls.c */
void take_call_entry(Model *model, Scene *scene);
void take_call_exit(Model *model, Scene *scene);
void call_abandon(Model *model, Task *task);
void call_peek(Model *model, const Task *task, FactSink sink);

/* descriptors.c: what calls do to them */
void descriptors_enter(Model *model, Task *task, const char *text);
void descriptors_return(Model *model, Task *task, const Record *exit);

/* files.c */
typedef enum { KEEP_ON_EXEC, CLOSE_ON_EXEC } OnExec;
Files *files_of(Task *task);
void files_share(Model *model, Task *task, Files *files); /* what it had goes into them */
void files_join_family(Model *model, Task *task);
void files_copy(Model *model, Task *task, Task *from);
void files_release(Model *model, Task *task); /* without a model, it states nothing */
void files_unshare(Model *model, Task *task);
void files_doubt(Files *files);
void files_set_address(Files *files, int64_t address);
uint32_t files_target(Model *model, Task *task, int64_t fd);
uint32_t files_peek(const Files *files, int64_t fd);
void files_open(Model *model, Files *files, int64_t fd, uint32_t target, OnExec on_exec);
void files_identify(Model *model, Files *files, int64_t fd, uint32_t target, OnExec on_exec);
void files_retarget(Model *model, Files *files, int64_t fd, uint32_t target);
void files_close(Model *model, Files *files, int64_t first, int64_t last);
void files_mark(Files *files, int64_t first, int64_t last, OnExec on_exec);
void files_exec(Model *model, Task *task);
uint32_t target_named(Model *model, Name path, TargetKind kind);

/* counters.c */
void counter_note(Model *model, Feed *feed, Name name, const Record *record);
void counters_charge(Model *model, const Scene *scene);

/* devices.c */
void take_dump_device(Model *model, Scene *scene);
void take_disk(Model *model, Scene *scene);
void take_net(Model *model, Scene *scene);
GHashTable *requests_new(void);

/* interrupts.c */
void take_interrupt_entry(Model *model, Scene *scene);
void take_interrupt_exit(Model *model, Scene *scene);
void take_timer(Model *model, Scene *scene);
uint32_t interrupt_as_waker(Model *model, const Core *core); /* 0 outside any */

/* userland.c, and the files that share userland.h */
void userland_free(Userland *userland);
void userland_exec(Model *model, const Task *task);
void userland_begin_gap(Model *model, const Feed *feed);
void userland_end_gap(const Feed *feed);
void userland_peek(Model *model, const Userland *userland, Time until, FactSink sink);
void take_program_dump(Model *model, Scene *scene);
void take_program_name(Model *model, Scene *scene);
void take_binary(Model *model, Scene *scene);
void take_build_id(Model *model, Scene *scene);
void take_unload(Model *model, Scene *scene);
void take_allocation(Model *model, Scene *scene);
void take_release(Model *model, Scene *scene);
void take_lock_request(Model *model, Scene *scene);
void take_lock(Model *model, Scene *scene);
void take_unlock(Model *model, Scene *scene);
void take_function_entry(Model *model, Scene *scene);
void take_function_exit(Model *model, Scene *scene);
void take_span_mark(Model *model, const Feed *feed, Name name, const Record *record);
