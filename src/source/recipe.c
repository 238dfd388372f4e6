#include "source/recipe.h"

#include <arpa/inet.h>

enum { MAX_BUILD_ID = 64 };

static void prepare_marks(Recipe *recipe, Worker *worker, const char *name)
{
    recipe->marks = span_marks_new(worker, name);
    recipe->keys = recipe->marks ? g_new(Access, recipe->marks->len) : NULL;
    for (guint i = 0; recipe->marks && i < recipe->marks->len; i++) {
        const SpanMark *mark = &g_array_index(recipe->marks, SpanMark, i);
        recipe->keys[i] =
            access_find(bt_event_class_borrow_payload_field_class_const(recipe->class), mark->key);
        if (mark->key && !access_exists(recipe->keys[i]))
            span_refuse_key(worker, mark, name);
    }
}

static Recipe *prepare(Worker *worker, const Origin *origin, const bt_event_class *class, Rule rule)
{
    const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);
    Dialect dialect = origin->tracer.dialect;
    Recipe *recipe = g_new0(Recipe, 1);
    bt_event_class_get_ref(class);
    recipe->class = class;
    recipe->rule = rule;

    g_auto(GStrv) words = g_strsplit(rule.words, " ", -1);
    for (char **word = words; *word; word++) {
        recipe->steps[recipe->step_count].access = access_find(payload, *word);
        recipe->steps[recipe->step_count++].comm = **word == '$';
        recipe->words += **word == '$' ? 2 : 1;
    }
    recipe->text = access_find(payload, rule.text);
    recipe->number = access_find(payload, "id");
    recipe->tid = access_find(payload, dialect == DIALECT_FTRACE ? "perf_tid|common_pid" : NULL);
    recipe->pid = access_find(payload, dialect == DIALECT_FTRACE ? "perf_pid" : NULL);
    recipe->cpu = access_find(payload, dialect == DIALECT_FTRACE ? "perf_cpu" : NULL);

    const char *name = bt_event_class_get_name(class);
    bt_event_class_log_level level;
    bool levelled = dialect == DIALECT_USER && bt_event_class_get_log_level(class, &level) ==
                                                   BT_PROPERTY_AVAILABILITY_AVAILABLE;
    recipe->type = worker_type(worker, &(EventType){.name = name ? name : "",
                                                    .call = rule.call,
                                                    .role = rule.role,
                                                    .log_level = levelled ? (int)level : -1,
                                                    .probe = rule.kind == RECORD_OTHER &&
                                                             event_class_is_probe(class, dialect)});
    prepare_marks(recipe, worker, name ? name : "");
    return recipe;
}

Recipe *recipe_new(Worker *worker, const Origin *origin, const bt_event_class *class)
{
    const char *name = bt_event_class_get_name(class);
    Recipe *recipe =
        prepare(worker, origin, class, rule_for(name ? name : "", origin->tracer.dialect));
    if (recipe->rule.numbered && access_exists(recipe->number))
        recipe->by_number = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)recipe_free);
    return recipe;
}

void recipe_free(Recipe *recipe)
{
    g_clear_pointer(&recipe->by_number, g_hash_table_unref);
    g_clear_pointer(&recipe->payload, field_printer_free);
    g_clear_pointer(&recipe->context, field_printer_free);
    g_clear_pointer(&recipe->marks, g_array_unref);
    g_free(recipe->keys);
    bt_event_class_put_ref(recipe->class);
    g_free(recipe);
}

static Recipe *for_number(Recipe *numbered, Worker *worker, const Origin *origin, int id)
{
    Recipe *recipe = g_hash_table_lookup(numbered->by_number, GINT_TO_POINTER(id));
    if (!recipe) {
        recipe = prepare(worker, origin, numbered->class,
                         rule_for_number(&numbered->rule, id, &origin->tracer));
        g_hash_table_insert(numbered->by_number, GINT_TO_POINTER(id), recipe);
    }
    return recipe;
}

static const bt_field *member_of_type(const bt_field *structure, const char *name,
                                      bt_field_class_type type)
{
    const bt_field *field = bt_field_structure_borrow_member_field_by_name_const(structure, name);
    return field && bt_field_class_type_is(bt_field_get_class_type(field), type) ? field : NULL;
}

