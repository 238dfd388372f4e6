/* What the I/O and Files panels share. Their columns end with TRANSFER_COLUMNS. */
#pragma once

#include "panel/filling.h"

#define TRANSFER_COLUMNS(rates)                                                                    \
    {"read_bytes", "READ", COLUMN_BYTES, COLUMN_MAIN, "bytes that its calls read", 0},             \
        {"write_bytes", "WRITTEN", COLUMN_BYTES, COLUMN_MAIN, "bytes that its calls wrote", 0},    \
        {"total_bytes", "TOTAL", COLUMN_BYTES, 0, "both together", 0},                             \
        {"read_rate", "READ/S", COLUMN_BYTE_RATE, rates, "bytes read a second", 0},                \
        {"write_rate", "WRITE/S", COLUMN_BYTE_RATE, rates, "bytes written a second", 0},           \
        {"reads", "READS", COLUMN_COUNT, COLUMN_EXTRA, "calls that read something", 0},            \
        {"writes", "WRITES", COLUMN_COUNT, COLUMN_EXTRA, "calls that wrote something", 0},         \
    {                                                                                              \
        "unsized", "UNSIZED", COLUMN_COUNT, COLUMN_EXTRA,                                          \
            "those of them, such as sendmmsg, that do not tell their bytes", 0                     \
    }

#define TRANSFER_FACTS (FACTS(FACT_READ) | FACTS(FACT_WRITE))

#define RECORD_CALLS                                                                               \
    "lttng enable-event -k --syscall --all\nlttng enable-event -k "                                \
    "'sched_switch,sched_process_*,lttng_statedump_*'"

/* Takes and gives a row that may be NULL. */
Row *transfers_add(Filling *filling, Row *row, Series series, const Total *total);
void transfers_finish_row(Filling *filling, Row *row);
