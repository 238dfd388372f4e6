#include "source/ftrace.h"

#include "base/text.h"
#include "source/fields.h"

#ifdef HAVE_TRACECMD

enum { MAX_TEXT = 4096 };

typedef struct {
    const char *data;
    size_t size;
} Bytes;

static bool is_integer_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_text(const struct tep_format_field *field)
{
    return field->flags & TEP_FIELD_IS_STRING && strstr(field->type, "char") &&
           !strstr(field->type, "unsigned");
}

static FtraceStep find_step(struct tep_event *event, const char *choices)
{
    FtraceStep step = {.constant = UNKNOWN, .comm = *choices == '$'};
    g_auto(GStrv) names = g_strsplit(choices + step.comm, "|", -1);
    for (char **name = names; *name && !step.field; name++) {
        if (**name == '=')
            step.constant = g_ascii_strtoll(*name + 1, NULL, 10);
        else
            step.field = tep_find_field(event, *name);
    }
    return step;
}

static void prepare_marks(FtraceRecipe *recipe, Worker *worker)
{
    if (!(recipe->marks = span_marks_new(worker, recipe->event->name)))
        return;
    recipe->rule.features |= HAS_SPANS;
    recipe->keys = g_new(struct tep_format_field *, recipe->marks->len);
    for (guint i = 0; i < recipe->marks->len; i++) {
        const SpanMark *mark = &g_array_index(recipe->marks, SpanMark, i);
        struct tep_format_field *key = mark->key ? tep_find_field(recipe->event, mark->key) : NULL;
        if (mark->key && (!key || (key->flags & TEP_FIELD_IS_ARRAY && !is_text(key))))
            span_refuse_key(worker, mark, recipe->event->name);
        recipe->keys[i] = key;
    }
}

FtraceRecipe *ftrace_recipe_new(Worker *worker, struct tep_handle *formats, int id)
{
    struct tep_event *event = ftrace_format(formats, id);
    g_autofree char *name = event ? g_strdup(event->name) : g_strdup_printf("unknown(%d)", id);
    FtraceRecipe *recipe = g_new(FtraceRecipe, 1);
    *recipe = (FtraceRecipe){.event = event, .rule = rule_for(name, DIALECT_FTRACE)};
    Rule *rule = &recipe->rule;
    if (event) {
        g_auto(GStrv) words = g_strsplit(rule->words, " ", -1);
        for (char **word = words; *word; word++) {
            recipe->steps[recipe->step_count++] = find_step(event, *word);
            recipe->words += **word == '$' ? 2 : 1;
        }
        recipe->text = rule->text ? find_step(event, rule->text).field : NULL;
        recipe->tid = tep_find_common_field(event, "common_pid");
        if (tep_find_field(event, "__probe_ip") || tep_find_field(event, "__probe_func"))
            rule->features |= HAS_PROBES;
        prepare_marks(recipe, worker);
    }
    if (recipe->text && !is_text(recipe->text)) /* a system call's paths are pointers */
        recipe->text = NULL;
    recipe->type = worker_type(worker, &(EventType){.name = name,
                                                    .call = rule->call,
                                                    .role = rule->role,
                                                    .log_level = -1,
                                                    .probe = rule->features & HAS_PROBES});
    return recipe;
}

void ftrace_recipe_free(FtraceRecipe *recipe)
{
    g_clear_pointer(&recipe->marks, g_array_unref);
    g_free(recipe->keys);
    g_free(recipe);
}

static Bytes part_of(const struct tep_record *raw, int64_t offset, int64_t size)
{
    bool inside = offset >= 0 && size >= 0 && offset + size <= raw->size;
    return inside ? (Bytes){(const char *)raw->data + offset, size} : (Bytes){"", 0};
}

/* A dynamic field holds the place and size of its data, and one of no size takes the rest. */
static Bytes bytes_of(const struct tep_format_field *field, const struct tep_record *raw)
{
    Bytes bytes =
        part_of(raw, field->offset, field->size ? field->size : raw->size - field->offset);
    if (!(field->flags & TEP_FIELD_IS_DYNAMIC) || bytes.size != sizeof(uint32_t))
        return bytes;
    uint32_t place = tep_read_number(field->event->tep, bytes.data, sizeof place);
    int64_t base = field->flags & TEP_FIELD_IS_RELATIVE ? field->offset + field->size : 0;
    return part_of(raw, base + (place & 0xffff), place >> 16);
}

static int64_t number_in(const struct tep_format_field *field, Bytes bytes)
{
    uint64_t value = tep_read_number(field->event->tep, bytes.data, (int)bytes.size);
    unsigned spare = 64 - 8 * bytes.size;
    return field->flags & TEP_FIELD_IS_SIGNED ? (int64_t)(value << spare) >> spare : (int64_t)value;
}

int64_t ftrace_number(const struct tep_format_field *field, const struct tep_record *raw)
{
    if (!field || field->flags & TEP_FIELD_IS_ARRAY)
        return UNKNOWN;
    Bytes bytes = part_of(raw, field->offset, field->size);
    return is_integer_size(bytes.size) ? number_in(field, bytes) : UNKNOWN;
}

