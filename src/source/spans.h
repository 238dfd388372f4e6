/* The events that begin and end the user's spans. */
#pragma once

#include "source/worker.h"

/* What one kind of event does to one kind of span. */
typedef struct {
    uint32_t type; /* it names the span */
    bool ends;
    char *key; /* the field that pairs the two events; NULL to pair them by thread */
} SpanMark;

/* Whether the event begins or ends any of these, each of which is BEGIN,END[,KEY]. */
bool spans_name_event(char **spans, const char *event);

/* Of SpanMark, those that end a span first; NULL when there are none. The caller unrefs it. */
GArray *span_marks_new(Worker *worker, const char *event);

/* Makes the reading fail: the event lacks the key. */
void span_refuse_key(Worker *worker, const SpanMark *mark, const char *event);

/* Adds the record that follows the event's. Its key is the text, unless that is NULL. */
void span_mark_add(const SpanMark *mark, Outbox *outbox, Time time, uint32_t stream, int64_t number,
                   const char *text);
