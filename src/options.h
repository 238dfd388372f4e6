/* The command line. */
#pragma once

#include "report/report.h"
#include "session/settings.h"

typedef enum {
    MODE_BROWSE,
    MODE_REPORT,
    MODE_DUMP,
    MODE_INFO,
    MODE_LIST_UST,
    MODE_CREATE_LOCAL,
    MODE_CREATE_LIVE,
    MODE_DONE,
} Mode;

/* It points into itself, so it stays where options_parse() put it. */
typedef struct {
    Mode mode; /* MODE_DONE after --help or --version */
    AnalysisOptions analysis, baseline;
    Filter filter;
    ReportOptions report; /* what it shares with the other modes counts for those too */
    char *output, *view;
    bool show_all, gui_test;
    bool wants_report; /* an option was given that the screen has no use for */

    char **relays; /* as -r gave them */
    bool records;  /* a recording of our own takes the place of a trace */
    RecordOptions record;
    const char *record_option; /* one that was given, and is only for recording */
    char **group_changes;
    bool watch;     /* a flight recorder has the screen too */
    bool as_tracer; /* the program was called as lttngtoptrace */

    GPtrArray *owned, *lists;
} Options;

bool options_parse(Options *options, int argc, char **argv, GError **error);

/* Reads our own recording, and unless the user has chosen threads, narrows it to a process's
 * family. */
void options_follow(Options *options, const char *url, GPid subject);

void options_clear(Options *options);
