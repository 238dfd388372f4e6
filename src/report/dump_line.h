/* The parts of a dump's lines. */
#pragma once

#include "model/model.h"

/* Remembers what the last lines began with. All zeros is new. */
typedef struct {
    Time previous, second;
    TimeText clock;
    GArray *labels; /* by CPU */
} LineMaker;

void line_maker_clear(LineMaker *maker);

/* The time, the time since the last line, the host, the CPU, and the thread. */
void line_append_prefix(LineMaker *maker, GString *out, const Catalog *catalog,
                        const Insight *insight, Time time, bool inner_ids);

void line_append_event(GString *out, const Event *event);

/* `read(fd = 3</etc/passwd>, count = 832)` */
void line_append_call(GString *out, const Catalog *catalog, const Event *entry,
                      const Insight *insight);

/* ` = -2 ENOENT <0.000012000>` */
void line_append_result(GString *out, const Catalog *catalog, const Event *exit,
                        const Insight *insight);
