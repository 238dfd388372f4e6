#include "source/graph.h"

#include "base/error.h"

typedef struct {
    const bt_port_output *source;
    bt_self_component_port_input *sink;
    bt_message_iterator *iterator; /* while it is being read */
} Port;

/* Iterators may be used only from a sink's methods, so a pull is a request to our sink. */
struct Graph {
    bt_graph *graph;
    GArray *ports;
    Port *asked;
    PullStatus (*take)(const bt_message *message, void *data);
    void *data;
    PullStatus answer;
    GError **error;
};

#define port_at(graph, index) (&g_array_index((graph)->ports, Port, index))

bool graph_fail(GError **error)
{
    const bt_error *failure = bt_current_thread_take_error();
    const char *cause = failure && bt_error_get_cause_count(failure)
                            ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(failure, 0))
                            : "Babeltrace gave no reason";
    /* What follows the sentence is a list of addresses and the like. */
    g_autoptr(GRegex) details =
        g_regex_new("(: [a-z-]+=| for `/|\\.?\\n|\\.$).*", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *sentence = g_regex_replace_literal(details, cause, -1, 0, "", 0, NULL);
    if (failure)
        bt_error_release(failure);
    return fail(error, "%s", sentence);
}

static const bt_plugin *find_plugin(const char *name, bool python, GError **error)
{
    if (!python)
        g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
    const bt_plugin *plugin = NULL;
    if (bt_plugin_find(name, BT_TRUE, BT_TRUE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) !=
        BT_PLUGIN_FIND_STATUS_OK) {
        bt_current_thread_clear_error();
        g_set_error(error, TOP_ERROR, STATUS_FAILED, "Babeltrace has no plugin named '%s'", name);
    }
    return plugin;
}

const bt_component_class_source *graph_find_source(const char *plugin, const char *name,
                                                   bool python, GError **error)
{
    const bt_plugin *found = find_plugin(plugin, python, error);
    const bt_component_class_source *source =
        found ? bt_plugin_borrow_source_component_class_by_name_const(found, name) : NULL;
    if (found && !source)
        g_set_error(error, TOP_ERROR, STATUS_FAILED,
                    "Babeltrace's plugin '%s' has no source named '%s'", plugin, name);
    return source;
}

