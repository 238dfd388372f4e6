#include "source/framing.h"

#include <babeltrace2/babeltrace.h>
#include <string.h>
#include <unistd.h>

enum { FRAME_MAX_BYTES = 512 };
#define CTF_MAGIC UINT32_C(0xc1fc1fc1)

void framing_init(Framing *framing)
{
    *framing =
        (Framing){.classes = g_array_new(FALSE, FALSE, sizeof(FrameLayout)), .frequency = SECOND};
}

void framing_clear(Framing *framing)
{
    g_clear_pointer(&framing->classes, g_array_unref);
}

void frame_layout_align(FrameLayout *layout, uint64_t alignment)
{
    if (alignment == 0 || alignment > 8 * FRAME_MAX_BYTES)
        layout->irregular = true;
    else
        layout->bits = (layout->bits + alignment - 1) / alignment * alignment;
}

void frame_layout_add(FrameLayout *layout, FrameField field, uint64_t size, bool big_endian)
{
    bool fits = size > 0 && size <= 8 * FRAME_MAX_BYTES - MIN(layout->bits, 8 * FRAME_MAX_BYTES);
    bool readable =
        size % 8 == 0 && layout->bits % 8 == 0 && (field == FRAME_UUID ? size == 128 : size <= 64);
    if (!fits || (field != FRAME_OTHER && !readable)) {
        layout->irregular = true;
        return;
    }
    if (field != FRAME_OTHER) {
        layout->fields[field].offset = layout->bits / 8;
        layout->fields[field].size = size / 8;
        layout->fields[field].big_endian = big_endian;
    }
    layout->bits += size;
}

bool framing_is_usable(const Framing *framing)
{
    for (guint i = 0; i < framing->classes->len; i++) {
        const FrameLayout *layout = &g_array_index(framing->classes, FrameLayout, i);
        if (layout->irregular || !layout->fields[FRAME_TOTAL_BITS].size ||
            layout->fields[FRAME_BEGIN].size != 8 || layout->fields[FRAME_END].size != 8)
            return false;
    }
    return framing->classes->len && framing->clocks <= 1 && framing->frequency > 0 &&
           framing->frequency <= INT64_MAX;
}

static uint64_t value_of(const FrameLayout *layout, FrameField field, const uint8_t *bytes)
{
    unsigned size = MIN(layout->fields[field].size, 8);
    uint64_t value = 0;
    bytes += layout->fields[field].offset;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[layout->fields[field].big_endian ? i : size - 1 - i];
    return value;
}

static bool convert(const Framing *framing, uint64_t cycles, Time *time)
{
    int64_t frequency = (int64_t)framing->frequency;
    int64_t rest = framing->offset_cycles % frequency, seconds;
    if (__builtin_add_overflow(framing->offset_seconds,
                               framing->offset_cycles / frequency - (rest < 0), &seconds))
        return false;
    if (bt_util_clock_cycles_to_ns_from_origin(cycles, frequency, seconds,
                                               rest < 0 ? rest + frequency : rest, time) != 0) {
        bt_current_thread_clear_error();
        return false;
    }
    *time = MAX(*time, TIME_MIN);
    return *time < TIME_MAX;
}

static const FrameLayout *layout_of(const Framing *framing, const uint8_t *bytes)
{
    uint64_t id = value_of(&framing->header, FRAME_CLASS, bytes);
    for (guint i = 0; i < framing->classes->len; i++) {
        const FrameLayout *layout = &g_array_index(framing->classes, FrameLayout, i);
        if (layout->class_id == id || !layout->fields[FRAME_CLASS].size)
            return layout;
    }
    return NULL;
}

PacketStatus framing_read(const Framing *framing, int fd, uint64_t offset, Packet *packet)
{
    const FrameLayout *header = &framing->header;
    uint8_t bytes[FRAME_MAX_BYTES] = {0};
    ssize_t length = pread(fd, bytes, sizeof bytes, (off_t)offset);
    if (header->fields[FRAME_MAGIC].size && value_of(header, FRAME_MAGIC, bytes) != CTF_MAGIC)
        return length < 4 ? PACKET_HEADER_CUT : PACKET_CORRUPT;
    if (length * 8 < header->bits)
        return PACKET_HEADER_CUT;
    if (framing->has_uuid && header->fields[FRAME_UUID].size &&
        memcmp(bytes + header->fields[FRAME_UUID].offset, framing->uuid, 16) != 0)
        return PACKET_FOREIGN;
    const FrameLayout *layout = packet->layout = layout_of(framing, bytes);
    if (!layout)
        return PACKET_CORRUPT;
    if (length * 8 < layout->bits)
        return PACKET_HEADER_CUT;

    for (FrameField field = 0; field < FRAME_FIELDS; field++)
        packet->value[field] = value_of(layout, field, bytes);
    uint64_t total = packet->value[FRAME_TOTAL_BITS];
    uint64_t content =
        packet_has(packet, FRAME_CONTENT_BITS) ? packet->value[FRAME_CONTENT_BITS] : total;
    if (total % 8 || total > INT64_MAX || content > total || content < layout->bits ||
        !convert(framing, packet->value[FRAME_BEGIN], &packet->begin))
        return PACKET_CORRUPT;
    packet->size = total / 8;
    packet->content_size = content / 8 + (content % 8 != 0);
    /* A packet that lttng-crash saved was never closed, and has no end. */
    if (!convert(framing, packet->value[FRAME_END], &packet->end) || packet->end < packet->begin)
        packet->end = TIME_MAX;
    return PACKET_SOUND;
}
