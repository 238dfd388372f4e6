/* Reads a trace, and writes panels or what the trace holds. */
#pragma once

#include "base/error.h"
#include "report/export.h"

/* Called between steps of reading. It returns false, with an error, to give up. */
typedef struct {
    bool (*poll)(void *data, bool attached, GError **error);
    void *data;
} ReportWatcher;

typedef struct {
    const AnalysisOptions *analysis;
    const AnalysisOptions *baseline; /* or NULL */
    char **panels;                   /* their names, or "all" */
    Format format;
    const Filter *filter;
    Grouping grouping;
    Moment from, to;
    int64_t interval; /* 0 for one report */
    const char *sort; /* a column, after + or - to set the direction; or NULL */
    unsigned limit;
    bool inner_ids;
    ReportWatcher watcher;
} ReportOptions;

Status report_run(const ReportOptions *options, FILE *out, GError **error);
Status info_run(const ReportOptions *options, FILE *out, GError **error);

/* For the files of this folder. */

/* Reads until the end, or until all before `until` is known. Shows progress on a terminal. */
AnalysisStatus report_read(Analysis *analysis, ReportWatcher watcher, Time until, GError **error);

/* The part of the trace between --from and --to; an error when that is none. */
bool report_range(const ReportOptions *options, Range trace, bool live, Range *range,
                  GError **error);

/* Prints a line for the user on stderr, safe for a terminal. */
G_GNUC_PRINTF(1, 2) void report_note(const char *format, ...);

/* Names the damaged files on stderr, and gives the status that goes with them. */
Status report_damage(const Catalog *catalog);
