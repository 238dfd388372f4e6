#include "base/interrupt.h"
#include "base/text.h"
#include "options.h"
#include "report/dump.h"
#include "report/output.h"
#include "session/lasting.h"
#include "session/ust.h"
#include "session/visit.h"
#include "session/watch.h"
#include "ui/ui.h"

#include <signal.h>
#include <unistd.h>

static Status browse(const Options *options, const UiRecorder *recorder, GError **error)
{
    const ReportOptions *report = &options->report;
    return ui_run(&(UiOptions){.analysis = report->analysis,
                               .baseline = report->baseline,
                               .filter = report->filter,
                               .grouping = report->grouping,
                               .from = report->from,
                               .to = report->to,
                               .interval = report->interval,
                               .sort = report->sort,
                               .view = options->view,
                               .inner_ids = report->inner_ids,
                               .quit_when_read = options->gui_test,
                               .recorder = recorder},
                  error);
}

static Status write_report(const Options *options, FILE *out, GError **error)
{
    enum { UNASKED_ROWS = 15 };
    static char *all[] = {"all", NULL};
    ReportOptions report = options->report;
    if (!report.panels) {
        report.panels = all;
        report.limit = report.limit || report.format != FORMAT_TEXT ? report.limit : UNASKED_ROWS;
    }
    return report_run(&report, out, error);
}

static Status print(const Options *options, Output *output, GError **error)
{
    switch (options->mode) {
    case MODE_DUMP:
        return dump_run(&options->report, (DumpOptions){options->show_all, options->records},
                        output, error);
    case MODE_INFO:
        return info_run(&options->report, output_stream(output), error);
    default:
        return write_report(options, output_stream(output), error);
    }
}

/* Starts the recording, or finds the sessions, and points the options at them. */
static bool begin_watch(Options *options, bool screen, Watch *watch, GError **error)
{
    SourceOptions *source = &options->analysis.source;
    if (options->relays) {
        watch->urls = visit_resolve(options->relays, screen, source->verbose, error);
        return (source->urls = watch->urls) != NULL;
    }
    watch->recording =
        recording_open(&options->record, screen ? WATCHED_ON_SCREEN : WATCHED_AS_TEXT, error);
    if (!watch->recording)
        return false;
    options_follow(options, recording_url(watch->recording), recording_subject(watch->recording));
    if (!screen && !options->record.program && options->mode != MODE_DUMP &&
        !options->report.interval && !options->report.to.kind)
        report_note("recording; Ctrl-C ends it and prints the report");
    return true;
}

/* On the screen when there is no output. */
static Status show(Options *options, Output *output, GError **error)
{
    if (!options->relays && !options->records)
        return output ? print(options, output, error) : browse(options, NULL, error);
    Watch *watch = g_new0(Watch, 1);
    Status status = STATUS_DONE;
    if (begin_watch(options, !output, watch, error)) {
        UiRecorder recorder = watch_for_screen(watch, options->record.flight != NULL);
        options->analysis.source.leaving = watch_leave;
        options->analysis.source.data = watch;
        options->report.watcher = watch_for_report(watch);
        status = output ? print(options, output, error) : browse(options, &recorder, error);
    }
    watch_free(watch);
    return status;
}

static void fly(const Options *options, GError **error)
{
    Recording *recording = recording_open(&options->record, WATCHED_BY_NOBODY, error);
    if (recording) {
        recording_fly(recording, error);
        recording_close(recording);
    }
}

static Status run_with_output(Options *options, Output *output, GError **error)
{
    FILE *out = output_stream(output);
    char **relays = options->relays;
    if (options->mode == MODE_LIST_UST)
        ust_list(out, error);
    else if (options->mode == MODE_CREATE_LOCAL)
        lasting_create_local(&options->record, out, error);
    else if (options->mode == MODE_CREATE_LIVE)
        lasting_create_live(&options->record, relays ? *relays : NULL, out, error);
    else if (options->mode == MODE_BROWSE && options->report.format == FORMAT_TEXT && relays &&
             visit_names_only_relays(relays))
        visit_list(relays, options->analysis.source.verbose, out, error);
    else
        return show(options, output, error);
    return STATUS_DONE;
}

/* An error outranks the status. */
static Status run(Options *options, GError **error)
{
    bool unasked = options->mode == MODE_BROWSE && !options->wants_report;
    bool screen = unasked && isatty(STDOUT_FILENO);
    if (options->mode == MODE_DONE)
        return STATUS_DONE;
    if ((options->view || options->watch) && !screen) {
        (void)fail_usage(error, "%s needs a terminal", options->view ? "--view" : "--watch");
        return STATUS_USAGE;
    }
    if (options->record.flight && unasked && !options->watch) {
        fly(options, error);
        return STATUS_DONE;
    }
    if (screen)
        return show(options, NULL, error);
    Output *output = output_open(options->output, error);
    if (!output)
        return STATUS_FAILED;
    Status status = run_with_output(options, output, error);
    return output_close(output, !*error, *error ? NULL : error) ? status : STATUS_FAILED;
}

int main(int argc, char **argv)
{
    reader_serve_if_worker(argc, argv);
    g_set_prgname(PACKAGE);
    text_use_locale();
    interrupt_catch();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(GError) error = NULL;
    Options options;
    Status status =
        options_parse(&options, argc, argv, &error) ? run(&options, &error) : STATUS_USAGE;
    options_clear(&options);
    interrupt_obey();
    if (!error)
        return status;
    report_note("%s", error->message);
    return error->domain == TOP_ERROR ? error->code : STATUS_FAILED;
}
