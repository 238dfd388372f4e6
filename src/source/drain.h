/* Reads a graph's one port to its end, for the sources that a worker has to itself. */
#pragma once

#include "source/translator.h"

typedef struct {
    int retry_ms;                                 /* the pause when the source has nothing yet */
    void (*answered)(Worker *worker, void *data); /* once the source works; may be NULL */
    void *data;
} Drain;

/* Sends the records as piece 0, but not their end. False when the source fails. */
bool drain_graph(Worker *worker, Graph *graph, Drain drain, GError **error);
