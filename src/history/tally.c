#include "history/tally.h"

void tally_init(Tally *tally)
{
    *tally = (Tally){.totals = g_array_new(FALSE, FALSE, sizeof(Total))};
}

void tally_clear(Tally *tally)
{
    g_array_unref(tally->totals);
    g_free(tally->places);
}

void tally_reset(Tally *tally, uint32_t series)
{
    for (guint i = 0; i < tally->totals->len; i++)
        tally->places[g_array_index(tally->totals, Total, i).series] = 0;
    g_array_set_size(tally->totals, 0);
    if (series > tally->room) {
        g_free(tally->places);
        tally->room = series + series / 2;
        tally->places = g_new0(uint32_t, tally->room);
    }
}

GArray *tally_take(Tally *tally)
{
    GArray *totals = tally->totals;
    for (guint i = 0; i < totals->len; i++)
        tally->places[g_array_index(totals, Total, i).series] = 0;
    tally->totals = g_array_new(FALSE, FALSE, sizeof(Total));
    return totals;
}
