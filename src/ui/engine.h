/* The thread that owns the analysis. It reads the trace, and answers the screen's latest question.
 */
#pragma once

#include "ui/answer.h"
#include "ui/ui.h"

typedef struct Engine Engine;

typedef enum { ENGINE_OPENING, ENGINE_READING, ENGINE_DONE, ENGINE_FAILED } EnginePhase;

typedef struct {
    EnginePhase phase;
    bool live;
    double progress;
    int64_t left_ns; /* until all is read; UNKNOWN at first */
    Range read, browsable;
    uint64_t fed; /* a bit for each of panels[] that the trace feeds */
} EngineState;

typedef struct {
    EngineState state;
    Answer *answer; /* the caller's to release; or NULL */
    char *message;  /* likewise: from a job, or why reading failed */
    bool message_is_error;
} News;

/* The options must last until engine_stop(). */
Engine *engine_start(const UiOptions *options);

/* Answers must be released first. Gives the exit status, with *error if reading failed. */
Status engine_stop(Engine *engine, GError **error);

/* Readable when there is news. */
int engine_fd(const Engine *engine);
News engine_take_news(Engine *engine);

/* Waits a moment for the inputs to open. False if they have failed to. */
bool engine_wait_until_open(Engine *engine, int milliseconds);

/* Replaces the question. It is answered again whenever more has been read. */
void engine_ask(Engine *engine, const Question *question);

/* Work for the engine's thread. It gives a message for the user, or NULL with *error set;
 * `error` is never NULL. */
typedef char *(*Job)(Workbench *bench, void *data, GError **error);

void engine_run(Engine *engine, Job job, void *data, GDestroyNotify free_data);
