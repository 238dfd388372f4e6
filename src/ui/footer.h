/* The bottom of the screen: a line of status, then the keys or a prompt. */
#pragma once

#include "ui/view.h"

/* Takes its lines from the area. Gives the place of a prompt's caret. */
Pen footer_draw(Ui *ui, Area *area);
