/* The steps from options to a session that is ready to start. */
#pragma once

#include "session/control.h"

/*
 * Makes the session, all of its streams included: a viewer can miss those that come later.
 * With user space, *environment becomes that of a program to trace; the pointer may be NULL.
 * On failure no session is left. No other thread may exist.
 */
bool setup_session(const char *name, const RecordOptions *options, const SessionOutput *output,
                   GPid relay, GStrv *environment, GError **error);

/* Makes a folder for the user to keep, and gives its full path. With `fresh` it must be empty. */
char *setup_folder(const char *path, bool fresh, GError **error);

/* The address of a live session of this machine. */
char *setup_url(const char *relay, int port, const char *name);
