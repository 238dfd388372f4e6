/* A list to pick one line from, before there is a trace to show. */
#include "ui/terminal.h"
#include "ui/ui.h"
#include "ui/view.h"

typedef struct {
    const char *title;
    const char *const *lines;
    int count, cursor, top;
    Area list; /* where the lines were drawn */
    enum { CHOOSING, CHOSEN, DECLINED } outcome;
} Chooser;

static void draw(Chooser *chooser)
{
    Area area = canvas_begin();
    g_autofree char *title = text_safe(chooser->title);
    Pen heading = pen_on(area_take_top(&area, 2), 0), keys = pen_on(area_take_bottom(&area, 1), 0);
    pen_text(&heading, STYLE_ACCENT, " lttngtop  ");
    pen_text(&heading, STYLE_BOLD, title);
    pen_text(&keys, STYLE_DIM, " Up and Down select, Enter chooses, q quits");

    chooser->list = area;
    scroll_to(&chooser->top, chooser->cursor, chooser->count, MAX(area.height, 1));
    for (int line = 0; line < MIN(area.height, chooser->count - chooser->top); line++) {
        g_autofree char *text = text_safe(chooser->lines[chooser->top + line]);
        Pen pen = pen_on(area, line);
        pen.selected = chooser->top + line == chooser->cursor;
        pen_printf(&pen, STYLE_PLAIN, " %s", text);
        pen_fill(&pen, STYLE_PLAIN);
    }
    canvas_show(NULL);
}

static bool is_among(const Input *input, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    return input->kind == INPUT_KEY && g_strv_contains((const char *const *)names, input->key);
}

static void take(Chooser *chooser, const Input *input)
{
    int line = input->y - chooser->list.y, cursor = chooser->cursor + input->turn;
    bool clicked = input->kind == INPUT_PRESS && line >= 0 && line < chooser->list.height &&
                   chooser->top + line < chooser->count;
    if (input->kind == INPUT_QUIT || is_among(input, "q Esc Ctrl-C F10"))
        chooser->outcome = DECLINED;
    else if (clicked || is_among(input, "Enter"))
        chooser->outcome = CHOSEN;
    else if (is_among(input, "Ctrl-Z"))
        terminal_suspend();
    cursor += is_among(input, "Down j") - is_among(input, "Up k");
    cursor += (is_among(input, "PgDn") - is_among(input, "PgUp")) * chooser->list.height;
    chooser->cursor = clicked ? chooser->top + line : CLAMP(cursor, 0, chooser->count - 1);
}

int ui_choose(const char *title, const char *const *lines, int count)
{
    Chooser chooser = {.title = title, .lines = lines, .count = count};
    terminal_catch_signals();
    if (count > 0 && terminal_start(NULL)) {
        while (chooser.outcome == CHOOSING) {
            draw(&chooser);
            Input input = terminal_read();
            if (input.kind == INPUT_NONE)
                terminal_wait(-1, -1);
            else
                take(&chooser, &input);
        }
        terminal_stop();
    }
    terminal_release_signals();
    return chooser.outcome == CHOSEN ? chooser.cursor : -1;
}
