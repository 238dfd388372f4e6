/*
 * What the model concludes. A fact is a time and a value in a series, and a series is a kind
 * with the things that it is about. Every figure is a count, sum or maximum of facts.
 */
#pragma once

#include "base/keyset.h"
#include "base/time.h"

/* The comments give a series' thread, a, b and c; then the value. Names and ids are the catalog's.
 */
typedef enum {
    /* Spans: the time is the end and the value the length. A range takes the part inside it. */
    FACT_RUN,      /* thread (an idle one too), CPU */
    FACT_RUNNABLE, /* thread, the CPU that it queues for */
    FACT_BLOCKED,  /* thread, call name, target, waker: see WAKER_IS_NAME */
    FACT_GAP,      /* none, CPU: events are missing */
    FACT_FUNCTION, /* thread, frame: time in the function itself */
    FACT_LAST_SPAN = FACT_FUNCTION,

    /* Latencies: the time is the end and the value the length. They count whole, where they end. */
    FACT_WAIT,         /* thread: from runnable to running */
    FACT_CALL,         /* thread, call name, errno or 0 */
    FACT_DISK,         /* thread, device, DiskDirection, 1 if it failed */
    FACT_IRQ,          /* none, CPU, name, number, with IRQ_IS_SOFT */
    FACT_LOCK_WAIT,    /* thread, the mutex's frame, the thread that it last waited for */
    FACT_LOCK_HOLD,    /* thread, the mutex's frame */
    FACT_FUNCTION_END, /* thread, frame, 1 if it was seen to return: the whole call */
    FACT_SPAN,         /* thread, span name */
    FACT_LAST_LATENCY = FACT_SPAN,

    /* Instants. The value is 0 where none is given. */
    FACT_EVENT,         /* thread, event name, EventClass, log level */
    FACT_SWITCH,        /* thread: put on a CPU */
    FACT_PREEMPTION,    /* thread */
    FACT_MIGRATION,     /* thread */
    FACT_COUNTER,       /* thread, counter name; its growth */
    FACT_READ,          /* thread, target, 1 if the call does not tell its bytes; bytes */
    FACT_WRITE,         /* likewise */
    FACT_CALL_UNENDED,  /* thread, call name: a call whose return was not seen */
    FACT_OPENED,        /* none, host; descriptors */
    FACT_CLOSED,        /* likewise */
    FACT_DISK_BYTES,    /* as FACT_DISK; bytes */
    FACT_NET,           /* none, host, interface name, 1 if sent; bytes */
    FACT_LOST_EVENTS,   /* none, CPU; how many */
    FACT_LOST_PACKETS,  /* likewise */
    FACT_ODDITY,        /* none, host, Oddity */
    FACT_ALLOCATION,    /* thread, HeapCall, 1 if it failed; bytes */
    FACT_RELEASE,       /* thread, HeapCall, the thread that was seen to allocate it; bytes */
    FACT_HEAP,          /* thread; the bytes that its process now holds */
    FACT_HEAP_UNKNOWN,  /* thread: a gap hides what became of its blocks */
    FACT_UNFREED,       /* thread, frame: a block allocated then and never freed; bytes */
    FACT_LOCK,          /* thread, the mutex's frame, 1 if its wait could be timed: acquired */
    FACT_FUNCTION_CALL, /* thread, frame, 1 if it could be timed */
    FACT_SPAN_UNENDED,  /* thread, span name */
} FactKind;

typedef uint64_t FactKinds;
#define FACTS(kind) ((FactKinds)1 << (kind))

/* A waker is 0 when unknown, a thread, or with this bit the name of an interrupt. */
#define WAKER_IS_NAME UINT32_C(0x80000000)
/* With this bit it is the NET_RX softirq, delivering a loopback packet that the thread sent. */
#define WAKER_IS_SENDER UINT32_C(0x40000000)
#define IRQ_IS_SOFT UINT32_C(0x80000000)

typedef enum { EVENT_KERNEL, EVENT_PROBE, EVENT_USER } EventClass;

/* Things that a sound trace does not hold. They are survived, and counted. */
typedef enum {
    ODD_EXIT_WITHOUT_ENTRY,
    ODD_DOUBLE_WAKEUP,
    ODD_TIME_STEPPED_BACK,
    ODD_MISSING_SWITCH,
    ODD_REPEATED_EVENT,
    ODDITIES
} Oddity;

typedef union {
    struct {
        uint32_t kind, thread, a, b, c;
    };
    Key key;
} Series;

typedef struct {
    Time time;
    int64_t value; /* never negative */
    uint32_t series;
} Fact;

/* Facts come nearly in time order, but one that could only be concluded late comes late. */
typedef struct {
    void (*take)(void *data, FactKind kind, uint32_t series, Time time, int64_t value);
    void *data;
} FactSink;

static inline bool fact_is_span(FactKind kind)
{
    return kind <= FACT_LAST_SPAN;
}

static inline bool fact_has_value(FactKind kind)
{
    return !(FACTS(kind) & (FACTS(FACT_EVENT) | FACTS(FACT_SWITCH) | FACTS(FACT_PREEMPTION) |
                            FACTS(FACT_MIGRATION) | FACTS(FACT_CALL_UNENDED) | FACTS(FACT_ODDITY) |
                            FACTS(FACT_HEAP_UNKNOWN) | FACTS(FACT_LOCK) |
                            FACTS(FACT_FUNCTION_CALL) | FACTS(FACT_SPAN_UNENDED)));
}

static inline bool fact_is_latency(FactKind kind)
{
    return kind > FACT_LAST_SPAN && kind <= FACT_LAST_LATENCY;
}
