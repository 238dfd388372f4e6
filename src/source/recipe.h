/* How the events of one class become records: a Rule, with its fields looked up. */
#pragma once

#include "source/fields.h"
#include "source/origin.h"
#include "source/spans.h"

typedef struct Recipe {
    const bt_event_class *class; /* a reference */
    Rule rule;
    uint32_t type;
    unsigned step_count, words;
    struct {
        Access access;
        bool comm;
    } steps[RECORD_MAX_WORDS];
    Access text;
    Access tid, pid, cpu; /* perf has them in the payload */
    Access number;        /* of a numbered call, whose recipes are in by_number */
    GHashTable *by_number;
    GArray *marks;                   /* of SpanMark, or NULL */
    Access *keys;                    /* by mark */
    FieldPrinter *payload, *context; /* made on first use */
} Recipe;

Recipe *recipe_new(Worker *worker, const Origin *origin, const bt_event_class *class);
void recipe_free(Recipe *recipe);

/* Adds the event's record. `fields` is room to work in. */
void recipe_apply(Recipe *recipe, Worker *worker, const Origin *origin, const bt_event *event,
                  Time time, uint32_t stream, Outbox *outbox, GString *fields);
