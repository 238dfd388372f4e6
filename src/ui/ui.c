/* The screen's life: opening, the loop of input, news and drawing, and closing. */
#include "ui/actions.h"
#include "ui/bookmark.h"
#include "ui/commands.h"
#include "ui/footer.h"
#include "ui/header.h"
#include "ui/scope.h"
#include "ui/screen.h"

#include <poll.h>

enum {
    OPEN_MILLISECONDS = 100,  /* a mistake found this soon leaves the terminal untouched */
    ANSWER_MILLISECONDS = 25, /* an answer this quick is worth holding the picture for */
};

static void draw(Ui *ui)
{
    Area area = canvas_begin();
    g_array_set_size(ui->spots, 0);
    header_draw(ui, &area);
    Pen caret = footer_draw(ui, &area);
    View *view = ui_view(ui);
    if (view->answer || view->type->topic == TOPIC_NONE)
        view->type->draw(ui, view, area);
    canvas_show(ui->prompt.type ? &caret : NULL);
}

static void take_size(Ui *ui)
{
    Area area = canvas_begin();
    if (area.width == ui->area.width && area.height == ui->area.height)
        return;
    ui->area = area;
    ui->stale = true;
    view_relist(ui, ui_view(ui));
}

/* A trace that cannot feed the first tab opens on the most particular one that it can. */
static void choose_first_tab(Ui *ui)
{
    const View *first = ui->tabs->pdata[0];
    if (ui_view(ui) != first || ui->options->view || ui_panel_is_fed(ui, first->panel))
        return;
    View *chosen = NULL;
    for (unsigned i = 0; i < ui->tabs->len; i++) {
        View *tab = ui->tabs->pdata[i];
        if (tab->panel && ui_panel_is_fed(ui, tab->panel) &&
            (!chosen || tab->panel->flags & PANEL_OPTIONAL))
            chosen = tab;
    }
    if (chosen)
        ui_show_tab(ui, chosen);
}

/* What the options leave open until the first event tells when the trace is. */
static void settle(Ui *ui)
{
    const UiOptions *options = ui->options;
    Range range = ui->state.browsable;
    if (options->from.kind != MOMENT_UNSET)
        range.from = moment_resolve(options->from, ui->state.browsable);
    if (options->to.kind != MOMENT_UNSET)
        range.to = moment_resolve(options->to, ui->state.browsable);
    if (options->from.kind != MOMENT_UNSET || options->to.kind != MOMENT_UNSET) {
        period_fix(&ui->period, range);
        ui->stale = true;
    }
    choose_first_tab(ui);
    ui->settled = true;
}

static void take_state(Ui *ui, EngineState state)
{
    EnginePhase before = ui->state.phase;
    ui->state = state;
    if (state.live && before == ENGINE_OPENING && ui->period.mode == PERIOD_WHOLE) {
        command_present(ui, 0);
        ui->stale = true;
    }
    if (!ui->settled && range_length(state.read))
        settle(ui);
    if (state.live && state.phase == ENGINE_DONE && before != ENGINE_DONE)
        ui_say(ui, "the session has ended; its history stays here");
    if (state.phase != ENGINE_READING && ui->period.mode == PERIOD_PRESENT) {
        command_whole(ui, 0);
        ui->stale = true;
    }
    ui->quit |= state.phase == ENGINE_FAILED && !range_length(state.read);
}

static void take_news(Ui *ui)
{
    News news = engine_take_news(ui->engine);
    take_state(ui, news.state);
    if (news.message)
        (news.message_is_error ? ui_warn : ui_say)(ui, "%s", news.message);
    g_free(news.message);
    if (!news.answer)
        return;
    g_clear_pointer(&ui->latest, answer_unref);
    ui->latest = news.answer;
    ui->answered = news.answer->question->serial;
    if (news.answer->question->asker == ui_view(ui)->id)
        view_receive(ui, ui_view(ui), news.answer);
}

