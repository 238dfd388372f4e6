/* Inputs on their way through the model into the history, or the same taken from the cache. */
#pragma once

#include "history/history.h"
#include "source/reader.h"
#include "source/symbols.h"

typedef struct {
    SourceOptions source;
    bool no_cache;
    const char *sysroot; /* where the traced machine's binaries are; NULL for / */
} AnalysisOptions;

/* Any thread may use an analysis, but only one at a time. */
typedef struct Analysis Analysis;

/* Keeps a pointer to the options. Returns quickly, unless it has an archive to unpack. */
Analysis *analysis_open(const AnalysisOptions *options, GError **error);
void analysis_close(Analysis *analysis);

typedef enum { ANALYSIS_MORE, ANALYSIS_DONE, ANALYSIS_FAILED } AnalysisStatus;

/* Reads on for about this long. The history can be asked between steps. */
AnalysisStatus analysis_step(Analysis *analysis, int milliseconds, GError **error);

/* Takes what has been read as all there is. */
void analysis_stop(Analysis *analysis);

/* Tells a live analysis that tracing pauses or resumes at this time, which it has yet to reach. */
void analysis_mark_pause(Analysis *analysis, bool paused, Time time);

bool analysis_is_live(const Analysis *analysis);
bool analysis_is_attached(const Analysis *analysis);
double analysis_progress(const Analysis *analysis); /* from 0 to 1 */

/* What has been read so far, from the first event. A live one grows in quiet periods too. */
Range analysis_range(const Analysis *analysis);

/* What analysis_range() is expected to become. */
Range analysis_expected_range(const Analysis *analysis);

const Catalog *analysis_catalog(const Analysis *analysis);
Symbols *analysis_symbols(const Analysis *analysis);

/* Good until the next step. It includes the slices and waits that are still going on. */
History *analysis_history(Analysis *analysis);

/* An event for the event list. */
typedef struct {
    Time time;
    uint32_t cpu, thread; /* the catalog's; the thread is 0 when unknown */
    const char *name;
    const char *fields; /* `fd = 3, count = 832`, already safe for a terminal */
} ListedEvent;

/*
 * Visits the events in a range in time order, until `visit` returns false. The strings last only
 * for the visit. It decodes just the packets that it needs, which takes some tens of milliseconds
 * to start. A live session has only its latest events.
 */
bool analysis_events(Analysis *analysis, Range range,
                     bool (*visit)(const ListedEvent *event, void *data), void *data,
                     GError **error);
