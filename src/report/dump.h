/* -t: the events as text, a line each, with system calls joined to their results. */
#pragma once

#include "report/output.h"
#include "report/report.h"

typedef struct {
    bool show_all;     /* the filter only marks lines */
    bool hide_tracers; /* leave out lttngtop, and the daemons that carry its events */
} DumpOptions;

Status dump_run(const ReportOptions *options, DumpOptions choices, Output *output, GError **error);
