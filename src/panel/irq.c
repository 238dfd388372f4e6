#include "panel/filling.h"

enum { CPU, KIND, NUMBER, NAME, COUNT, TIME };

static const Column columns[] = {
    {"cpu", "CPU", COLUMN_ID, COLUMN_IDENTITY, "where it ran", 0},
    {"kind", "KIND", COLUMN_TEXT, COLUMN_IDENTITY, "hard or soft", 0},
    {"irq", "IRQ", COLUMN_ID, COLUMN_IDENTITY | COLUMN_EXTRA, "its number", 0},
    {"name", "NAME", COLUMN_TEXT, COLUMN_IDENTITY, "its handler", 0},
    {"count", "COUNT", COLUMN_COUNT, COLUMN_MAIN, "times that it ended in the range", 0},
    {"total_ns", "TIME", COLUMN_DURATION, COLUMN_MAIN,
     "time in the handler, and in any that interrupted it", 0},
    LATENCY_COLUMNS("_ns", "run"),
};

static Row *add(Filling *filling, Series series, const Total *total)
{
    const Cpu *cpu = catalog_cpu(filling->catalog, series.a);
    Row *row = filling_host_row(filling, cpu->host, series.a, series.b, series.c);
    if (row) {
        CELL(filling, row, CPU).number = cpu->number < 0 ? UNKNOWN : cpu->number;
        CELL(filling, row, KIND).text = series.c & IRQ_IS_SOFT ? "soft" : "hard";
        CELL(filling, row, NUMBER).number = series.c & ~IRQ_IS_SOFT;
        CELL(filling, row, NAME).text = filling_text(filling, series.b);
        CELL(filling, row, COUNT).number += total->count;
        CELL(filling, row, TIME).number += total->sum;
    }
    return row;
}

const Panel irq_panel = {
    .name = "irq",
    .title = "IRQ",
    .help = "hard and soft interrupts, by CPU",
    .flags = PANEL_NO_TASKS,
    COLUMNS(columns),
    .sort = "total_ns",
    .needs = HAS_IRQS,
    .record_with = "lttng enable-event -k 'irq_*'",
    .facts = FACTS(FACT_IRQ),
    .sparkline = FACTS(FACT_IRQ),
    .latencies = FACTS(FACT_IRQ),
    .add = add,
};
