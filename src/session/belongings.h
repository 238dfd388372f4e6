/* Our sessions and folders carry their owner's name, so that what a killed one left can be found.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The name of this process's session. Any suffix may be added after a dot. */
char *belongings_name(void);

/* A private folder, and the most that a trace in it may take. */
char *belongings_folder(uint64_t *limit, GError **error);

/* The folder is no longer ours to remove. */
void belongings_disown(const char *folder);

/* Removes the sessions and folders of this user's lttngtop processes that are gone. */
void belongings_sweep(void);

/* Whether our process ids are those that the kernel tracer records. */
bool belongings_in_first_namespace(void);
