/*
 * The events around a moment, for the event list. It is gathered a little at a time,
 * so that a rare event can be looked for while other work goes on.
 */
#pragma once

#include "panel/panel.h"
#include "panel/timeline.h"
#include "ui/match.h"

/* One allocation. The host's and the actor's names are the analysis's. */
typedef struct {
    Time time;
    int cpu; /* -1 when unknown */
    const char *host;
    Actor actor;
    const char *name, *fields;
} Entry;

typedef struct {
    GPtrArray *entries; /* of Entry, in time order */
    Range covered;      /* every chosen event in it is there */
    bool finished;      /* it has all the events that it wanted, or all that there are */
} Excerpt;

void excerpt_free(Excerpt *excerpt);

typedef struct {
    const char *filter, *search; /* events must match both; either may be NULL */
    Time anchor;
    unsigned before, after; /* how many are wanted before the anchor, and from it on */
} GathererOptions;

typedef struct Gatherer Gatherer;

/* The query's filter must last as long as the gatherer. */
Gatherer *gatherer_new(const Query *query, const GathererOptions *options);
void gatherer_free(Gatherer *gatherer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gatherer, gatherer_free)

/* Reads on for a fraction of a second. A gatherer that fails is finished. */
bool gatherer_extend(Gatherer *gatherer, Analysis *analysis, GError **error);
bool gatherer_is_finished(const Gatherer *gatherer);

/* What it has so far. */
Excerpt *gatherer_excerpt(const Gatherer *gatherer);

/* The entries as a table for export. It borrows their texts. */
Table *excerpt_table(const Excerpt *excerpt);

/* The keys are event, task, tid, cpu, host, and the event's own fields. */
bool entry_matches(const Entry *entry, const Match *match);
