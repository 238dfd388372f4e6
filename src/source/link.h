/*
 * The connection between a reader and one of its workers. Headers go through a socket, and
 * payloads through a ring in shared memory, which also lets the worker run that far ahead.
 */
#pragma once

#include <glib.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MESSAGE_RECORDS,
    MESSAGE_END,      /* of a piece's records */
    MESSAGE_STREAM,   /* STREAM_FORMAT */
    MESSAGE_TYPE,     /* TYPE_FORMAT */
    MESSAGE_DAMAGE,   /* a line of text: the piece ends early */
    MESSAGE_FAILURE,  /* a line of text: the worker gives up */
    MESSAGE_ATTACHED, /* the live timer, as an int64_t */
} MessageKind;

/* The worker's number for it, a key that is the same in all workers, then as in a Stream. */
#define STREAM_FORMAT "(utibu^ay^ay^ay^ay^ay)"
#define STREAM_TYPE "(utibuayayayayay)"

/* As in an EventType. A worker's types are numbered from 1, in the order sent. */
#define TYPE_FORMAT "(^ay^ayuib)"
#define TYPE_TYPE "(ayayuib)"

enum { LINK_MAX_PAYLOAD = 1 << 20 };

typedef struct {
    uint32_t kind, piece, size;
} MessageHeader;

/* What a reader needs to know of a worker that has crashed. */
typedef struct {
    _Atomic uint32_t piece; /* the one that it was busy with */
    _Atomic bool opening;   /* and it had yet to get past the metadata */
    char scratch[PATH_MAX]; /* its temporary folder */
} Whereabouts;

typedef struct Link Link;

/* The reader's end: starts a worker on a job, which it takes. */
Link *link_spawn(GVariant *job, bool verbose, GError **error);

typedef enum { LINK_MESSAGE, LINK_QUIET, LINK_CLOSED } LinkStatus;

/* The payload lasts until the next call. */
LinkStatus link_receive(Link *link, int timeout_ms, MessageHeader *header, const void **payload);

/* Ends the worker, and removes its temporary folder. */
void link_close(Link *link);

/* The worker's end; NULL in a process that is no worker. */
Link *link_adopt(int argc, char **argv, GVariant **job);

/* Waits for room. Both end the process when the reader has gone. */
void link_send(Link *link, MessageKind kind, uint32_t piece, const void *payload, size_t size);
void link_pause(Link *link, int milliseconds);

G_NORETURN void link_exit(Link *link);

Whereabouts *link_whereabouts(Link *link);
