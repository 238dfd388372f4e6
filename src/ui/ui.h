/* The interactive screen. */
#pragma once

#include "base/error.h"
#include "panel/panel.h"

/* Controls a recording of our own. The functions run on the thread that owns the analysis. */
typedef struct {
    void *data;
    bool (*poll)(void *data, Analysis *analysis, GError **error); /* after every step */
    bool (*set_tracing)(void *data, bool on, GError **error);
    char *(*snapshot)(void *data, GError **error); /* gives where it went; NULL if not offered */
} UiRecorder;

typedef struct {
    const AnalysisOptions *analysis;
    const AnalysisOptions *baseline; /* a second trace to compare with, or NULL */
    const Filter *filter;
    Grouping grouping;
    Moment from, to;     /* the range to open on */
    int64_t interval;    /* the step of the arrow keys and of a live screen; 0 for the default */
    const char *sort;    /* a column of the first panel, or NULL */
    const char *view;    /* a saved view to open, which names its own traces; or NULL */
    bool inner_ids;      /* start with namespace ids */
    bool quit_when_read; /* --gui-test */
    const UiRecorder *recorder; /* or NULL */
} UiOptions;

/* Runs until the user quits or a signal ends it. The terminal is as it was on return. */
Status ui_run(const UiOptions *options, GError **error);

/* Lets the user pick one of the lines. Returns its index, or -1. */
int ui_choose(const char *title, const char *const *lines, int count);
