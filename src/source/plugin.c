/* A source from any Babeltrace plugin: PLUGIN.CLASS[:INPUT]. */
#include "base/error.h"
#include "source/drain.h"

enum { RETRY_MS = 20 };

static bool drain(Worker *worker, Graph *graph, const char *name)
{
    g_autoptr(GError) error = NULL;
    if (!drain_graph(worker, graph, (Drain){.retry_ms = RETRY_MS}, &error)) {
        g_prefix_error(&error, "%s: ", name);
        worker_say(worker, MESSAGE_DAMAGE, 0, error->message);
    }
    link_send(worker->link, MESSAGE_END, 0, NULL, 0);
    return true;
}

bool serve_plugin(Worker *worker, GVariant *job, GError **error)
{
    const char *argument = g_variant_get_bytestring(job);
    g_auto(GStrv) halves = g_strsplit(argument, ":", 2);
    g_auto(GStrv) names = g_strsplit(halves[0] ? halves[0] : "", ".", -1);
    guint count = g_strv_length(names); /* Babeltrace's own spelling starts with "source." */
    if (count < 2 || count > 3)
        return fail(error, "'%s' is not a source such as ctf.fs:PATH", argument);
    const bt_component_class_source *source =
        graph_find_source(names[count - 2], names[count - 1], true, error);
    if (!source)
        return false;
    bt_value *parameters = halves[1] ? graph_inputs(halves[1]) : bt_value_map_create();
    Graph *graph = graph_open(source, parameters, true, worker->verbose, error);
    bt_value_put_ref(parameters);
    if (!graph)
        g_prefix_error(error, "%s: ", argument);
    return graph && drain(worker, graph, argument);
}
