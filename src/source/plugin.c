/* A source from any Babeltrace plugin: PLUGIN.CLASS[:INPUT]. */
#include "base/error.h"
#include "source/translator.h"

enum { CHUNK_BYTES = 64 * 1024, RETRY_MS = 20 };

static bool drain(Worker *worker, Graph *graph, const char *name)
{
    Translator *translator = translator_new(worker);
    Track *track = track_new(translator, &(Excerpt){0});
    Outbox *outbox = track_outbox(track);
    g_autoptr(GError) error = NULL;
    PullStatus status;
    while ((status = graph_pull(graph, 0, track_take, track, &error)) < PULL_END) {
        if (status == PULL_AGAIN || outbox->length >= CHUNK_BYTES)
            outbox_send(outbox, worker, 0, track_settled(track));
        if (status == PULL_AGAIN)
            link_pause(worker->link, RETRY_MS);
    }
    track_finish(track, status == PULL_FAILED);
    outbox_send(outbox, worker, 0, outbox->length);
    if (status == PULL_FAILED) {
        g_autofree char *line =
            g_strdup_printf("%s: %s", name, error ? error->message : "a timestamp is out of range");
        worker_say(worker, MESSAGE_DAMAGE, 0, line);
    }
    link_send(worker->link, MESSAGE_END, 0, NULL, 0);
    track_free(track);
    translator_free(translator);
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
