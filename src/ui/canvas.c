#include "ui/canvas.h"

#include <curses.h>
#include <math.h>

enum { DEFAULT = -1, INK = 16 /* black, whatever the terminal's theme */ };

typedef struct {
    short foreground, background;
    attr_t attributes;
} Look;

/* For 256 colours, for 8, and for none. Text takes middle tones, which suit light and dark. */
static const Look looks[STYLE_FIRST_TASK][3] = {
    [STYLE_PLAIN] = {{DEFAULT, DEFAULT, 0}, {DEFAULT, DEFAULT, 0}, {0, 0, 0}},
    [STYLE_DIM] = {{244, DEFAULT, 0}, {DEFAULT, DEFAULT, A_DIM}, {0, 0, 0}},
    [STYLE_BOLD] = {{DEFAULT, DEFAULT, A_BOLD}, {DEFAULT, DEFAULT, A_BOLD}, {0, 0, A_BOLD}},
    [STYLE_ACCENT] = {{32, DEFAULT, A_BOLD}, {COLOR_CYAN, DEFAULT, A_BOLD}, {0, 0, A_BOLD}},
    [STYLE_HEADING] = {{253, 239, 0}, {COLOR_BLACK, COLOR_GREEN, 0}, {0, 0, A_UNDERLINE}},
    [STYLE_SORTED] = {{231, 242, A_BOLD},
                      {COLOR_BLACK, COLOR_CYAN, 0},
                      {0, 0, A_UNDERLINE | A_BOLD}},
    [STYLE_SELECTED] = {{231, 24, 0}, {COLOR_BLACK, COLOR_CYAN, 0}, {0, 0, A_REVERSE}},
    [STYLE_TAB] = {{231, 32, A_BOLD}, {COLOR_WHITE, COLOR_BLUE, A_BOLD}, {0, 0, A_REVERSE}},
    [STYLE_MARKED] = {{170, DEFAULT, A_BOLD}, {COLOR_MAGENTA, DEFAULT, A_BOLD}, {0, 0, A_BOLD}},
    [STYLE_RUNNING] = {{35, DEFAULT, 0}, {COLOR_GREEN, DEFAULT, 0}, {0, 0, 0}},
    [STYLE_RUNNABLE] = {{172, DEFAULT, 0}, {COLOR_YELLOW, DEFAULT, 0}, {0, 0, 0}},
    [STYLE_BLOCKED] = {{68, DEFAULT, 0}, {COLOR_BLUE, DEFAULT, 0}, {0, 0, 0}},
    [STYLE_IO] = {{37, DEFAULT, 0}, {COLOR_CYAN, DEFAULT, 0}, {0, 0, 0}},
    [STYLE_WARNING] = {{167, DEFAULT, A_BOLD}, {COLOR_RED, DEFAULT, A_BOLD}, {0, 0, A_BOLD}},
    [STYLE_ALARM] = {{231, 160, A_BOLD}, {COLOR_WHITE, COLOR_RED, A_BOLD}, {0, 0, A_REVERSE}},
};

static const short backgrounds[STYLES - STYLE_FIRST_TASK] = {
    114, 215, 111, 218, 186, 80, 183, 174, 151, 180, 153, 147, /* tasks */
    209, 215, 221, 216, 179,                                   /* flames */
};
static const short basic_backgrounds[] = {COLOR_GREEN, COLOR_YELLOW, COLOR_CYAN, COLOR_MAGENTA,
                                          COLOR_WHITE};

static enum { PALETTE_RICH, PALETTE_BASIC, PALETTE_NONE } palette;

static Look look_of(Style style)
{
    if (style < STYLE_FIRST_TASK)
        return looks[style][palette];
    unsigned index = style - STYLE_FIRST_TASK;
    if (palette == PALETTE_RICH)
        return (Look){INK, backgrounds[index], 0};
    if (palette == PALETTE_BASIC)
        return (Look){COLOR_BLACK, basic_backgrounds[index % G_N_ELEMENTS(basic_backgrounds)], 0};
    return (Look){0, 0, A_REVERSE};
}

Style style_of_task(unsigned number)
{
    return STYLE_FIRST_TASK + number % (STYLE_FIRST_FLAME - STYLE_FIRST_TASK);
}

Style style_of_function(unsigned number)
{
    return STYLE_FIRST_FLAME + number % (STYLES - STYLE_FIRST_FLAME);
}

void canvas_start(void)
{
    const char *no_color = g_getenv("NO_COLOR");
    palette = PALETTE_NONE;
    if ((no_color && *no_color) || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR || COLOR_PAIRS <= STYLES)
        return;
    palette = COLORS == 256 ? PALETTE_RICH : PALETTE_BASIC;
    for (int style = 0; style < STYLES; style++)
        init_pair(style + 1, look_of(style).foreground, look_of(style).background);
}

Area canvas_begin(void)
{
    erase();
    return (Area){0, 0, LINES, COLS};
}

