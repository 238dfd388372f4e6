/* How the events of one ftrace format become records: a Rule, with its fields looked up. */
#pragma once

#ifdef HAVE_TRACECMD

#include "source/spans.h"

#include <event-parse.h>

typedef struct {
    struct tep_format_field *field; /* NULL for a constant */
    int64_t constant;
    bool comm;
} FtraceStep;

typedef struct {
    struct tep_event *event; /* NULL when the file lacks the format */
    Rule rule;
    uint32_t type;
    unsigned step_count, words;
    FtraceStep steps[RECORD_MAX_WORDS];
    struct tep_format_field *text, *tid;
    GArray *marks;                  /* of SpanMark, or NULL */
    struct tep_format_field **keys; /* by mark */
} FtraceRecipe;

/* Call it before opening the process's one file. Only fields as text use the kernel's symbols. */
void ftrace_parse_lazily(bool wants_symbols);

/* Parses the format on first use; NULL when the file lacks it. */
struct tep_event *ftrace_format(struct tep_handle *formats, int id);

FtraceRecipe *ftrace_recipe_new(Worker *worker, struct tep_handle *formats, int id);
void ftrace_recipe_free(FtraceRecipe *recipe);

/* UNKNOWN without a field, or when the event is too short to hold it. */
int64_t ftrace_number(const struct tep_format_field *field, const struct tep_record *raw);

/* Adds the event's record, without its fields as text if `fields`, room to work in, is NULL. */
void ftrace_apply(const FtraceRecipe *recipe, const Tracer *tracer, struct tep_record *raw,
                  Time time, uint32_t stream, Outbox *outbox, GString *fields);

#endif
