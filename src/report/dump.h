/* -t: the events as text, a line each, with system calls joined to their results. */
#pragma once

#include "report/report.h"

/* With `show_all`, the filter only marks lines. The watcher is given no analysis. */
Status dump_run(const ReportOptions *options, bool show_all, FILE *out, GError **error);
