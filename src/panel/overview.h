/* The whole trace at a glance: how busy it was, and where events are missing. */
#pragma once

#include "panel/query.h"

typedef struct {
    Range range;
    unsigned bins;
    double *cpu;    /* from 0 to 1: how busy all CPUs were */
    double *io;     /* bytes read and written */
    double *events; /* how many */
    double *lost;   /* above 0 where events are missing */
} Overview;

/* Only the query's range, bins and host filter apply. */
Overview *overview_new(Analysis *analysis, const Query *query);
Overview *overview_copy(const Overview *overview);
void overview_free(Overview *overview);

/* Which of a range's equal parts holds a time: -1 before the range, `bins` after it. */
int bin_of_time(Range range, unsigned bins, Time time);

/* The first time in a part; for part `bins`, the end of the range. */
Time bin_start(Range range, unsigned bins, int bin);
