/* trace-cmd's files. */
#pragma once

#include <stdbool.h>

/* Whether a file starts as a trace.dat does. */
bool tracedat_recognise(const char *path);
