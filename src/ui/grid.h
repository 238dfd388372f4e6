/* Draws any table: a line of headings, then the rows and the columns that fit. */
#pragma once

#include "ui/view.h"

void grid_draw(Ui *ui, View *view, Section *section, Area area);

/* Says why a view has no items. */
void draw_emptiness(const Ui *ui, const View *view, Area area);

/* Says which commands, a line each, would record what a view lacks. */
void draw_recipe(const char *commands, Area area);
