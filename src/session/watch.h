/* What goes on beside a live view: a recording of our own, or a visit to others' sessions. */
#pragma once

#include "report/report.h"
#include "session/recording.h"
#include "ui/ui.h"

typedef struct {
    Recording *recording; /* or else */
    char **urls;
    bool attached, has_been_attached;
    Analysis *analysis; /* the screen's */
} Watch;

ReportWatcher watch_for_report(Watch *watch);

/* With `snapshots`, the recording is a flight recorder. */
UiRecorder watch_for_screen(Watch *watch, bool snapshots);

/* For SourceOptions.leaving: once we have left, anyone could attach and read what is there. */
void watch_leave(void *watch);

void watch_free(Watch *watch);
