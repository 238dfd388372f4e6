/* What every source hands to the model: events, with no trace of the tracer's version or naming. */
#pragma once

#include "base/time.h"
#include "base/units.h"

#include <stddef.h>
#include <string.h>

/* What a stream was set up to record. */
typedef enum {
    HAS_SWITCHES = 1 << 0,
    HAS_WAKEUPS = 1 << 1,
    HAS_WAKING = 1 << 2,
    HAS_CALLS = 1 << 3,
    HAS_COUNTERS = 1 << 4,
    HAS_DISK = 1 << 5,
    HAS_IRQS = 1 << 6,
    HAS_TIMERS = 1 << 7, /* timer interrupts, which are not among the IRQ handlers of x86 */
    HAS_NET = 1 << 8,
    HAS_PROBES = 1 << 9,
    HAS_FORKS = 1 << 10,
    HAS_DESCRIPTOR_DUMP = 1 << 11,
    HAS_TRACEPOINTS = 1 << 12, /* user space */
    HAS_MALLOC = 1 << 13,
    HAS_LOCKS = 1 << 14,
    HAS_FUNCTIONS = 1 << 15,
    HAS_SPANS = 1 << 16,
    HAS_MIGRATIONS = 1 << 17,
    HAS_CLOSES = 1 << 18,
    HAS_CALL_LIST = 1 << 19, /* its metadata has each call that was asked for, used or not */
    HAS_TRANSFERS = 1 << 20, /* calls that read or write */
} Feature;

typedef uint32_t Features;

/* The events of one channel on one CPU, however many files hold them. */
typedef struct {
    uint32_t index; /* dense, from 0 */
    int32_t cpu;    /* -1 when the trace does not say */
    bool user;      /* user space, not the kernel */
    Features features;
    const char *host;
    const char *boot;     /* tells apart the machines and boots that share a host name; may be "" */
    const char *kernel;   /* "Linux 6.1.0"; may be "" */
    const char *tracer;   /* "lttng-modules 2.13.9" */
    const char *contexts; /* their names, between spaces */
} Stream;

/* What a system call does to descriptors, and so what the arguments in its records are. */
typedef enum {
    CALL_PLAIN,       /* fd, if it has one */
    CALL_READ,        /* fd */
    CALL_WRITE,       /* fd */
    CALL_READ_BATCH,  /* fd; returns a number of messages, not of bytes */
    CALL_WRITE_BATCH, /* likewise */
    CALL_COPY,        /* fd, other: the one written */
    CALL_OPEN,        /* fd: the directory, flags; text: the path */
    CALL_CLOSE,       /* fd */
    CALL_CLOSE_RANGE, /* fd, flags, other: the last one */
    CALL_DUP,         /* fd, flags */
    CALL_FCNTL,       /* fd, flags: the command, other: its argument */
    CALL_IOCTL,       /* fd, flags: the request */
    CALL_SOCKET,      /* flags: the type, other: the family */
    CALL_SOCKET_PAIR, /* likewise; returns a pair */
    CALL_CONNECT,     /* fd; text: the peer */
    CALL_ACCEPT,      /* fd, flags; text on return: the peer */
    CALL_PIPE,        /* flags; returns a pair */
    CALL_CREATE,      /* flags; returns a descriptor with no path, as eventfd does */
    CALL_CLONE,       /* flags */
    CALL_UNSHARE,     /* flags */
    CALL_CHDIR,       /* fd, or text: the path */
    CALL_SLEEP,       /* returns 0 when its timer ends it: nanosleep, poll, select */
} CallRole;

typedef struct {
    uint32_t index; /* dense, from 0 */
    const char *name;
    const char
        *call; /* the system call's name; "" for other events, and for exits that do not say */
    CallRole role;
    int log_level; /* user space: 0, emergency, to 14, debug; otherwise -1 */
    bool probe;    /* a kprobe */
} EventType;

typedef enum {
    /* News of the stream itself. */
    RECORD_STREAM_BEGIN,
    RECORD_STREAM_END,
    RECORD_GAP_BEGIN, /* events are missing from here on */
    RECORD_GAP_END,
    RECORD_PAUSE, /* tracing was stopped: a gap in all kernel streams of the host */
    RECORD_RESUME,
    RECORD_TICK,      /* nothing happened until now */
    RECORD_CONTEXT,   /* whose the next events are; sent when that changes */
    RECORD_COUNTER,   /* a perf context's value at the next event; the type names the counter */
    RECORD_SPAN_MARK, /* the last event began or ended the span that the type names */

    /* Events. */
    RECORD_OTHER,
    RECORD_SWITCH,
    RECORD_WAKING,
    RECORD_WAKEUP,
    RECORD_MIGRATE,
    RECORD_FORK,
    RECORD_NEW_TASK, /* ftrace's account of a fork, which has the clone flags */
    RECORD_RENAME,
    RECORD_EXEC, /* text: the program */
    RECORD_EXIT,
    RECORD_FREE,
    RECORD_DUMP_BEGIN,
    RECORD_DUMP_THREAD,
    RECORD_DUMP_NAMESPACE,
    RECORD_DUMP_DESCRIPTOR, /* text: the path */
    RECORD_DUMP_DEVICE,     /* text: its name */
    RECORD_DUMP_END,
    RECORD_CALL_ENTRY,
    RECORD_CALL_EXIT,
    RECORD_DISK_INSERT,
    RECORD_DISK_ISSUE,
    RECORD_DISK_REQUEUE,
    RECORD_DISK_COMPLETE,
    RECORD_IRQ_ENTRY, /* text: the handler */
    RECORD_IRQ_EXIT,
    RECORD_SOFTIRQ_ENTRY,
    RECORD_SOFTIRQ_EXIT,
    RECORD_TIMER_ENTRY,
    RECORD_TIMER_EXIT,
    RECORD_NET_SEND, /* text: the interface */
    RECORD_NET_RECEIVE,
    RECORD_PROGRAM_DUMP,
    RECORD_PROGRAM_NAME,
    RECORD_BINARY,   /* text: its path */
    RECORD_BUILD_ID, /* text: that, in hexadecimal */
    RECORD_UNLOAD,
    RECORD_ALLOCATION,
    RECORD_RELEASE,
    RECORD_LOCK_REQUEST,
    RECORD_LOCK,
    RECORD_UNLOCK,
    RECORD_FUNCTION_ENTRY,
    RECORD_FUNCTION_EXIT,
    RECORD_KINDS
} RecordKind;

