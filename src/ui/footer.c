#include "ui/footer.h"

#include "ui/bookmark.h"
#include "ui/screen.h"

enum { MAX_MESSAGE_LINES = 4 };

/* The text is raw. */
static void draw_chip(Pen *pen, const char *label, const char *text)
{
    g_autofree char *safe = text_safe(text);
    pen_printf(pen, STYLE_DIM, " %s ", label);
    pen_printf(pen, STYLE_MARKED, "%s ", safe);
}

static void draw_markers(const Ui *ui, Pen *pen)
{
    const Time *markers = ui->markers;
    if (markers[0] != UNKNOWN && markers[1] != UNKNOWN) {
        int64_t distance = ABS(markers[1] - markers[0]);
        g_autofree char *text = g_strdup_printf("%s apart (%s ns)", units_duration(distance).text,
                                                units_count(distance).text);
        draw_chip(pen, "markers", text);
    } else if (markers[0] != UNKNOWN || markers[1] != UNKNOWN) {
        draw_chip(pen, "marker", ui_offset(ui, MAX(markers[0], markers[1]), MICROSECOND).text);
    }
}

static void draw_chips(const Ui *ui, const View *view, Pen *pen)
{
    if (*ui->scope)
        draw_chip(pen, "only", ui->scope);
    if (view->filter && *view->filter)
        draw_chip(pen, "filter", view->filter);
    if (ui->grouping != GROUP_DEFAULT && view->type == &panel_view)
        draw_chip(pen, "by", grouping_name(ui->grouping));
    if (ui->inner_ids)
        draw_chip(pen, "ids", "namespace");
    int64_t pinned = range_length(ui->baseline);
    if (pinned) {
        g_autofree char *text = g_strdup_printf("%s from %s", units_duration(pinned).text,
                                                ui_offset(ui, ui->baseline.from, pinned / 10).text);
        draw_chip(pen, "baseline", text);
    } else if (ui->options->baseline) {
        draw_chip(pen, "baseline", "second trace");
    }
    draw_markers(ui, pen);
}

static void draw_status(const Ui *ui, Pen pen)
{
    const View *view = ui_view(ui);
    if (ui->prompt.type) {
        pen_printf(&pen, STYLE_DIM, " %s", ui->prompt.type->hint);
        return;
    }
    if (view->items->len && view->type->topic != TOPIC_EVENTS && view->type->topic != TOPIC_NONE) {
        g_autofree char *place = g_strdup_printf(" %d/%u ", view->cursor + 1, view->items->len);
        pen_right(&pen, STYLE_DIM, place);
    }
    int start = pen.x;
    draw_chips(ui, view, &pen);
    if (ui->latest && ui->latest->damage->len) {
        g_autofree char *damage = text_safe(ui->latest->damage->pdata[0]);
        pen.x++;
        pen_fitted(&pen, STYLE_WARNING, damage, pen_room(&pen), FIT_PATH);
    } else if (pen.x == start && view->type == &panel_view && view->panel->help) {
        pen_printf(&pen, STYLE_DIM, " %s", view->panel->help);
    }
}

static const char *key_shown(const Hint *hint)
{
    return g_str_equal(hint->key, "Right") ? glyph("←→", "Arrows") : hint->key;
}

static int hint_width(const Hint *hint)
{
    return text_width(key_shown(hint)) + (int)strlen(hint->label) + 3;
}

static void draw_hint(Ui *ui, Pen *pen, const Hint *hint, int reserved)
{
    if (hint_width(hint) + reserved > pen_room(pen) + 1)
        return;
    ui_add_spot(ui, *pen, hint_width(hint), (Spot){.kind = SPOT_KEY, .key = hint->key});
    pen_printf(pen, STYLE_ACCENT, " %s ", key_shown(hint));
    pen_text(pen, STYLE_PLAIN, hint->label);
    pen->x++;
}

static void draw_hints(Ui *ui, Pen pen)
{
    static const Hint help = {"?", "Help"}, back = {"Esc", "Back"}, quit = {"q", "Quit"},
                      now = {"P", "Now"}, whole = {"a", "Whole"}, snapshot = {"D", "Snapshot"};
    const View *view = ui_view(ui);
    const UiRecorder *recorder = ui->options->recorder;
    int reserved = hint_width(&quit);
    draw_hint(ui, &pen, ui->stack->len > 1 ? &back : &help, reserved);
    if (recorder && recorder->snapshot)
        draw_hint(ui, &pen, &snapshot, reserved);
    if (ui->state.live && ui->state.phase == ENGINE_READING && ui->period.mode != PERIOD_PRESENT)
        draw_hint(ui, &pen, &now, reserved);
    else if (ui->period.mode == PERIOD_FIXED && !view->type->is_aside)
        draw_hint(ui, &pen, &whole, reserved);
    for (const Hint *hint = view->type->hints; hint->key; hint++)
        draw_hint(ui, &pen, hint, reserved);
    draw_hint(ui, &pen, &quit, 0);
}

Pen footer_draw(Ui *ui, Area *area)
{
    Pen last = pen_on(area_take_bottom(area, 1), 0);
    if (ui->answered != ui->asked || ui->typed_ahead.length)
        pen_right(&last, STYLE_RUNNABLE, " working ");
    if (ui->prompt.type)
        prompt_draw(&ui->prompt, &last);
    else
        draw_hints(ui, last);

    if (ui->message) {
        g_autoptr(GPtrArray) lines = wrap_text(ui->message, area->width - 2);
        area_write(area_take_bottom(area, CLAMP((int)lines->len, 1, MAX_MESSAGE_LINES)),
                   ui->message_is_warning ? STYLE_WARNING : STYLE_BOLD, ui->message);
    } else {
        draw_status(ui, pen_on(area_take_bottom(area, 1), 0));
    }
    return last;
}