/* Asks if need be, and gives the engine until the deadline to answer. */
static void consult_engine(Ui *ui, gint64 deadline)
{
    for (;;) {
        take_news(ui);
        if (ui->stale) {
            ui->stale = false;
            ui->asked++;
            Question question = ui_question(ui, ui_view(ui));
            engine_ask(ui->engine, &question);
        }
        int left = (int)((deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND);
        if (ui->answered == ui->asked || left <= 0)
            return;
        poll(&(struct pollfd){.fd = engine_fd(ui->engine), .events = POLLIN}, 1, left);
    }
}

/* Takes one input, and gives false when there was none. Ctrl-C does not wait its turn. */
static bool take_next_input(Ui *ui)
{
    Input input = terminal_read();
    if (g_str_equal(input.key, "Ctrl-C"))
        g_queue_clear_full(&ui->typed_ahead, g_free);
    if (input.kind == INPUT_QUIT)
        ui->quit = true;
    else if (input.kind == INPUT_REDRAW)
        take_size(ui);
    else if (input.kind != INPUT_NONE)
        g_queue_push_tail(&ui->typed_ahead, g_memdup2(&input, sizeof input));

    if (!ui->typed_ahead.length || input_must_wait(ui, g_queue_peek_head(&ui->typed_ahead)))
        return input.kind != INPUT_NONE;
    g_autofree Input *next = g_queue_pop_head(&ui->typed_ahead);
    take_input(ui, next);
    return true;
}

static bool is_finished(const Ui *ui)
{
    bool all_read = ui->state.phase == ENGINE_DONE || ui->state.phase == ENGINE_FAILED;
    return ui->quit || (ui->options->quit_when_read && all_read && ui->answered == ui->asked);
}

/*
 * Keys that were typed ahead each get the figures that the one before asked for, as long as
 * those come quickly; and then the screen is drawn once.
 */
static void run_loop(Ui *ui)
{
    take_size(ui);
    while (!is_finished(ui)) {
        gint64 deadline = g_get_monotonic_time() + ANSWER_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
        bool more = true;
        play_on(ui);
        while (more && !ui->quit && g_get_monotonic_time() < deadline) {
            more = take_next_input(ui);
            consult_engine(ui, ui->stale ? deadline : 0);
        }
        draw(ui);
        gint64 until_step = (ui->play_due - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND + 1;
        const Input *held = g_queue_peek_head(&ui->typed_ahead);
        if (!more && !is_finished(ui) && (!held || input_must_wait(ui, held)))
            terminal_wait(engine_fd(ui->engine), ui->play_due ? (int)MAX(until_step, 0) : -1);
    }
}

static void restore_view(Ui *ui, const Bookmark *bookmark)
{
    View *tab = ui_tab_named(ui, bookmark->tab);
    if (tab)
        ui_show_tab(ui, tab);
    else if (bookmark->tab)
        ui_warn(ui, "the view's panel, %s, does not exist", bookmark->tab);
    ui_view(ui)->filter = g_strdup(bookmark->filter);
    if (bookmark->scope && !*ui->scope) {
        g_free(ui->scope);
        ui->scope = g_strdup(bookmark->scope);
    }
    if (range_length(bookmark->range))
        period_fix(&ui->period, bookmark->range);
    ui->period.cursor = bookmark->cursor;
    memcpy(ui->markers, bookmark->markers, sizeof ui->markers);
    ui->baseline = bookmark->baseline;
    ui->grouping = bookmark->grouping;
    ui->tree = bookmark->tree;
    ui->inner_ids |= bookmark->inner_ids;
}

static void ui_init(Ui *ui, const UiOptions *options)
{
    *ui = (Ui){
        .options = options,
        .period = {.cursor = UNKNOWN},
        .markers = {UNKNOWN, UNKNOWN},
        .grouping = options->grouping,
        .inner_ids = options->inner_ids,
        .scope = scope_format(options->filter),
        .marked = g_array_new(false, false, sizeof(Task)),
        .spots = g_array_new(false, false, sizeof(Spot)),
        .stale = true,
    };
    g_autoptr(GError) error = NULL;
    ui->settings = settings_load(&error);
    if (error)
        ui_warn(ui, "%s; using the defaults, and leaving the file as it is", error->message);
    ui_make_tabs(ui);
    ui->first_sort = options->sort;
}

static void ui_clear(Ui *ui)
{
    ui_close_to(ui, 1);
    g_ptr_array_unref(ui->stack);
    g_ptr_array_unref(ui->tabs);
    g_clear_pointer(&ui->latest, answer_unref);
    prompt_close(&ui->prompt);
    g_queue_clear_full(&ui->typed_ahead, g_free);
    settings_free(ui->settings);
    g_array_unref(ui->marked);
    g_array_unref(ui->spots);
    g_free(ui->scope);
    g_free(ui->search);
    g_free(ui->message);
}

static Status run(const UiOptions *options, const Bookmark *bookmark, GError **error)
{
    Ui ui;
    ui_init(&ui, options);
    if (bookmark)
        restore_view(&ui, bookmark);
    terminal_catch_signals();
    ui.engine = engine_start(options);
    g_autoptr(GError) terminal_error = NULL;
    if (engine_wait_until_open(ui.engine, OPEN_MILLISECONDS) && terminal_start(&terminal_error)) {
        run_loop(&ui);
        terminal_stop();
    }
    ui_clear(&ui);
    Status status = engine_stop(ui.engine, terminal_error ? NULL : error);
    terminal_release_signals();
    if (!terminal_error)
        return status;
    g_propagate_error(error, g_steal_pointer(&terminal_error));
    return STATUS_FAILED;
}

Status ui_run(const UiOptions *options, GError **error)
{
    if (!options->view)
        return run(options, NULL, error);
    g_autoptr(Bookmark) bookmark = bookmark_load(options->view, error);
    if (!bookmark)
        return STATUS_FAILED;

    AnalysisOptions analysis = *options->analysis;
    bookmark->source.jobs = analysis.source.jobs;
    bookmark->source.verbose = analysis.source.verbose;
    analysis.source = bookmark->source;
    analysis.sysroot = analysis.sysroot ? analysis.sysroot : bookmark->sysroot;
    AnalysisOptions baseline = analysis;
    baseline.source.paths = bookmark->baseline_paths;
    baseline.source.urls = baseline.source.plugins = NULL;

    UiOptions viewed = *options;
    viewed.analysis = &analysis;
    if (!viewed.baseline && bookmark->baseline_paths && *bookmark->baseline_paths)
        viewed.baseline = &baseline;
    return run(&viewed, bookmark, error);
}
