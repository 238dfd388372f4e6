/* The processes that we start. Each goes when we do, however that happens. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For a new child of the main thread: default signals, and this one, or none, when we die. */
void child_prepare(GPid parent, int death_signal);

/* Whether it ends within the time, which may be 0. If so, reaps it and zeroes *pid. */
bool child_ends(GPid *pid, int milliseconds, int *status);

/* Asks it to end, and after a while insists; with `group`, of its process group too. 0 is nobody.
 */
void child_end(GPid *pid, bool group);
