/* The command line. */
#pragma once

#include "report/report.h"

typedef enum { MODE_BROWSE, MODE_REPORT, MODE_DUMP, MODE_INFO, MODE_DONE } Mode;

/* It points into itself, so it stays where options_parse() put it. */
typedef struct {
    Mode mode; /* MODE_DONE after --help or --version */
    AnalysisOptions analysis, baseline;
    Filter filter;
    ReportOptions report; /* what it shares with the other modes counts for those too */
    char *output, *view;
    bool show_all, gui_test;
    bool wants_report; /* an option was given that the screen has no use for */
    GPtrArray *owned, *lists;
} Options;

bool options_parse(Options *options, int argc, char **argv, GError **error);
void options_clear(Options *options);
