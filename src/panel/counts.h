/* What the panels that count events share. Their columns start with a name, a count and a rate. */
#pragma once

#include "panel/filling.h"

/* NULL when the query leaves out the thread or the event. */
Row *counts_add(Filling *filling, Series series, const Total *total);
void counts_finish_row(Filling *filling, Row *row);
