/* One Babeltrace source component, whose ports we read when and as far as we like. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

typedef struct Graph Graph;

/* The class lasts as long as the process. Python plugins are loaded only on request. */
const bt_component_class_source *graph_find_source(const char *plugin, const char *name,
                                                   bool python, GError **error);

/* Parameters with one "inputs" entry. The caller puts the reference. */
bt_value *graph_inputs(const char *input);

/* With `merged` there is one port, which has all of the source's in time order. */
Graph *graph_open(const bt_component_class_source *source, const bt_value *parameters, bool merged,
                  bool verbose, GError **error);
void graph_close(Graph *graph);

unsigned graph_port_count(const Graph *graph);
const char *graph_port_name(const Graph *graph, unsigned port);

typedef enum {
    PULL_MORE,
    PULL_ENOUGH, /* from the taker: nothing more is wanted of this port */
    PULL_AGAIN,  /* a live source has nothing yet */
    PULL_END,
    PULL_FAILED
} PullStatus;

/* Hands one batch of the port's messages to `take`, until that returns anything but PULL_MORE. */
PullStatus graph_pull(Graph *graph, unsigned port,
                      PullStatus (*take)(const bt_message *message, void *data), void *data,
                      GError **error);

/* Frees what reading the port holds, its open file included. */
void graph_release(Graph *graph, unsigned port);

/* Sets *error from the root cause of Babeltrace's error, which it clears. Returns false. */
bool graph_fail(GError **error);

/* Whether this Babeltrace reads CTF 2. */
static inline bool graph_reads_ctf2(void)
{
    return bt_get_maximal_mip_version() >= 1;
}
