/* Where a report or a dump goes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct Output Output;

/*
 * Standard output for NULL or "-". A file keeps what it had until the first byte is written,
 * and may not be in a trace's folder.
 */
Output *output_open(const char *path, GError **error);
FILE *output_stream(Output *output);

/* Whether it is a pipe whose other end has been closed. */
bool output_has_no_reader(const Output *output);

/* With `succeeded`, a file that nothing was written to is emptied. A closed pipe is no error. */
bool output_close(Output *output, bool succeeded, GError **error);