void canvas_show(const Pen *caret)
{
    curs_set(caret != NULL);
    if (caret)
        move(caret->y, MIN(caret->x, COLS - 1));
    refresh();
}

void canvas_forget(void)
{
    clearok(curscr, true);
}

Area area_take_top(Area *area, int height)
{
    Area taken = {area->y, area->x, CLAMP(height, 0, area->height), area->width};
    area->y += taken.height;
    area->height -= taken.height;
    return taken;
}

Area area_take_bottom(Area *area, int height)
{
    height = CLAMP(height, 0, area->height);
    area->height -= height;
    return (Area){area->y + area->height, area->x, height, area->width};
}

Pen pen_on(Area area, int line)
{
    bool inside = line >= 0 && line < area.height;
    return (Pen){.y = area.y + line, .x = area.x, .end = area.x + (inside ? area.width : 0)};
}

static void put(Pen *pen, Style style, const char *text, int width)
{
    style = pen->selected ? STYLE_SELECTED : style;
    attr_set(look_of(style).attributes, palette == PALETTE_NONE ? 0 : style + 1, NULL);
    mvaddstr(pen->y, pen->x, text);
    pen->x += width;
}

void pen_fitted(Pen *pen, Style style, const char *text, int width, Fit fit)
{
    width = MIN(width, pen_room(pen));
    if (width <= 0)
        return;
    g_autoptr(GString) fitted = g_string_new(NULL);
    text_append_fitted(fitted, text, width, fit);
    put(pen, style, fitted->str, width);
}

void pen_text(Pen *pen, Style style, const char *text)
{
    int width = text_width(text);
    if (width > pen_room(pen))
        pen_fitted(pen, style, text, width, FIT_LEFT);
    else if (width > 0)
        put(pen, style, text, width);
}

void pen_printf(Pen *pen, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pen_text(pen, style, text);
}

void pen_repeat(Pen *pen, Style style, const char *glyph, int count)
{
    for (count = MIN(count, pen_room(pen)); count > 0; count--)
        put(pen, style, glyph, 1);
}

void pen_fill(Pen *pen, Style style)
{
    pen_repeat(pen, style, " ", pen_room(pen));
}

bool pen_right(Pen *pen, Style style, const char *text)
{
    int width = text_width(text);
    if (width > pen_room(pen))
        return false;
    Pen right = *pen;
    right.x = pen->end -= width;
    pen_text(&right, style, text);
    return true;
}

const char *glyph_of_level(double share)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[] = {" ", "_", ".", ":", "-", "=", "+", "*", "#"};
    int level = share > 0 ? (int)fmax(1, fmin(round(share * 8), 8)) : 0;
    return glyph(blocks[level], marks[level]);
}

const char *glyph_of_share(double share)
{
    return glyph_of_level(text_is_unicode() ? fmin(share, 1) * 7 / 8 : share);
}

void pen_sparkline(Pen *pen, Style style, const double *values, int count, double full)
{
    for (int i = 0; i < count; i++)
        pen_repeat(pen, style, glyph_of_share(full > 0 ? values[i] / full : 0), 1);
}

void pen_bar(Pen *pen, Style style, double share, int width)
{
    static const char *const parts[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int eighths = share > 0 ? (int)fmax(1, round(fmin(share, 1) * width * 8)) : 0;
    int end = pen->x + width;
    pen_repeat(pen, style, glyph("█", "#"), eighths / 8);
    if (eighths % 8)
        pen_repeat(pen, style, glyph(parts[eighths % 8], "|"), MIN(1, end - pen->x));
    pen_repeat(pen, style, " ", end - pen->x);
}

/* Where the first line of a text ends. */
static const char *find_break(const char *text, int width)
{
    const char *at = text, *space = NULL;
    for (int used = 0; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        char character[8] = "";
        g_utf8_strncpy(character, at, 1);
        space = *at == ' ' && at > text ? at : space;
        used += text_width(character);
        if (used > width && at > text)
            return space ? space : at;
    }
    return at;
}

GPtrArray *wrap_text(const char *text, int width)
{
    GPtrArray *wrapped = g_ptr_array_new_with_free_func(g_free);
    while (*text) {
        const char *end = find_break(text, width);
        g_ptr_array_add(wrapped, g_strndup(text, end - text));
        text = end + (*end == ' ' || *end == '\n');
    }
    return wrapped;
}

int area_write(Area area, Style style, const char *text)
{
    g_autoptr(GPtrArray) wrapped = wrap_text(text, area.width - 2);
    int count = MIN((int)wrapped->len, area.height);
    for (int line = 0; line < count; line++) {
        Pen pen = pen_on(area, line);
        pen.x++;
        pen_text(&pen, style, wrapped->pdata[line]);
        if (line == count - 1 && count < (int)wrapped->len)
            pen_text(&pen, STYLE_DIM, glyph("…", ">"));
    }
    return count;
}

double greatest_of(const double *values, int count)
{
    double greatest = 0;
    for (int i = 0; i < count; i++)
        greatest = MAX(greatest, values[i]);
    return greatest;
}
