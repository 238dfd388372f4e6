/* The figures about a range as a whole, for headers and reports. */
#pragma once

#include "panel/query.h"

typedef struct {
    const char *host;
    int number;
    int64_t busy_ns, idle_ns, unknown_ns;
} CpuSummary;

/* Figures that the trace cannot tell are UNKNOWN. Only the query's host filter applies. */
typedef struct {
    Range range;
    int64_t duration_ns; /* of the part of the range between the first event and the last */
    int64_t events, lost_events, lost_packets;
    bool incomplete; /* events are missing somewhere in the range */
    int64_t oddities[ODDITIES];
    int64_t read_bytes, write_bytes;
    GArray *cpus; /* of CpuSummary, by host and number */

    /* Set by summary_take_census(). */
    int64_t threads, born, died; /* alive at the end of the range; born and died in it */
    int64_t descriptors;         /* open at its end */
} Summary;

/* What reports call each Oddity. */
extern const char *const oddity_keys[ODDITIES];

Summary *summary_new(Analysis *analysis, const Query *query);
void summary_take_census(Summary *summary, Analysis *analysis, const Query *query);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

typedef struct {
    char text[96];
} LossText;

/* For a summary that is incomplete: "22,425 events lost". */
LossText summary_loss(const Summary *summary);

/* How long the range lasts inside what has been read: the base of percentages and rates. */
int64_t summary_duration(const Analysis *analysis, Range range);
