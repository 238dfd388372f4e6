#include "panel/transfers.h"

/* Each pair is for reads, then writes. */
enum { BYTES, TOTAL = 2, RATE, CALLS = 5, UNSIZED = 7, TRANSFER_COLUMN_COUNT };

static Cell *transfer_cells(const Filling *filling, Row *row)
{
    return &CELL(filling, row, filling->panel->column_count - TRANSFER_COLUMN_COUNT);
}

Row *transfers_add(Filling *filling, Row *row, Series series, const Total *total)
{
    if (row) {
        Cell *cells = transfer_cells(filling, row);
        bool written = series.kind == FACT_WRITE;
        cells[BYTES + written].number += total->sum;
        cells[CALLS + written].number += total->count;
        cells[UNSIZED].number += series.b ? total->count : 0;
    }
    return row;
}

void transfers_finish_row(Filling *filling, Row *row)
{
    Cell *cells = transfer_cells(filling, row);
    cells[TOTAL].number = cells[BYTES].number + cells[BYTES + 1].number;
    if (cells[UNSIZED].number && !cells[TOTAL].number)
        cells[TOTAL].number = UNKNOWN;
    for (int side = 0; side < 2; side++) {
        if (cells[CALLS + side].number && !cells[BYTES + side].number)
            cells[BYTES + side].number = UNKNOWN;
        cells[RATE + side].number = byte_rate(filling, cells[BYTES + side].number);
    }
}
