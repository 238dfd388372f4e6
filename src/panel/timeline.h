/* Who ran on each CPU, and what state each thread was in, across a range. */
#pragma once

#include "panel/query.h"

/* A thread as a picture names it. Texts are raw from the trace, and last as the analysis does. */
typedef struct {
    Subject thread, process; /* all zeros for nobody */
    const char *name;        /* NULL when unknown */
    int32_t tid, vtid;
} Actor;

Actor actor_of(const Catalog *catalog, uint32_t thread, Time time);

typedef enum { LANE_RUNNING, LANE_RUNNABLE, LANE_BLOCKED, LANE_LOST, LANE_STATES } LaneState;

/* What a lane holds at one moment. */
typedef struct {
    LaneState state;           /* LANE_STATES when the trace does not tell */
    int cpu;                   /* where a thread runs or queues */
    Actor other;               /* who is on a CPU, or who will wake a thread */
    const char *call, *target; /* what a thread is blocked in */
    const char *interrupt;     /* that will wake it */
} LaneMoment;

/* An idle CPU counts as LANE_BLOCKED. */
typedef struct {
    uint32_t cpu; /* the catalog's, or 0 in a thread's lane */
    int cpu_number;
    const char *host;
    Actor actor; /* whose lane it is */
    bool chosen;
    Range life;                 /* of the thread */
    double *share[LANE_STATES]; /* of each bin, from 0 to 1 */
    Actor *occupants;           /* of a CPU: who ran most in each bin */
    LaneMoment moment;
} Lane;

typedef struct {
    Range range;
    unsigned bins;
    GPtrArray *lanes; /* of Lane: CPUs, the chosen threads, then the busiest others */
} Timeline;

typedef struct {
    const Subject *chosen;
    unsigned chosen_count;
    bool only_chosen; /* no lanes for CPUs and other threads */
    Time moment;      /* UNKNOWN for none */
} TimelineOptions;

Timeline *timeline_new(Analysis *analysis, const Query *query, const TimelineOptions *options);
void timeline_free(Timeline *timeline);
