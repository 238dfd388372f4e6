/*
 * Where packets begin and end in a stream file, and what their headers say.
 * That is all we read of CTF ourselves: enough to hand Babeltrace any run of packets.
 */
#pragma once

#include "base/time.h"

typedef enum {
    FRAME_MAGIC,
    FRAME_UUID,
    FRAME_CLASS,
    FRAME_INSTANCE,
    FRAME_BEGIN,
    FRAME_END,
    FRAME_CONTENT_BITS,
    FRAME_TOTAL_BITS,
    FRAME_SEQUENCE,
    FRAME_DISCARDED,
    FRAME_CPU,
    FRAME_FIELDS,
    FRAME_OTHER = FRAME_FIELDS
} FrameField;

/* A packet's header and context, as far as their fields have fixed places. */
typedef struct {
    uint64_t class_id;
    struct {
        uint16_t offset;
        uint8_t size; /* 0 when the field is absent */
        bool big_endian;
    } fields[FRAME_FIELDS];
    uint32_t bits;
    bool irregular; /* a field has no fixed place */
} FrameLayout;

typedef struct {
    FrameLayout header;
    GArray *classes; /* of FrameLayout: the header, then a stream class's context */
    uint8_t uuid[16];
    bool has_uuid;
    unsigned clocks;
    uint64_t frequency;
    int64_t offset_seconds, offset_cycles;
} Framing;

void framing_init(Framing *framing);
void framing_clear(Framing *framing);

/* Both describe the next member of a header or context. Sizes and alignments are in bits. */
void frame_layout_align(FrameLayout *layout, uint64_t alignment);
void frame_layout_add(FrameLayout *layout, FrameField field, uint64_t size, bool big_endian);

/* Whether packets can be found and dated without decoding them. */
bool framing_is_usable(const Framing *framing);

typedef struct {
    uint64_t value[FRAME_FIELDS]; /* 0 where absent */
    const FrameLayout *layout;
    uint64_t size, content_size; /* in bytes */
    Time begin, end;
} Packet;

typedef enum { PACKET_SOUND, PACKET_HEADER_CUT, PACKET_CORRUPT, PACKET_FOREIGN } PacketStatus;

PacketStatus framing_read(const Framing *framing, int fd, uint64_t offset, Packet *packet);

static inline bool packet_has(const Packet *packet, FrameField field)
{
    return packet->layout->fields[field].size != 0;
}
