/* The inside of Inputs, for the reader. */
#pragma once

#include "source/plan.h"

/* An input that one worker reads from start to end. */
typedef struct {
    const char *kind; /* as worker.c lists them */
    char *argument;
    bool live;
} Source;

struct Inputs {
    const SourceOptions *options;
    Plan *plan;
    GArray *sources;
    GPtrArray *archives; /* their paths as given, until they are unpacked */
    GPtrArray *unpacked; /* their folders */
    bool prepared;
    char *fingerprint, *identity;
};

/* Does the slow part of opening, once: a trace that is in the cache may never need it. */
bool inputs_prepare(Inputs *inputs, GError **error);
