/* Figures as people read them: three significant digits and a unit, in ASCII. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A figure that the trace cannot tell: "-" on screen, null in JSON. */
#define UNKNOWN INT64_MIN

typedef struct {
    char text[32];
} UnitText;

UnitText units_duration(int64_t ns); /* 881 ms */
UnitText units_bytes(int64_t bytes); /* 3.21 MiB */
UnitText units_count(int64_t count); /* 28,157: every digit */

/* Reads "4096", "64k", "4M", "1GiB"; the multiples are binary. */
bool units_parse_bytes(const char *text, uint64_t *bytes, GError **error);
