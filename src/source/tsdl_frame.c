/* Finds the layout of packet headers in CTF 1.8 metadata. */
#include "source/metadata.h"
#include "source/tsdl.h"

#include <string.h>

static const char *const field_names[FRAME_FIELDS] = {
    [FRAME_MAGIC] = "magic",
    [FRAME_UUID] = "uuid",
    [FRAME_CLASS] = "stream_id",
    [FRAME_INSTANCE] = "stream_instance_id",
    [FRAME_BEGIN] = "timestamp_begin",
    [FRAME_END] = "timestamp_end",
    [FRAME_CONTENT_BITS] = "content_size",
    [FRAME_TOTAL_BITS] = "packet_size",
    [FRAME_SEQUENCE] = "packet_seq_num",
    [FRAME_DISCARDED] = "events_discarded",
    [FRAME_CPU] = "cpu_id",
};

static FrameField field_named(Span name)
{
    name.begin += name.begin < name.end && *name.begin == '_';
    FrameField field = 0;
    while (field < FRAME_FIELDS && !span_is(name, field_names[field]))
        field++;
    return field;
}

static void add_structure(FrameLayout *layout, GHashTable *aliases, Span type, bool big_endian)
{
    if (!type.begin)
        return;
    type = tsdl_resolve(aliases, type);
    Span body = tsdl_body(type);
    if (!body.begin) {
        layout->irregular = true;
        return;
    }
    const char *stated = memchr(body.end, '(', type.end - body.end);
    uint64_t alignment = stated ? g_ascii_strtoull(stated + 1, NULL, 0) : 1;
    for (Span rest = body, statement; tsdl_next(&rest, &statement);) {
        uint64_t own = tsdl_member(aliases, statement).integer.alignment;
        alignment = MAX(alignment, own);
    }
    frame_layout_align(layout, alignment);

    for (Span rest = body, statement; tsdl_next(&rest, &statement);) {
        TsdlMember member = tsdl_member(aliases, statement);
        TsdlInteger integer = member.integer;
        frame_layout_align(layout, integer.alignment);
        layout->irregular |= member.array && integer.alignment > integer.size;
        frame_layout_add(layout, field_named(member.name), integer.size * member.length,
                         integer.order ? integer.order == 'b' : big_endian);
    }
}

static bool read_uuid(Span text, uint8_t uuid[16])
{
    unsigned digits = 0;
    for (const char *at = text.begin; at < text.end && digits < 32; at++) {
        if (g_ascii_isxdigit(*at)) {
            uuid[digits / 2] = (uint8_t)(uuid[digits / 2] << 4 | g_ascii_xdigit_value(*at));
            digits++;
        }
    }
    return digits == 32;
}

void tsdl_frame(const GString *text, Framing *framing)
{
    g_autoptr(GHashTable) aliases = tsdl_aliases_new();
    bool big_endian = false, has_trace = false;
    for (Span rest = {text->str, text->str + text->len}, statement; tsdl_next(&rest, &statement);) {
        Span keyword = tsdl_keyword(statement), body = tsdl_body(statement);
        if (span_is(keyword, "trace")) {
            has_trace = true;
            big_endian = !span_is(tsdl_value(body, "byte_order"), "le");
            framing->has_uuid = read_uuid(tsdl_value(body, "uuid"), framing->uuid);
            add_structure(&framing->header, aliases, tsdl_value(body, "packet.header"), big_endian);
        } else if (span_is(keyword, "clock")) {
            framing->clocks++;
            framing->frequency = tsdl_number(body, "freq", SECOND);
            framing->offset_seconds = tsdl_number(body, "offset_s", 0);
            framing->offset_cycles = tsdl_number(body, "offset", 0);
        } else if (span_is(keyword, "stream")) {
            FrameLayout layout = framing->header;
            layout.class_id = tsdl_number(body, "id", 0);
            layout.irregular |= !has_trace;
            add_structure(&layout, aliases, tsdl_value(body, "packet.context"), big_endian);
            g_array_append_val(framing->classes, layout);
        } else {
            tsdl_declare(aliases, statement);
        }
    }
}
