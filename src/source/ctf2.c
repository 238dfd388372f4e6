/* What we need of CTF 2 metadata, which is a sequence of JSON objects. */
#include "source/metadata.h"
#include "source/rules.h"

#include <jansson.h>
#include <string.h>

static const char *const roles[FRAME_FIELDS] = {
    [FRAME_MAGIC] = "packet-magic-number",
    [FRAME_UUID] = "metadata-stream-uuid",
    [FRAME_CLASS] = "data-stream-class-id",
    [FRAME_INSTANCE] = "data-stream-id",
    [FRAME_BEGIN] = "default-clock-timestamp",
    [FRAME_END] = "packet-end-default-clock-timestamp",
    [FRAME_CONTENT_BITS] = "packet-content-length",
    [FRAME_TOTAL_BITS] = "packet-total-length",
    [FRAME_SEQUENCE] = "packet-sequence-number",
    [FRAME_DISCARDED] = "discarded-event-record-counter-snapshot",
    [FRAME_CPU] = "",
};

static bool string_is(const json_t *object, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(object, key)), text) == 0;
}

static int64_t number_at(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

static FrameField field_of(const json_t *member, const json_t *class)
{
    const char *role = json_string_value(json_array_get(json_object_get(class, "roles"), 0));
    for (FrameField field = 0; role && field < FRAME_FIELDS; field++) {
        if (strcmp(role, roles[field]) == 0)
            return field;
    }
    return string_is(member, "name", "cpu_id") ? FRAME_CPU : FRAME_OTHER;
}

static const json_t *resolve(const json_t *aliases, const json_t *class)
{
    return json_is_string(class) ? json_object_get(aliases, json_string_value(class)) : class;
}

static void add_structure(FrameLayout *layout, const json_t *aliases, const json_t *structure)
{
    structure = resolve(aliases, structure);
    const json_t *members = json_object_get(structure, "member-classes"), *member;
    int64_t alignment = number_at(structure, "minimum-alignment", 1);
    size_t i;
    json_array_foreach(members, i, member)
    {
        int64_t own =
            number_at(resolve(aliases, json_object_get(member, "field-class")), "alignment", 1);
        alignment = MAX(alignment, own);
    }
    frame_layout_align(layout, alignment);
    json_array_foreach(members, i, member)
    {
        const json_t *class = resolve(aliases, json_object_get(member, "field-class"));
        const char *type = json_string_value(json_object_get(class, "type"));
        bool bytes = string_is(class, "type", "static-length-blob") ||
                     string_is(class, "type", "static-length-string");
        layout->irregular |= !bytes && !(type && g_str_has_prefix(type, "fixed-length-"));
        frame_layout_align(layout, bytes ? 8 : number_at(class, "alignment", 1));
        frame_layout_add(layout, field_of(member, class),
                         (uint64_t)number_at(class, "length", 0) * (bytes ? 8 : 1),
                         string_is(class, "byte-order", "big-endian"));
    }
}

static void take_fragment(Framing *framing, json_t *aliases, const json_t *fragment)
{
    if (string_is(fragment, "type", "preamble")) {
        const json_t *uuid = json_object_get(fragment, "uuid");
        framing->has_uuid = json_array_size(uuid) == sizeof framing->uuid;
        for (size_t i = 0; i < sizeof framing->uuid; i++)
            framing->uuid[i] = (uint8_t)json_integer_value(json_array_get(uuid, i));
    } else if (string_is(fragment, "type", "field-class-alias")) {
        json_object_set(aliases, json_string_value(json_object_get(fragment, "name")),
                        (json_t *)resolve(aliases, json_object_get(fragment, "field-class")));
    } else if (string_is(fragment, "type", "trace-class")) {
        add_structure(&framing->header, aliases,
                      json_object_get(fragment, "packet-header-field-class"));
    } else if (string_is(fragment, "type", "clock-class")) {
        const json_t *offset = json_object_get(fragment, "offset-from-origin");
        framing->clocks++;
        framing->frequency = number_at(fragment, "frequency", SECOND);
        framing->offset_seconds = number_at(offset, "seconds", 0);
        framing->offset_cycles = number_at(offset, "cycles", 0);
    } else if (string_is(fragment, "type", "data-stream-class")) {
        FrameLayout layout = framing->header;
        layout.class_id = number_at(fragment, "id", 0);
        add_structure(&layout, aliases, json_object_get(fragment, "packet-context-field-class"));
        g_array_append_val(framing->classes, layout);
    }
}

void ctf2_frame(const GString *text, Framing *framing)
{
    json_auto_t *aliases = json_object();
    g_auto(GStrv) fragments = g_strsplit(text->str, "\x1e", -1);
    for (char **source = fragments; *source; source++) {
        if (strstr(*source, "\"event-record-class\""))
            continue;
        json_auto_t *fragment = json_loads(*source, 0, NULL);
        take_fragment(framing, aliases, fragment);
    }
}

/* A last fragment that is cut, as in a trace still being written, is left out. */
GString *ctf2_rewrite(const GString *text)
{
    const char *last = strrchr(text->str, '\x1e');
    json_error_t error;
    json_auto_t *whole = json_loads(last + 1, JSON_DECODE_INT_AS_REAL, &error);
    GString *out = g_string_new_len(text->str, whole ? (gssize)text->len : last - text->str);

    g_autoptr(GRegex) role =
        g_regex_new("(\"roles\"\\s*:\\s*\\[)\\s*\"data-stream-id\"\\s*\\]", G_REGEX_RAW, 0, NULL);
    g_autofree char *hidden = g_regex_replace(role, out->str, -1, 0, "\\1]", 0, NULL);
    g_string_assign(out, hidden);
    g_string_replace(out, "\"tracer_name\"", "\"" HIDDEN_TRACER_NAME "\"", 1);
    return out;
}
