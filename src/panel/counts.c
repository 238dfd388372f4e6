#include "panel/counts.h"

enum { NAME, COUNT, RATE };

Row *counts_add(Filling *filling, Series series, const Total *total)
{
    const char *name = filling_text(filling, series.a);
    Row *row = selection_has_event(filling->selection, name, (int)series.c)
                   ? filling_row(filling, series.thread, series.a, 0, 0)
                   : NULL;
    if (row) {
        CELL(filling, row, NAME).text = name;
        CELL(filling, row, COUNT).number += total->count;
    }
    return row;
}

void counts_finish_row(Filling *filling, Row *row)
{
    CELL(filling, row, RATE).number = count_rate(filling, CELL(filling, row, COUNT).number);
}
