/* What the screen asks of an analysis, and the finished figures that it gets back. */
#pragma once

#include "panel/flame.h"
#include "panel/overview.h"
#include "panel/panel.h"
#include "panel/summary.h"
#include "ui/excerpt.h"
#include "ui/period.h"

typedef enum {
    TOPIC_NONE, /* only what the header shows */
    TOPIC_PANEL,
    TOPIC_DETAILS,
    TOPIC_LATENCY,
    TOPIC_WHY,
    TOPIC_TIMELINE,
    TOPIC_EVENTS,
    TOPIC_FLAME,
} Topic;

enum { MAX_TABLES = 4, MAX_CHOSEN = 64 };

/* What tells a row from the others of its table, in every range. */
typedef struct {
    Subject subject;
    uint32_t a, b, c;
} RowKey;

static inline RowKey row_key(const Row *row)
{
    return (RowKey){row->subject, row->a, row->b, row->c};
}

static inline bool row_key_equal(RowKey x, RowKey y)
{
    return subject_equal(x.subject, y.subject) && x.a == y.a && x.b == y.b && x.c == y.c;
}

typedef struct {
    unsigned serial; /* counts the questions */
    unsigned asker;  /* the view that wants the answer */
    Topic topic;
    const Panel *panel;
    Period period;
    Range baseline; /* empty for none, or for the second trace if there is one */
    Grouping grouping;
    bool tree;
    Subject focus;
    bool one_row; /* the latencies of `row`, rather than of all rows */
    RowKey row;
    Subject chosen[MAX_CHOSEN]; /* for lanes in the timeline */
    unsigned chosen_count;
    unsigned overview_bins, sparkline_bins, lane_bins;
    char *scope;  /* see ui/scope.h */
    char *filter; /* for events; may be NULL */
    char *search; /* if set, only the nearest event that matches it too is wanted */
    Time anchor;  /* the events wanted are around it */
    int search_direction;
} Question;

/* The copy owns its texts. */
Question *question_copy(const Question *question);
void question_free(Question *question);

/* A host as the header describes it. Texts are raw from the trace, or NULL. */
typedef struct {
    const char *name, *kernel, *tracers, *contexts;
} HostNote;

/* Reference-counted, by one thread at a time. Its texts last while the analysis is open. */
typedef struct {
    Question *question;
    Filter *filter; /* which the tables' queries point to */
    Range range;
    Features features;
    GArray *hosts;     /* of HostNote */
    GPtrArray *damage; /* of text */
    Summary *summary;
    Overview *overview;
    char *problem; /* why a part is missing, or NULL */

    Table *tables[MAX_TABLES];
    unsigned table_count;
    Histogram histogram;
    int64_t max_ns; /* of the latencies in the histogram */
    Timeline *timeline;
    Excerpt *excerpt;
    Flame *flame;
} Answer;

Answer *answer_ref(Answer *answer);
void answer_unref(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_unref)

/* What answers are made from, and what one leaves for the next. Start from all zeros. */
typedef struct {
    Analysis *analysis;
    Analysis *baseline; /* a second trace, or NULL */
    Answer *previous;   /* without its topic: for the parts that have not changed */
    Range read;         /* when `previous` was made */
    Gatherer *gatherer; /* while it is unfinished */
    Filter *gatherer_filter;
    unsigned gatherer_serial;
} Workbench;

Answer *answer_new(Workbench *bench, const Question *question);

/* Drops what was left for the next answer. The analyses stay open. */
void workbench_clear(Workbench *bench);

/* What is expected of the trace, less what a live history has dropped. */
Range browsable_range(Analysis *analysis);