typedef enum {
    RECORD_STEPPED_BACK =
        1 << 0,               /* its timestamp was earlier than the one before, and was raised */
    RECORD_REPEATED = 1 << 1, /* another channel has already given this event */
} RecordFlag;

/* A thread's name. It ends at a NUL, or with the array; empty when the event has none. */
typedef struct {
    char bytes[16];
} Comm;

typedef enum { LEFT_RUNNABLE, LEFT_BLOCKED, LEFT_DEAD } SwitchState;
typedef enum { DUMPED_RUNNABLE, DUMPED_BLOCKED, DUMPED_DEAD, DUMPED_UNKNOWN } DumpedState;
typedef enum { DISK_READ, DISK_WRITE, DISK_OTHER } DiskDirection;
typedef enum {
    HEAP_MALLOC,
    HEAP_CALLOC,
    HEAP_REALLOC,
    HEAP_MEMALIGN,
    HEAP_POSIX_MEMALIGN,
    HEAP_FREE,
    HEAP_NO_CALL
} HeapCall;

/* Flags in records have the values of these, whatever the traced architecture. */
enum { OPEN_CLOSE_ON_EXEC = 02000000, OPEN_AT_CWD = -100 };

enum { RECORD_MAX_WORDS = 13, RECORD_MAX_SIZE = 32 * 1024 };

/*
 * A header, as many 64-bit words as its kind has, then two NUL-terminated strings:
 * the kind's text, and all fields as text when the reader was asked for them.
 * A word that the event lacks is UNKNOWN.
 */
typedef struct {
    Time time;
    uint32_t stream, type; /* the reader's business */
    uint32_t size;         /* of everything, a multiple of 8 */
    uint8_t kind;
    uint8_t words;
    uint16_t flags;
    union {
        int64_t word[RECORD_MAX_WORDS];
        struct {
            int64_t events, packets; /* lost, as far as they were counted */
        } gap;
        struct {
            Time since; /* live, this is known only long after */
        } pause;
        struct {
            int64_t tid, pid, ppid, vtid, vpid, pid_ns;
            Comm comm;
        } context;
        struct {
            int64_t value, per_thread;
        } counter;
        struct {
            int64_t prev_tid, next_tid, state;
            Comm prev_comm, next_comm;
        } sched_switch;
        struct {
            int64_t tid, cpu;
            Comm comm;
        } wakeup;
        struct {
            int64_t tid, from, to;
        } migrate;
        struct {
            int64_t parent_tid, parent_pid, tid, pid, vtid, pid_ns;
            Comm comm;
        } fork;
        struct {
            int64_t tid, flags;
            Comm comm;
        } task; /* new task, rename, exit, free */
        struct {
            int64_t tid, old_tid;
        } exec;
        struct {
            int64_t tid, vtid, vpid, level, pid_ns; /* all that a namespace record has */
            int64_t pid, ppid, kernel, state, cpu, table;
            Comm comm;
        } dump;
        struct {
            int64_t fd, flags, pid, table;
        } descriptor;
        struct {
            int64_t fd, flags, other;
        } entry;
        struct {
            int64_t result, pair[2];
        } exit;
        struct {
            int64_t device, sector, sectors, direction, tid, error;
        } disk;
        struct {
            int64_t number;
        } irq;
        struct {
            int64_t bytes, error;
        } net;
        struct {
            int64_t ends, keyed, key;
        } mark;
        struct {
            int64_t base, size, movable, has_build_id;
        } binary;
        struct {
            int64_t address, call, size, count, old_address, error;
        } heap;
        struct {
            int64_t mutex, error;
        } lock;
        struct {
            int64_t address;
        } function;
    };
} Record;

#define RECORD_HEADER_SIZE offsetof(Record, word)

/* A record with the descriptions that it refers to. Those last as long as the reader. */
typedef struct {
    const Record *record;
    const Stream *stream;
    const EventType *type;
} Event;

static inline bool record_is_event(const Record *record)
{
    return record->kind >= RECORD_OTHER;
}

/* Words past the last one that the record stores are UNKNOWN too. */
static inline int64_t record_word(const Record *record, unsigned index)
{
    return index < record->words ? record->word[index] : UNKNOWN;
}

static inline const char *record_text(const Record *record)
{
    return (const char *)record + RECORD_HEADER_SIZE + record->words * sizeof(int64_t);
}

/* `fd = 3, filename = "a"`, already safe for a terminal. */
static inline const char *record_fields(const Record *record)
{
    const char *text = record_text(record);
    return text + strlen(text) + 1;
}