/* The address that an array of `count` integers holds, as bytes. */
static bool read_address(const bt_field *payload, const char *name, unsigned count, unsigned width,
                         uint8_t *bytes)
{
    const bt_field *array = member_of_type(payload, name, BT_FIELD_CLASS_TYPE_ARRAY);
    if (!array || bt_field_array_get_length(array) != count)
        return false;
    for (unsigned i = 0; i < count; i++) {
        const bt_field *field = bt_field_array_borrow_element_field_by_index_const(array, i);
        if (!bt_field_class_type_is(bt_field_get_class_type(field),
                                    BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
            return false;
        for (unsigned byte = 0; byte < width; byte++)
            *bytes++ = bt_field_integer_unsigned_get_value(field) >> 8 * (width - 1 - byte);
    }
    return true;
}

static const char *peer_of(const bt_field *payload, char *text, size_t size)
{
    const bt_field *port = member_of_type(payload, "dport", BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER);
    port = port ? port : member_of_type(payload, "sport", BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER);
    uint8_t bytes[16];
    bool v4 = read_address(payload, "v4addr", 4, 1, bytes);
    char address[INET6_ADDRSTRLEN];
    if (!port || !(v4 || read_address(payload, "v6addr", 8, 2, bytes)) ||
        !inet_ntop(v4 ? AF_INET : AF_INET6, bytes, address, sizeof address))
        return "";
    g_snprintf(text, size, v4 ? "%s:%u" : "[%s]:%u", address,
               (unsigned)bt_field_integer_unsigned_get_value(port));
    return text;
}

static const char *build_id_of(const bt_field *payload, char *text, size_t size)
{
    uint8_t bytes[MAX_BUILD_ID];
    const bt_field *array = member_of_type(payload, "build_id", BT_FIELD_CLASS_TYPE_ARRAY);
    uint64_t length = array ? bt_field_array_get_length(array) : 0;
    if (length > sizeof bytes || !read_address(payload, "build_id", length, 1, bytes))
        length = 0;
#ifdef HAVE_BABELTRACE_2_1
    const bt_field *blob = member_of_type(payload, "build_id", BT_FIELD_CLASS_TYPE_BLOB);
    if (blob && (length = MIN(bt_field_blob_get_length(blob), sizeof bytes)))
        memcpy(bytes, bt_field_blob_get_data_const(blob), length);
#endif
    *text = '\0';
    for (uint64_t i = 0; i < length; i++)
        g_snprintf(text + 2 * i, size - 2 * i, "%02x", bytes[i]);
    return text;
}

static void add_marks(const Recipe *recipe, const bt_field *payload, Time time, uint32_t stream,
                      Outbox *outbox)
{
    for (guint i = 0; i < recipe->marks->len; i++) {
        Access key = recipe->keys[i];
        char buffer[sizeof(Comm) + 1];
        bool text = key.kind == ACCESS_STRING || key.kind == ACCESS_PAIR;
        span_mark_add(&g_array_index(recipe->marks, SpanMark, i), outbox, time, stream,
                      access_number(payload, key), text ? access_text(payload, key, buffer) : NULL);
    }
}

static void print_fields(Recipe *recipe, const bt_event *event, GString *out)
{
    if (!recipe->payload) {
        recipe->context = field_printer_new(
            bt_event_class_borrow_specific_context_field_class_const(recipe->class));
        recipe->payload =
            field_printer_new(bt_event_class_borrow_payload_field_class_const(recipe->class));
    }
    g_string_truncate(out, 0);
    field_printer_append(recipe->context, bt_event_borrow_specific_context_field_const(event), out);
    field_printer_append(recipe->payload, bt_event_borrow_payload_field_const(event), out);
}

void recipe_apply(Recipe *recipe, Worker *worker, const Origin *origin, const bt_event *event,
                  Time time, uint32_t stream, Outbox *outbox, GString *fields)
{
    const bt_field *payload = bt_event_borrow_payload_field_const(event);
    if (G_UNLIKELY(recipe->by_number))
        recipe = for_number(recipe, worker, origin, (int)access_number(payload, recipe->number));

    Record *record =
        outbox_add(outbox, recipe->rule.kind, time, stream, recipe->type, recipe->words);
    int64_t *word = record->word;
    for (unsigned i = 0; i < recipe->step_count; i++) {
        if (recipe->steps[i].comm) {
            memcpy(word, access_comm(payload, recipe->steps[i].access).bytes, sizeof(Comm));
            word += 2;
        } else {
            *word++ = access_number(payload, recipe->steps[i].access);
        }
    }

    bool with_fields = range_holds(worker->fields, time);
    if (with_fields || access_exists(recipe->text) || recipe->rule.peer ||
        recipe->rule.kind == RECORD_BUILD_ID) {
        char buffer[2 * MAX_BUILD_ID + 1];
        const char *text = recipe->rule.peer && payload ? peer_of(payload, buffer, sizeof buffer)
                           : recipe->rule.kind == RECORD_BUILD_ID && payload
                               ? build_id_of(payload, buffer, sizeof buffer)
                               : access_text(payload, recipe->text, buffer);
        if (with_fields)
            print_fields(recipe, event, fields);
        record = outbox_set_strings(outbox, record, text, with_fields ? fields->str : "");
    }
    rule_finish(record, &origin->tracer);
    if (G_UNLIKELY(recipe->marks))
        add_marks(recipe, payload, time, stream, outbox);
}
