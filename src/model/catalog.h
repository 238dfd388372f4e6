/*
 * Everything that facts are about: hosts, CPUs, processes, threads, files.
 * Each is a plain struct in an array, known by its index; index 0 is "none".
 * The model fills the catalog, and the cache stores it. Entries move when an array grows.
 */
#pragma once

#include "base/names.h"
#include "base/record.h"
#include "model/fact.h"

typedef struct {
    Time begin, end; /* its first and last event */
    Name name, boot, kernel, tracers, contexts;
    Features features;
} Host;

typedef struct {
    uint32_t host;
    int32_t number; /* -1 when the trace does not say */
} Cpu;

typedef struct {
    Time birth;
    uint32_t host;
    uint32_t parent;   /* a process */
    uint32_t leader;   /* the thread that names it */
    uint32_t pid_ns;   /* the inode of its PID namespace; 0 when unknown */
    int32_t pid, vpid; /* -1 when unknown */
} Process;

typedef enum {
    THREAD_IDLE = 1 << 0,
    THREAD_KERNEL = 1 << 1,
    THREAD_FORKED = 1 << 2, /* born inside the trace */
    THREAD_NOBODY = 1 << 3, /* has what the trace gives to no thread, or stands in for one */
} ThreadFlag;

typedef struct {
    Time birth; /* its host's first event, unless it was forked */
    Time death; /* TIME_MAX while it lives */
    uint32_t host, process;
    uint32_t alias;    /* it was a stand-in for this thread, until the trace told who it was */
    uint32_t rename;   /* its latest */
    int32_t tid, vtid; /* -1 when unknown */
    uint32_t flags;
    uint32_t unused;
} Thread;

typedef struct {
    Time time;
    Name name;
    uint32_t previous;
} Rename;

typedef enum { TARGET_OTHER, TARGET_FILE, TARGET_SOCKET, TARGET_PIPE } TargetKind;

/* What a descriptor refers to. */
typedef struct {
    Name path;
    uint32_t kind;
    uint32_t alias; /* it was a stand-in for this target, until the trace told what it was */
    uint32_t stand_in;
} Target;

typedef struct {
    uint32_t host;
    uint32_t number; /* the major is number >> 20 */
    Name name;
} Device;

/* A place in a program: a function as called from its parent frame, or a variable. */
typedef struct {
    uint64_t address;
    uint64_t base;   /* where its binary was loaded, if that is known and position-independent */
    uint32_t parent; /* an earlier one */
    Name binary, build_id;
    uint32_t binary_size;
    uint32_t recursive; /* the function is among its own callers */
    uint32_t unused;
} Frame;

typedef struct {
    Names *names;
    GArray *hosts, *cpus, *processes, *threads, *renames, *targets, *devices, *frames;
    GArray *counters; /* of Name: the perf counters, as their contexts are called */
    GArray *damage;   /* of Name: a line for each file that could not be read whole */
    KeySet series;
    Time begin, end; /* the first and last event; end < begin while there is none */
} Catalog;

Catalog *catalog_new(void);
void catalog_free(Catalog *catalog);

enum { CATALOG_ARRAYS = 10 };
void catalog_list_arrays(const Catalog *catalog, GArray *arrays[CATALOG_ARRAYS]);

#define catalog_host(catalog, id) (&g_array_index((catalog)->hosts, Host, id))
#define catalog_cpu(catalog, id) (&g_array_index((catalog)->cpus, Cpu, id))
#define catalog_process(catalog, id) (&g_array_index((catalog)->processes, Process, id))
#define catalog_thread(catalog, id) (&g_array_index((catalog)->threads, Thread, id))
#define catalog_target(catalog, id) (&g_array_index((catalog)->targets, Target, id))
#define catalog_device(catalog, id) (&g_array_index((catalog)->devices, Device, id))
#define catalog_frame(catalog, id) (&g_array_index((catalog)->frames, Frame, id))
#define catalog_text(catalog, name) names_text((catalog)->names, name)

static inline Series catalog_series(const Catalog *catalog, uint32_t id)
{
    return (Series){.key = catalog->series.keys[id]};
}

/* Ids in a series may be stand-ins: these give the real ones. */
uint32_t catalog_real_thread(const Catalog *catalog, uint32_t thread);
uint32_t catalog_real_target(const Catalog *catalog, uint32_t target);

/* The latest name before a time, else the earliest; NULL when the trace tells none. */
Name catalog_name_at(const Catalog *catalog, uint32_t thread, Time before);
const char *catalog_thread_name(const Catalog *catalog, uint32_t thread, Time before);
const char *catalog_process_name(const Catalog *catalog, uint32_t process, Time before);

/* The host of what a series is about. */
uint32_t catalog_series_host(const Catalog *catalog, Series series);

/* The whole trace, its last event included. Empty while there is no event. */
Range catalog_range(const Catalog *catalog);

/* What any host recorded. */
Features catalog_features(const Catalog *catalog);
