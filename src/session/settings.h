/* What a recording is to hold, and the names that users give its parts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char **program; /* and its arguments; NULL for the whole machine */

    unsigned groups; /* a bit for each of event_groups */
    char **tracepoints, **kprobes;
    char **counters; /* NULL for the usual ones that the machine has */

    unsigned ust;    /* a bit for each of ust_kinds; 0 leaves user space out */
    char **followed; /* the only processes to take user-space events from, or NULL */

    uint64_t buffer_size; /* for each CPU; 0 for the default */
    int64_t live_timer;   /* likewise */
    const char *save;     /* the folder that keeps the trace, or NULL */
    const char *flight;   /* the folder for snapshots, or NULL */
} RecordOptions;

/* The tables end with a NULL name. */

typedef struct {
    const char *name;
    const char *tracepoints; /* between spaces; NULL for the system calls */
    bool ours_too;           /* the model needs these even of the processes that do the tracing */
} EventGroup;

extern const EventGroup event_groups[];

typedef struct {
    const char *name;
    const char *library; /* to preload, or NULL */
} UstKind;

extern const UstKind ust_kinds[];

typedef struct {
    const char *name;
    uint32_t type; /* as for perf_event_open() */
    uint64_t config;
    bool usual;
} PerfCounter;

extern const PerfCounter perf_counters[];

static inline bool settings_want_kernel(const RecordOptions *options)
{
    return options->groups || options->tracepoints || options->kprobes;
}

typedef struct {
    char symbol[256]; /* empty for an address */
    uint64_t offset;  /* or that address */
} Kprobe;

/* Reads SYMBOL, SYMBOL+OFFSET or 0xADDRESS. */
bool kprobe_parse(const char *text, Kprobe *kprobe, GError **error);
