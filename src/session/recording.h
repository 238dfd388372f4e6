/* A recording that lasts as long as we do: its sessions, its relay, its program and its files. */
#pragma once

#include "session/settings.h"

typedef struct Recording Recording;

typedef enum {
    WATCHED_BY_NOBODY, /* a flight recorder alone */
    WATCHED_AS_TEXT,
    WATCHED_ON_SCREEN,
} Watching;

/* Sets all up, but traces nothing yet. Call it on the main thread, before there are others. */
Recording *recording_open(const RecordOptions *options, Watching watching, GError **error);

/* Ends the program and the sessions. */
void recording_end(Recording *recording);

/* Leaves nothing behind but what the user asked to keep, and says where that is. */
void recording_close(Recording *recording);

const char *recording_url(const Recording *recording);

/* The process to narrow the view to, with its children; or 0. */
GPid recording_subject(const Recording *recording);

/*
 * To be called often. Starts tracing once the viewer is attached, and ends the session, so that
 * the viewer reads it to its end, when the program does or on SIGINT.
 */
bool recording_poll(Recording *recording, bool attached, GError **error);

bool recording_set_tracing(Recording *recording, bool on, GError **error);

/* Gives the folder that it went to. */
char *recording_snapshot(Recording *recording, GError **error);

/* For WATCHED_BY_NOBODY: saves a snapshot on Enter, on SIGUSR1 and when the program ends. */
bool recording_fly(Recording *recording, GError **error);
