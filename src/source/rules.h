/* What each tracer calls the events and fields that go into records. */
#pragma once

#include "base/record.h"

/* What our copy of the metadata calls the environment's tracer_name. */
#define HIDDEN_TRACER_NAME "hidden_tracer"

typedef enum {
    DIALECT_LTTNG,  /* lttng-modules */
    DIALECT_FTRACE, /* the kernel's own names, as trace-cmd and perf record them */
    DIALECT_USER,
} Dialect;

/* What decides the meaning of values. */
typedef struct {
    Dialect dialect;
    int kernel;  /* 6001 for Linux 6.1; 0 when unknown */
    int version; /* the tracer's: 21309 for 2.13.9 */
    bool x86_64; /* for certain */
} Tracer;

/*
 * `words` lists, between spaces, where each word of the record comes from:
 *   a|b   the field a, or else b      $a    a name, which takes two words
 *   a.0   an array's first element    a.-1  its last
 *   =5    a constant                  -     nowhere: UNKNOWN
 */
typedef struct {
    RecordKind kind;
    char words[160];
    const char *text; /* the field that gives the record's text, likewise; or NULL */
    bool peer;        /* the text is a socket address, from family, [ds]port, v4addr and v6addr */
    bool numbered;    /* a call that the tracer could not name: see rule_for_number() */
    bool compat;      /* a 32-bit call on a 64-bit kernel */
    char call[48];    /* as in EventType */
    CallRole role;
    Features features; /* what a stream with this event can feed */
} Rule;

/* Any name has a rule; that of an event we do not look into is RECORD_OTHER. */
Rule rule_for(const char *event, Dialect dialect);

/* The rule for one `id` of a numbered call. */
Rule rule_for_number(const Rule *numbered, int64_t id, const Tracer *tracer);

bool rule_reads(const Rule *rule, const char *field);

/* Turns the tracer's values, in a record whose words and text are in place, into ours. */
void rule_finish(Record *record, const Tracer *tracer);

/* Reads "6.1.0-amd64" as for Tracer.kernel. */
int kernel_number(const char *release);

/* For rules.c: completes the rule of a call's entry or exit from rule->call. */
void call_describe(Rule *rule);
const char *call_named(int64_t id, bool x86_64);
