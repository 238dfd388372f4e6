/* The program's error domain. A code is also the exit status that goes with it. */
#pragma once

#include <glib.h>

#define TOP_ERROR g_quark_from_static_string("lttngtop")

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3, /* reported, but part of the trace was unreadable */
} Status;

/* Both set *error and return false, so that a function can end with `return fail(...)`. */
#define fail(error, ...) (g_set_error(error, TOP_ERROR, STATUS_FAILED, __VA_ARGS__), false)
#define fail_usage(error, ...) (g_set_error(error, TOP_ERROR, STATUS_USAGE, __VA_ARGS__), false)
