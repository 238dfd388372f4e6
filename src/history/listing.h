/* The events behind a history, which does not hold them. */
#pragma once

#include "history/analysis.h"
#include "model/model.h"

typedef bool (*EventVisitor)(const ListedEvent *event, void *data);

/* Decodes a recorded trace's events again, and asks the history whose they were. */
bool listing_decode(Inputs *inputs, const Catalog *catalog, History *history, Range range,
                    EventVisitor visit, void *data, GError **error);

/* The latest events of a live session, which cannot be read twice. */
typedef struct Backlog Backlog;

Backlog *backlog_new(void);
void backlog_free(Backlog *backlog);
void backlog_add(Backlog *backlog, const Event *event, const Insight *insight);
void backlog_visit(const Backlog *backlog, const Catalog *catalog, Range range, EventVisitor visit,
                   void *data);
