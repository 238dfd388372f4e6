#include "base/interrupt.h"
#include "base/text.h"
#include "options.h"
#include "report/dump.h"
#include "report/output.h"
#include "ui/ui.h"

#include <signal.h>
#include <unistd.h>

static Status browse(const Options *options, GError **error)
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
                               .quit_when_read = options->gui_test},
                  error);
}

static Status print(const Options *options, GError **error)
{
    enum { UNASKED_ROWS = 15 };
    static char *all[] = {"all", NULL};
    ReportOptions report = options->report;
    if (!report.panels) {
        report.panels = all;
        report.limit = report.limit || report.format != FORMAT_TEXT ? report.limit : UNASKED_ROWS;
    }
    Output *output = output_open(options->output, error);
    if (!output)
        return STATUS_FAILED;
    FILE *out = output_stream(output);
    Status status = options->mode == MODE_DUMP   ? dump_run(&report, options->show_all, out, error)
                    : options->mode == MODE_INFO ? info_run(&report, out, error)
                                                 : report_run(&report, out, error);
    return output_close(output, !*error, *error ? NULL : error) ? status : STATUS_FAILED;
}

static Status run(const Options *options, GError **error)
{
    if (options->mode == MODE_DONE)
        return STATUS_DONE;
    bool screen = options->mode == MODE_BROWSE && !options->wants_report && isatty(STDOUT_FILENO);
    if (options->view && !screen) {
        g_set_error_literal(error, TOP_ERROR, STATUS_USAGE, "--view needs a terminal");
        return STATUS_USAGE;
    }
    return screen ? browse(options, error) : print(options, error);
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
