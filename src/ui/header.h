/* The top of the screen: the range, the overview strips, the meters, and the tabs. */
#pragma once

#include "ui/view.h"

int header_strip_width(int screen_width);

/* Takes its lines from the area. */
void header_draw(Ui *ui, Area *area);
