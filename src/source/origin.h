/* What Babeltrace knows of where a stream comes from, and what its events carry. */
#pragma once

#include "source/access.h"
#include "source/worker.h"

/* The words of a RECORD_CONTEXT, before its name. */
enum {
    CONTEXT_TID,
    CONTEXT_PID,
    CONTEXT_PPID,
    CONTEXT_VTID,
    CONTEXT_VPID,
    CONTEXT_PID_NS,
    CONTEXT_IDS
};

typedef struct {
    Access access;
    uint32_t type;
    bool per_thread;
} CounterField;

/* What the streams of one class have in common. */
typedef struct {
    const bt_stream_class *class; /* a reference */
    Stream stream;                /* all but the CPU; it owns the strings */
    Tracer tracer;
    uint64_t event_classes; /* those that stream.features covers */
    char **spans;           /* the worker's */
    bool timed;
    Access cpu; /* in the packet's context */
    bool has_context;
    Access ids[CONTEXT_IDS], comm;
    GArray *counters; /* of CounterField */
} Origin;

Origin *origin_new(Worker *worker, const bt_stream *stream);
void origin_free(Origin *origin);

/* Takes in the event classes that a live trace has gained. */
void origin_update(Origin *origin);

bool event_class_is_probe(const bt_event_class *class, Dialect dialect);
