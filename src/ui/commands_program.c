/* Commands that reach outside the screen: files, the recording, the terminal. */
#include "ui/bookmark.h"
#include "ui/commands.h"
#include "ui/extract.h"
#include "ui/screen.h"

static char *expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                        : g_strdup(path);
}

static bool accept_export(Ui *ui, const char *text, GError **error)
{
    g_autofree char *path = expand_home(text);
    return !*path || extract_start(ui, ui_main_view(ui), path, error);
}

void command_export(Ui *ui, int unused G_GNUC_UNUSED)
{
    static const PromptType prompt = {
        "Export to", "a new file: .csv, .json, or any other name for text", NULL, accept_export};
    static const PromptType timeline = {"Export to", "a new file, in Trace Event JSON", NULL,
                                        accept_export};
    const View *view = ui_main_view(ui);
    g_autofree char *name = extract_suggest_name(view);
    prompt_open(ui, view->type == &timeline_view ? &timeline : &prompt, name);
}

static bool accept_view(Ui *ui, const char *text, GError **error)
{
    const UiOptions *options = ui->options;
    const View *tab = ui->stack->pdata[0];
    Bookmark bookmark = {
        .source = options->analysis->source,
        .sysroot = (char *)options->analysis->sysroot,
        .baseline_paths = options->baseline ? options->baseline->source.paths : NULL,
        .tab = (char *)ui_tab_name(tab),
        .scope = ui->scope,
        .filter = tab->filter,
        .range = ui->period.mode == PERIOD_FIXED ? ui->period.range : (Range){0, 0},
        .baseline = ui->baseline,
        .cursor = ui->period.cursor,
        .markers = {ui->markers[0], ui->markers[1]},
        .grouping = ui->grouping,
        .tree = ui->tree,
        .inner_ids = ui->inner_ids,
    };
    g_autofree char *path = expand_home(text);
    if (!*path)
        return true;
    if (!bookmark_save(&bookmark, path, error))
        return false;
    ui_say(ui, "saved; reopen it with: lttngtop --view %s", path);
    return true;
}

void command_save_view(Ui *ui, int unused G_GNUC_UNUSED)
{
    static const PromptType prompt = {
        "Save the view as", "keeps the trace's path, the panel, the range, markers and filters",
        NULL, accept_view};
    if (ui->options->recorder && ui->options->recorder->set_tracing)
        ui_warn(ui, "a view needs a trace that stays: record with --save DIR, then open that");
    else
        prompt_open(ui, &prompt, ui->options->view ? ui->options->view : "lttngtop.view");
}

/* The engine's thread alone uses this, but for `paused`, which the screen reads. */
typedef struct {
    const UiRecorder *recorder;
    atomic_bool *paused;
} Switch;

static char *switch_tracing(Workbench *bench G_GNUC_UNUSED, void *data, GError **error)
{
    const Switch *tracing = data;
    bool resume = *tracing->paused;
    if (!tracing->recorder->set_tracing(tracing->recorder->data, resume, error))
        return NULL;
    *tracing->paused = !resume;
    return g_strdup(resume ? "tracing resumed" : "tracing paused; R resumes it");
}

void command_tracing(Ui *ui, int unused G_GNUC_UNUSED)
{
    Switch tracing = {ui->options->recorder, &ui->tracing_paused};
    if (tracing.recorder && tracing.recorder->set_tracing)
        engine_run(ui->engine, switch_tracing, g_memdup2(&tracing, sizeof tracing), g_free);
    else
        ui_warn(ui, "only a recording that lttngtop started can be paused");
}

static char *take_snapshot(Workbench *bench G_GNUC_UNUSED, void *data, GError **error)
{
    const UiRecorder *recorder = data;
    g_autofree char *place = recorder->snapshot(recorder->data, error);
    return place ? g_strconcat("snapshot saved in ", place, NULL) : NULL;
}

void command_snapshot(Ui *ui, int unused G_GNUC_UNUSED)
{
    const UiRecorder *recorder = ui->options->recorder;
    if (recorder && recorder->snapshot)
        engine_run(ui->engine, take_snapshot, (void *)recorder, NULL);
    else
        ui_warn(ui, "only a flight recording has snapshots");
}

void command_repaint(Ui *ui G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    canvas_forget();
}

void command_suspend(Ui *ui G_GNUC_UNUSED, int unused G_GNUC_UNUSED)
{
    terminal_suspend();
}

void command_quit(Ui *ui, int unused G_GNUC_UNUSED)
{
    ui->quit = true;
}
