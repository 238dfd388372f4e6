/*
 * An event that is enabled in two channels is written to both, a moment apart and on one CPU.
 * This finds the second copy.
 */
#pragma once

#include "base/record.h"

typedef struct Repeats Repeats;

Repeats *repeats_new(void);
void repeats_free(Repeats *repeats);

/* Must be told of each stream, in the order of their indexes. Returns whether any can repeat. */
bool repeats_add_stream(Repeats *repeats, const Stream *stream);

/* Must see the events in time order. */
bool repeats_check(Repeats *repeats, const Record *event);
