/* Follows threads, processes, CPUs and descriptors through the events, and states facts. */
#pragma once

#include "model/catalog.h"

typedef struct Model Model;

/* Fills the catalog, which the caller owns. Without `sink.take`, it states no facts. */
Model *model_new(Catalog *catalog, FactSink sink);
void model_free(Model *model);

/* What the model made of an event. The ids are the catalog's. */
typedef struct {
    uint32_t cpu, thread;
    Time call_began;    /* for the exit of a call whose entry was seen; else UNKNOWN */
    Name call;          /* for both ends of a call */
    uint32_t target[2]; /* of a call's descriptors; for an exit, of the one that it made */
} Insight;

/* Events must come in time order. The result lasts until the next call. */
const Insight *model_take(Model *model, const Event *event);

/* The time of the latest record, event or not. */
Time model_now(const Model *model);

/*
 * States the slices, waits and calls that are still going on, and changes nothing. They last until
 * their host's latest event or, when `live`, until now.
 */
void model_peek(Model *model, bool live, FactSink sink);

/* The same to the model's own sink, at the end of the events. */
void model_finish(Model *model, bool live);
