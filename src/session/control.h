/* What we ask of the session daemon. Sessions go by their names. */
#pragma once

#include "session/settings.h"

/* Whether there is a daemon that we may use; the error names the command that gives one. */
bool control_reach(bool kernel, GError **error);

/* From now on, talks only to the daemon of $LTTNG_HOME. */
void control_shun_system_daemon(void);

/* Sets an error from liblttng-ctl's result, if that is negative. `doing` follows "cannot". */
bool control_check(int result, const char *doing, GError **error);

typedef struct {
    enum { OUTPUT_FOLDER, OUTPUT_RING, OUTPUT_RELAY } kind;
    const char *folder; /* of the trace; NULL for LTTng's default */
    const char *relay;  /* its host */
    int control_port, data_port;
    uint64_t limit; /* the most bytes to keep, dropping the oldest; 0 for none */
} SessionOutput;

bool control_create(const char *name, const SessionOutput *output, int64_t live_timer,
                    GError **error);
bool control_start(const char *name, GError **error);

/* With `flush`, returns when all that was recorded is at its output. */
bool control_stop(const char *name, bool flush, GError **error);

/* Drops what has been recorded. */
void control_clear(const char *name);

void control_destroy(const char *name);

/* Gives the new folder, which is in `folder`. */
char *control_snapshot(const char *name, const char *folder, GError **error);

bool control_dump_state(const char *name);

/* The names of the sessions that we may see, or only of the live ones. */
GStrv control_sessions(bool live_only);

/* Where a session writes. */
char *control_output_of(const char *name);
