#include "panel/filling.h"

/* Each pair is for what was received, then what was sent. */
enum { INTERFACE, BYTES, PACKETS = 3, RATE = 5 };

static const Column columns[] = {
    {"interface", "INTERFACE", COLUMN_TEXT, COLUMN_IDENTITY, "the network interface", 0},
    {"rx_bytes", "RECEIVED", COLUMN_BYTES, COLUMN_MAIN, "bytes received, without link headers", 0},
    {"tx_bytes", "SENT", COLUMN_BYTES, COLUMN_MAIN, "bytes sent, with link headers", 0},
    {"rx_packets", "PKT IN", COLUMN_COUNT, 0, "packets received", 0},
    {"tx_packets", "PKT OUT", COLUMN_COUNT, 0, "packets sent", 0},
    {"rx_rate", "IN/S", COLUMN_BYTE_RATE, 0, "bytes received a second", 0},
    {"tx_rate", "OUT/S", COLUMN_BYTE_RATE, 0, "bytes sent a second", 0},
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    Row *row = filling_host_row(filling, series.a, series.b, 0, 0);
    if (row) {
        CELL(filling, row, INTERFACE).text = filling_text(filling, series.b);
        CELL(filling, row, BYTES + series.c).number += total->sum;
        CELL(filling, row, PACKETS + series.c).number += total->count;
    }
    return row;
}

static void finish_row(Filling *filling, Row *row)
{
    for (int sent = 0; sent < 2; sent++)
        CELL(filling, row, RATE + sent).number =
            byte_rate(filling, CELL(filling, row, BYTES + sent).number);
}

const Panel net_panel = {
    .name = "net",
    .title = "Net",
    .help = "packets and bytes, by interface",
    .flags = PANEL_NO_TASKS,
    COLUMNS(columns),
    .needs = HAS_NET,
    .record_with = "lttng enable-event -k net_dev_xmit,net_if_receive_skb",
    .facts = FACTS(FACT_NET),
    .sparkline = FACTS(FACT_NET),
    .add = add,
    .finish_row = finish_row,
};
