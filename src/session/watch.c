#include "session/watch.h"

#include "session/visit.h"

static bool poll_text(void *data, bool attached, GError **error)
{
    Watch *watch = data;
    if (watch->recording)
        return recording_poll(watch->recording, attached, error);
    if (attached && !watch->attached)
        visit_arrive(watch->urls);
    watch->attached = attached;
    watch->has_been_attached |= attached;
    return true;
}

static bool poll_screen(void *data, Analysis *analysis, GError **error)
{
    Watch *watch = data;
    watch->analysis = analysis;
    return poll_text(watch, analysis_is_attached(analysis), error);
}

/* Nothing in a trace tells of a pause, which would go to whoever had the CPU when it began. */
static bool set_tracing(void *data, bool on, GError **error)
{
    Watch *watch = data;
    Time now = g_get_real_time() * MICROSECOND;
    if (!recording_set_tracing(watch->recording, on, error))
        return false;
    analysis_mark_pause(watch->analysis, !on, now);
    return true;
}

static char *snapshot(void *data, GError **error)
{
    return recording_snapshot(((Watch *)data)->recording, error);
}

ReportWatcher watch_for_report(Watch *watch)
{
    return (ReportWatcher){poll_text, watch};
}

UiRecorder watch_for_screen(Watch *watch, bool snapshots)
{
    return (UiRecorder){watch, poll_screen, watch->recording ? set_tracing : NULL,
                        snapshots ? snapshot : NULL};
}

void watch_leave(void *data)
{
    Watch *watch = data;
    if (watch->recording)
        recording_end(watch->recording);
    else if (watch->has_been_attached)
        visit_leave(watch->urls);
}

void watch_free(Watch *watch)
{
    g_clear_pointer(&watch->recording, recording_close);
    g_strfreev(watch->urls);
    g_free(watch);
}
