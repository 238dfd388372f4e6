/* lttng-ust's log levels, from 0, the most severe. */
#pragma once

enum { LOG_LEVELS = 15 };

/* NULL for a number that is no level. */
const char *level_name(int level);

/* Reads "warning", "TRACE_WARNING" or "4"; -1 for anything else. */
int level_parse(const char *text);
