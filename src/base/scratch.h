/* Private temporary folders. */
#pragma once

#include <glib.h>
#include <stdint.h>

/*
 * Makes a folder that only this user can enter: in $TMPDIR, or in /dev/shm when that is read-only
 * or lacks `room` bytes. The caller frees the path.
 */
char *scratch_new(uint64_t room, GError **error);

/* Removes a folder and all in it, without following links. NULL does nothing. */
void scratch_remove(const char *path);
