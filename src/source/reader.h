/* Traces and live sessions in, events out in time order. Worker processes do the decoding. */
#pragma once

#include "base/record.h"

typedef struct {
    char **paths;   /* folders, metadata files, archives, trace.dat; NULL-terminated or NULL */
    char **urls;    /* live sessions: net://RELAY[:PORT]/host/HOST/SESSION */
    char **plugins; /* Babeltrace sources: PLUGIN.CLASS[:INPUT] */
    char **spans;   /* BEGIN,END[,KEY]: events whose key field the records must carry */
    int jobs;       /* 0: one for each processor */
    bool verbose;
    bool from_beginning; /* of live sessions, as far back as their relays still have them */

    /* Called just before a reader gives up its place as the live sessions' viewer; or NULL. */
    void (*leaving)(void *data);
    void *data;
} SourceOptions;

/* The inputs, found, unpacked and surveyed. Any number of readers can go through them. */
typedef struct Inputs Inputs;
typedef struct Reader Reader;

Inputs *inputs_open(const SourceOptions *options, GError **error);
void inputs_close(Inputs *inputs);

/* Whether writing to this path would change a trace: it is in a trace's folder, or an archive. */
bool path_is_in_trace(const char *path);

bool inputs_are_live(const Inputs *inputs);

/* Changes whenever a file of the inputs does. NULL when they cannot be cached. */
const char *inputs_fingerprint(const Inputs *inputs);

/* The same as long as the same paths are named. */
const char *inputs_identity(const Inputs *inputs);

/* The time that the packets cover, a little more than the events do; empty if unknown. */
Range inputs_extent(const Inputs *inputs);

typedef struct {
    Range range;  /* packets outside it may be skipped */
    Range fields; /* events in it carry their fields as text */
} ReadOptions;

typedef enum { READ_EVENT, READ_AGAIN, READ_END, READ_FAILED } ReadStatus;

Reader *reader_open(Inputs *inputs, const ReadOptions *options, GError **error);
void reader_close(Reader *reader);

/* Waits at most timeout_ms for a worker. The event's record lasts until the next call. */
ReadStatus reader_next(Reader *reader, Event *event, int timeout_ms, GError **error);

/* From 0 to 1. */
double reader_progress(const Reader *reader);

/* Whether every live session is attached to at present. */
bool reader_attached(const Reader *reader);

/* Marks every stream so far with RECORD_GAP_BEGIN or RECORD_GAP_END, when that time comes. */
void reader_mark_gap(Reader *reader, RecordKind edge, Time time);

/* A line for each file that could not be read to its end. The reader owns the array. */
const GPtrArray *reader_damage(const Reader *reader);

/* Whether any damage is in the files for certain, rather than perhaps a mishap of this reading. */
bool reader_is_repeatable(const Reader *reader);

/* main() calls this first. In a worker process it does the work and never returns. */
void reader_serve_if_worker(int argc, char **argv);
