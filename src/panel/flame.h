/* Call stacks merged into a tree, laid out as a flame graph. */
#pragma once

#include "panel/table.h"

typedef struct Call Call;

struct Call {
    const char *name; /* raw from the trace */
    Call *caller;     /* NULL for the root */
    uint32_t hash;    /* of the names from the root to here: the same in every range */
    unsigned depth;
    int64_t self_ns, total_ns;
    int64_t offset_ns; /* of its left edge from the root's */
};

typedef struct {
    GPtrArray *calls; /* of Call: the root first, each before its callees, the longest first */
    GStringChunk *names;
} Flame;

/* From the columns `stack` and `self_ns` of the stacks panel. */
Flame *flame_new(const Table *stacks);
void flame_free(Flame *flame);
