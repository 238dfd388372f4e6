/* User-space tracing: lttng-ust's helper libraries, and the programs that use it. */
#pragma once

#include "session/settings.h"

#include <stdio.h>

/*
 * Loads the libraries in a process that then ends, which makes a started session set up this
 * user's buffers. Gives the environment for a program to be traced. No other thread may exist.
 */
GStrv ust_rehearse(const RecordOptions *options, GError **error);

/* The filter that keeps other programs' events out; NULL when none is needed. */
char *ust_filter(const RecordOptions *options);

/* Whether the session daemon knows each of the followed processes. */
bool ust_check_followed(const RecordOptions *options, GError **error);

/* Prints the running programs that have tracepoints, and those. */
bool ust_list(FILE *out, GError **error);
