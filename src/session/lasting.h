/* Sessions that go on after we exit. Both functions print how to view and to end theirs. */
#pragma once

#include "session/settings.h"

#include <stdio.h>

/* The name of a live session whose own relay anyone on this machine could reach begins so. It
 * traces only while lttngtop is its viewer. */
#define ON_DEMAND_PREFIX "lttngtop-on-demand-"

bool lasting_create_local(const RecordOptions *options, FILE *out, GError **error);

/* `relay` is the address of one to send to; with NULL, the session gets its own. */
bool lasting_create_live(const RecordOptions *options, const char *relay, FILE *out,
                         GError **error);
