/* Styled text on the screen. All text given here must be safe: see base/text.h. */
#pragma once

#include "base/text.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_BOLD,
    STYLE_ACCENT,
    STYLE_HEADING,
    STYLE_SORTED,
    STYLE_SELECTED,
    STYLE_TAB,
    STYLE_MARKED,
    STYLE_RUNNING,
    STYLE_RUNNABLE,
    STYLE_BLOCKED,
    STYLE_IO,
    STYLE_WARNING,
    STYLE_ALARM,
    STYLE_FIRST_TASK,
    STYLE_FIRST_FLAME = STYLE_FIRST_TASK + 12,
    STYLES = STYLE_FIRST_FLAME + 5,
} Style;

/* Backgrounds that tell things apart, chosen by any number that stands for the thing. */
Style style_of_task(unsigned number);
Style style_of_function(unsigned number);

typedef struct {
    int y, x, height, width;
} Area;

/* Removes lines from an area, as many as it has, and gives them. */
Area area_take_top(Area *area, int height);
Area area_take_bottom(Area *area, int height);

/* Writes along a line, and drops what would pass its end. */
typedef struct {
    int y, x, end;
    bool selected; /* everything takes STYLE_SELECTED */
} Pen;

/* A pen for a line outside the area writes nothing. */
Pen pen_on(Area area, int line);

static inline int pen_room(const Pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

void pen_text(Pen *pen, Style style, const char *text);
void pen_printf(Pen *pen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void pen_fitted(Pen *pen, Style style, const char *text, int width, Fit fit);
void pen_repeat(Pen *pen, Style style, const char *glyph, int count);
void pen_fill(Pen *pen, Style style);

/* Writes at the end of the line, which then ends sooner. Writes nothing unless it all fits. */
bool pen_right(Pen *pen, Style style, const char *text);

/* A column whose height is a share, from 0 to 1. Any share above 0 shows. */
const char *glyph_of_level(double share);

/* The same, but never so high that it merges with the line above. */
const char *glyph_of_share(double share);

void pen_sparkline(Pen *pen, Style style, const double *values, int count, double full);

/* A bar that takes a share of `width` columns. */
void pen_bar(Pen *pen, Style style, double share, int width);

static inline const char *glyph(const char *unicode, const char *ascii)
{
    return text_is_unicode() ? unicode : ascii;
}

/* Breaks text into lines, at spaces where it can. The caller frees the array. */
GPtrArray *wrap_text(const char *text, int width);

/* Gives the number of lines written. */
int area_write(Area area, Style style, const char *text);

void canvas_start(void);

/* Blanks the screen and gives its area. Nothing shows until canvas_show(). */
Area canvas_begin(void);

/* The terminal's cursor goes where `caret` stands, or is hidden when that is NULL. */
void canvas_show(const Pen *caret);

/* Has the next picture sent whole. */
void canvas_forget(void);

double greatest_of(const double *values, int count);
