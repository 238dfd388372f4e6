/* Draws a timeline's lanes under a time axis. Each starts with a label. */
#pragma once

#include "ui/view.h"

/* The columns that a lane has for time. */
int lanes_width(int screen_width);
int lanes_label_width(int screen_width);

void axis_draw(Ui *ui, const Timeline *timeline, Pen pen);
void lane_draw(Ui *ui, const Timeline *timeline, const Lane *lane, Pen *pen);

/* How a state looks, in lanes and in their legends. */
const char *state_glyph(LaneState state);
Style state_style(LaneState state);