/* Without its NUL, and no longer than `most`. */
static Bytes text_of(const struct tep_format_field *field, const struct tep_record *raw,
                     size_t most)
{
    Bytes bytes = field && is_text(field) ? bytes_of(field, raw) : (Bytes){"", 0};
    bytes.size = strnlen(bytes.data, MIN(bytes.size, most));
    return bytes;
}

static const char *copy_text(const struct tep_format_field *field, const struct tep_record *raw,
                             char buffer[MAX_TEXT + 1])
{
    Bytes bytes = text_of(field, raw, MAX_TEXT);
    memcpy(buffer, bytes.data, bytes.size);
    buffer[bytes.size] = '\0';
    return buffer;
}

static void append_number(GString *out, const struct tep_format_field *field, Bytes bytes)
{
    int64_t value = number_in(field, bytes);
    bool code = strcmp(field->name, "ip") == 0 || g_str_has_suffix(field->name, "_ip") ||
                strstr(field->name, "func") || strcmp(field->name, "call_site") == 0;
    const char *function = code ? tep_find_function(field->event->tep, value) : NULL;
    bool too_great = value < 0 && !(field->flags & TEP_FIELD_IS_SIGNED);
    if (field->flags & TEP_FIELD_IS_POINTER || code || (too_great && value < INT32_MIN))
        g_string_append_printf(out, "0x%" G_GINT64_MODIFIER "x", value);
    else /* the kernel keeps a call's arguments, an int too, as unsigned longs */
        text_append_number(out, value, 0, ' ');
    if (function) {
        text_append(out, " (");
        text_append_safe(out, function);
        text_append(out, ")");
    }
}

static void append_value(GString *out, const struct tep_format_field *field,
                         const struct tep_record *raw)
{
    char buffer[MAX_TEXT + 1];
    Bytes bytes = bytes_of(field, raw);
    if (is_text(field)) {
        field_append_quoted(out, copy_text(field, raw, buffer));
    } else if (!(field->flags & TEP_FIELD_IS_ARRAY) && is_integer_size(bytes.size)) {
        append_number(out, field, bytes);
    } else {
        size_t step = is_integer_size(field->elementsize) ? field->elementsize : 1;
        text_append(out, "[");
        for (size_t at = 0; at + step <= bytes.size; at += step) {
            text_append(out, at ? ", " : "");
            append_number(out, field, (Bytes){bytes.data + at, step});
        }
        text_append(out, "]");
    }
}

/* trace_printk() stores its arguments packed, and only the address of its format. */
static void append_message(GString *out, struct tep_event *event, struct tep_record *raw)
{
    struct trace_seq message;
    trace_seq_init(&message);
    tep_print_event(event->tep, &message, raw, "%s", TEP_PRINT_INFO);
    trace_seq_terminate(&message);
    text_append(out, "message = ");
    field_append_quoted(out, g_strchomp(message.buffer));
    trace_seq_destroy(&message);
}

static void print_fields(GString *out, struct tep_event *event, struct tep_record *raw)
{
    if (strcmp(event->name, "bprint") == 0 || strcmp(event->name, "bputs") == 0) {
        append_message(out, event, raw);
        return;
    }
    for (const struct tep_format_field *field = event->format.fields; field; field = field->next) {
        if (strcmp(field->name, "__syscall_nr") == 0)
            continue;
        text_append(out, out->len ? ", " : "");
        text_append_safe(out, field->name);
        text_append(out, " = ");
        append_value(out, field, raw);
    }
}

void ftrace_apply(const FtraceRecipe *recipe, const Tracer *tracer, struct tep_record *raw,
                  Time time, uint32_t stream, Outbox *outbox, GString *fields)
{
    Record *record =
        outbox_add(outbox, recipe->rule.kind, time, stream, recipe->type, recipe->words);
    int64_t *word = record->word;
    for (unsigned i = 0; i < recipe->step_count; i++) {
        const FtraceStep *step = &recipe->steps[i];
        if (step->comm) {
            Bytes name = text_of(step->field, raw, sizeof(Comm));
            memcpy(memset(word, 0, sizeof(Comm)), name.data, name.size);
            word += 2;
        } else {
            *word++ = step->field ? ftrace_number(step->field, raw) : step->constant;
        }
    }
    if (fields)
        g_string_truncate(fields, 0);
    if (fields && recipe->event)
        print_fields(fields, recipe->event, raw);
    char buffer[MAX_TEXT + 1];
    if (fields || recipe->text)
        record = outbox_set_strings(outbox, record, copy_text(recipe->text, raw, buffer),
                                    fields ? fields->str : "");
    rule_finish(record, tracer);
    for (guint i = 0; recipe->marks && i < recipe->marks->len; i++) {
        const struct tep_format_field *key = recipe->keys[i];
        span_mark_add(&g_array_index(recipe->marks, SpanMark, i), outbox, time, stream,
                      ftrace_number(key, raw),
                      key && is_text(key) ? copy_text(key, raw, buffer) : NULL);
    }
}

#endif
