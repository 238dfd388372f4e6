/* Tables as text, CSV or JSON. */
#pragma once

#include "panel/panel.h"
#include "panel/summary.h"

#include <stdio.h>

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_FOLDED, FORMAT_TRACE_EVENT } Format;

/* The tables of one range. */
typedef struct {
    const Summary *summary;
    const Catalog *catalog; /* for the list of damaged files; may be NULL */
    Table *const *tables;
    unsigned count;
    unsigned limit; /* rows for each table; 0 for all */
    bool in_series; /* one of several intervals */
    bool continued; /* and not the first */
    bool inner_ids; /* text shows vpid and vtid */
} Page;

/* In any format but FORMAT_TRACE_EVENT, which is not of tables. */
void export_page(FILE *out, Format format, const Page *page);

/* The chosen threads' states, calls and spans, cut to the range. */
void export_trace_events(FILE *file, Analysis *analysis, const Query *query);