bt_value *graph_inputs(const char *input)
{
    bt_value *parameters = bt_value_map_create(), *inputs;
    bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
    bt_value_array_append_string_element(inputs, input);
    return parameters;
}

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self,
                G_GNUC_UNUSED bt_self_component_sink_configuration *configuration,
                G_GNUC_UNUSED const bt_value *parameters, void *data)
{
    Graph *graph = data;
    bt_self_component_set_data(bt_self_component_sink_as_self_component(self), graph);
    for (guint i = 0; i < graph->ports->len; i++) {
        g_autofree char *name = g_strdup_printf("in%u", i);
        if (bt_self_component_sink_add_input_port(self, name, NULL, &port_at(graph, i)->sink) != 0)
            return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
    }
    return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static PullStatus pull(Graph *graph, bt_self_component_sink *self)
{
    Port *port = graph->asked;
    if (!port->iterator &&
        bt_message_iterator_create_from_sink_component(self, port->sink, &port->iterator) != 0)
        return graph_fail(graph->error), PULL_FAILED;

    bt_message_array_const messages;
    uint64_t count;
    switch (bt_message_iterator_next(port->iterator, &messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        break;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN:
        return PULL_AGAIN;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        return PULL_END;
    default:
        return graph_fail(graph->error), PULL_FAILED;
    }
    PullStatus status = PULL_MORE;
    for (uint64_t i = 0; i < count; i++) {
        if (status == PULL_MORE)
            status = graph->take(messages[i], graph->data);
        bt_message_put_ref(messages[i]);
    }
    return status;
}

/* One port's failure is not the graph's: the others go on. */
static bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self)
{
    Graph *graph = bt_self_component_get_data(bt_self_component_sink_as_self_component(self));
    graph->answer = pull(graph, self);
    return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
}

static bool add_sink(Graph *graph, bt_logging_level logging)
{
    bt_component_class_sink *class = bt_component_class_sink_create("lttngtop", sink_consume);
    bt_component_class_sink_set_initialize_method(class, sink_initialize);
    const bt_component_sink *sink;
    bool added = bt_graph_add_sink_component_with_initialize_method_data(
                     graph->graph, class, "sink", NULL, graph, logging, &sink) == 0;
    bt_component_class_sink_put_ref(class);
    for (guint i = 0; added && i < graph->ports->len; i++)
        added = bt_graph_connect_ports(graph->graph, port_at(graph, i)->source,
                                       bt_component_sink_borrow_input_port_by_index_const(sink, i),
                                       NULL) == 0;
    return added;
}

static bool add_muxer(Graph *graph, bt_logging_level logging)
{
    const bt_plugin *utils = find_plugin("utils", true, NULL);
    const bt_component_filter *muxer;
    if (!utils ||
        bt_graph_add_filter_component(
            graph->graph, bt_plugin_borrow_filter_component_class_by_name_const(utils, "muxer"),
            "muxer", NULL, logging, &muxer) != 0)
        return false;
    for (guint i = 0; i < graph->ports->len; i++) {
        if (bt_graph_connect_ports(graph->graph, port_at(graph, i)->source,
                                   bt_component_filter_borrow_input_port_by_index_const(muxer, i),
                                   NULL) != 0)
            return false;
    }
    g_array_set_size(graph->ports, 1);
    port_at(graph, 0)->source = bt_component_filter_borrow_output_port_by_index_const(muxer, 0);
    return true;
}

static bool create_graph(Graph *graph, const bt_component_class_source *source,
                         const bt_value *parameters, bt_logging_level logging)
{
    bt_component_descriptor_set *set = bt_component_descriptor_set_create();
    uint64_t version = 0;
    bool known =
        bt_component_descriptor_set_add_descriptor(
            set, bt_component_class_source_as_component_class_const(source), parameters) == 0 &&
        bt_get_greatest_operative_mip_version(set, logging, &version) == 0;
    bt_component_descriptor_set_put_ref(set);
    return known && (graph->graph = bt_graph_create(version));
}

Graph *graph_open(const bt_component_class_source *source, const bt_value *parameters, bool merged,
                  bool verbose, GError **error)
{
    bt_logging_level logging = verbose ? BT_LOGGING_LEVEL_WARNING : BT_LOGGING_LEVEL_NONE;
    bt_logging_set_global_level(logging);
    Graph *graph = g_new0(Graph, 1);
    graph->ports = g_array_new(FALSE, TRUE, sizeof(Port));
    const bt_component_source *component;
    bool opened = create_graph(graph, source, parameters, logging) &&
                  bt_graph_add_source_component(graph->graph, source, "source", parameters, logging,
                                                &component) == 0;
    for (uint64_t i = 0; opened && i < bt_component_source_get_output_port_count(component); i++) {
        Port port = {.source = bt_component_source_borrow_output_port_by_index_const(component, i)};
        g_array_append_val(graph->ports, port);
    }
    if (opened && (!merged || graph->ports->len == 1 || add_muxer(graph, logging)) &&
        add_sink(graph, logging))
        return graph;
    graph_fail(error);
    graph_close(graph);
    return NULL;
}

void graph_close(Graph *graph)
{
    for (guint i = 0; i < graph->ports->len; i++)
        graph_release(graph, i);
    bt_graph_put_ref(graph->graph);
    g_array_unref(graph->ports);
    g_free(graph);
}

unsigned graph_port_count(const Graph *graph)
{
    return graph->ports->len;
}

const char *graph_port_name(const Graph *graph, unsigned port)
{
    return bt_port_get_name(bt_port_output_as_port_const(port_at(graph, port)->source));
}

PullStatus graph_pull(Graph *graph, unsigned port,
                      PullStatus (*take)(const bt_message *message, void *data), void *data,
                      GError **error)
{
    graph->asked = port_at(graph, port);
    graph->take = take;
    graph->data = data;
    graph->error = error;
    if (bt_graph_run_once(graph->graph) != BT_GRAPH_RUN_ONCE_STATUS_OK)
        return graph_fail(error), PULL_FAILED;
    return graph->answer;
}

void graph_release(Graph *graph, unsigned port)
{
    BT_MESSAGE_ITERATOR_PUT_REF_AND_RESET(port_at(graph, port)->iterator);
}
