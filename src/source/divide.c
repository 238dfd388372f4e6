/* Sorts a trace's files into streams, and cuts those into pieces along packet boundaries. */
#include "base/error.h"
#include "source/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_METADATA_BYTES = 256 << 20, PIECE_BYTES = 1 << 20, PIECE_PACKETS = 1024 };

/* A file and its first packet. */
typedef struct {
    uint32_t file;
    uint64_t size;
    uint64_t class, stream;
    Time begin;
} Head;

/* A stream as far as it has been scanned. */
typedef struct {
    Plan *plan;
    uint32_t trace;
    bool started;
    Packet last;
    bool orphans;
} Scan;

/* LTTng calls its streams CHANNEL_CPU, and they are never text. */
static bool looks_like_stream(const char *path, int fd)
{
    char bytes[64];
    ssize_t length = pread(fd, bytes, sizeof bytes, 0);
    return g_regex_match_simple("_[0-9]+$", path, G_REGEX_RAW, 0) &&
           (length <= 0 || !g_utf8_validate(bytes, length, NULL));
}

static bool read_head(Scan *scan, const Trace *trace, uint32_t number, Head *head)
{
    const StreamFile *file = plan_file(scan->plan, number);
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        plan_note_damage(scan->plan, file->shown, "%s", g_strerror(errno));
        scan->orphans = true;
        return false;
    }
    Packet packet;
    PacketStatus status = framing_read(&trace->framing, fd, 0, &packet);
    if (status != PACKET_SOUND && looks_like_stream(file->path, fd)) {
        plan_note_damage(scan->plan, file->shown, "%s",
                         status == PACKET_HEADER_CUT ? "cut short in its first packet"
                         : status == PACKET_FOREIGN  ? "its packets are of another trace"
                                                     : "corrupt from its first packet");
        scan->orphans = true;
    }
    close(fd);
    if (status != PACKET_SOUND)
        return false;
    *head = (Head){number, file->size, packet.layout->class_id,
                   packet_has(&packet, FRAME_INSTANCE) ? packet.value[FRAME_INSTANCE]
                   : packet_has(&packet, FRAME_CPU)    ? packet.value[FRAME_CPU]
                                                       : number,
                   packet.begin};
    return true;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Of two copies of a file, the longer comes first. */
static int compare_heads(gconstpointer first, gconstpointer second)
{
    const Head *a = first, *b = second;
    int order = COMPARE(a->class, b->class);
    order = order ? order : COMPARE(a->stream, b->stream);
    order = order ? order : COMPARE(a->begin, b->begin);
    order = order ? order : COMPARE(b->size, a->size);
    return order ? order : COMPARE(a->file, b->file);
}

static Piece *last_piece(const Plan *plan)
{
    return plan_piece(plan, plan->pieces->len - 1);
}

static void end_lane(Scan *scan)
{
    if (scan->started)
        last_piece(scan->plan)->excerpt.last = true;
    scan->started = false;
}

/* How much a counter of this width has grown; 0 when it went back, as a new session's does. */
static int64_t growth(const Packet *before, const Packet *after, FrameField field)
{
    unsigned bits = 8 * after->layout->fields[field].size;
    uint64_t mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    uint64_t grown = (after->value[field] - (before ? before->value[field] : 0)) & mask;
    return grown <= MIN(mask / 2, UINT64_C(1) << 40) ? (int64_t)grown : 0;
}

static void begin_piece(Scan *scan, const Head *head, uint64_t offset, const Packet *packet)
{
    Plan *plan = scan->plan;
    Piece piece = {
        .offset = offset, .file_size = head->size, .trace = scan->trace, .file = head->file};
    Excerpt *excerpt = &piece.excerpt;
    if (scan->started) {
        excerpt->previous_end = scan->last.end == TIME_MAX ? packet->begin : scan->last.end;
        excerpt->lost_events = growth(&scan->last, packet, FRAME_DISCARDED);
        excerpt->lost_packets = MAX(growth(&scan->last, packet, FRAME_SEQUENCE) - 1, 0);
        piece.begin = MAX(MIN(excerpt->previous_end, packet->begin), last_piece(plan)->begin);
    } else {
        plan->lanes++;
        excerpt->late = packet->value[FRAME_SEQUENCE] > 0;
        excerpt->lost_events = excerpt->late ? 0 : growth(NULL, packet, FRAME_DISCARDED);
        excerpt->orphans = scan->orphans;
        piece.begin = excerpt->late || excerpt->orphans ? TIME_MIN : packet->begin;
        scan->orphans = false;
    }
    excerpt->lane = plan->lanes;
    g_array_append_val(plan->pieces, piece);
}

static void add_packet(Scan *scan, const Head *head, uint64_t offset, const Packet *packet)
{
    Plan *plan = scan->plan;
    Piece *piece = scan->started ? last_piece(plan) : NULL;
    bool full = piece && plan->shortcuts & SHORTCUT_PIECES &&
                (piece->size >= PIECE_BYTES || piece->excerpt.packets >= PIECE_PACKETS);
    /* Babeltrace takes a counter that goes back for a huge loss, so a piece starts there. */
    bool restarted = piece && (packet->value[FRAME_DISCARDED] < scan->last.value[FRAME_DISCARDED] ||
                               packet->value[FRAME_SEQUENCE] < scan->last.value[FRAME_SEQUENCE]);
    if (!piece || piece->file != head->file || full || restarted)
        begin_piece(scan, head, offset, packet);
    piece = last_piece(plan);
    piece->size += MIN(packet->size, head->size - offset);
    piece->excerpt.packets++;
    piece->excerpt.end = MAX(piece->excerpt.end, packet->end);

    bool empty = plan->extent.to == 0;
    plan->extent.from = empty ? packet->begin : MIN(plan->extent.from, packet->begin);
    plan->extent.to =
        MAX(plan->extent.to, (packet->end == TIME_MAX ? packet->begin : packet->end) + 1);
    scan->last = *packet;
    scan->started = true;
}

/* Snapshots and copies repeat packets. */
static bool is_repeat(const Scan *scan, const Packet *packet)
{
    return scan->started && packet_has(packet, FRAME_SEQUENCE) &&
           packet->begin <= scan->last.begin &&
           packet->value[FRAME_SEQUENCE] <= scan->last.value[FRAME_SEQUENCE];
}

static void scan_file(Scan *scan, const Trace *trace, const Head *head)
{
    const StreamFile *file = plan_file(scan->plan, head->file);
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    const char *damage = NULL;
    uint64_t offset = 0;
    bool news = false;
    for (Packet packet; offset < head->size && !damage; offset += damage ? 0 : packet.size) {
        PacketStatus status = framing_read(&trace->framing, fd, offset, &packet);
        if (status != PACKET_SOUND) {
            damage = status == PACKET_HEADER_CUT ? "cut short" : "corrupt";
        } else if (news || !is_repeat(scan, &packet)) {
            if (!news && scan->started && !packet_has(&packet, FRAME_SEQUENCE) &&
                packet.begin < scan->last.begin + (packet.end > packet.begin))
                end_lane(scan); /* it does not go on from the last file */
            news = true;
            add_packet(scan, head, offset, &packet);
            damage = packet.size > head->size - offset ? "cut short" : NULL;
        }
    }
    if (fd >= 0)
        close(fd);
    if (damage && news) {
        last_piece(scan->plan)->cut = true;
        plan_note_damage(scan->plan, file->shown, "%s in the packet at byte %" G_GUINT64_FORMAT,
                         damage, offset);
    }
}

static void divide_by_packets(Plan *plan, uint32_t number, const Trace *trace)
{
    Scan scan = {.plan = plan, .trace = number};
    g_autoptr(GArray) heads = g_array_new(FALSE, FALSE, sizeof(Head));
    for (guint i = 0; i < trace->files->len; i++) {
        Head head;
        if (read_head(&scan, trace, GPOINTER_TO_UINT(trace->files->pdata[i]), &head))
            g_array_append_val(heads, head);
    }
    g_array_sort(heads, compare_heads);
    for (guint i = 0; i < heads->len; i++) {
        const Head *head = &g_array_index(heads, Head, i);
        if (i && (head->class != head[-1].class || head->stream != head[-1].stream))
            end_lane(&scan);
        scan_file(&scan, trace, head);
    }
    end_lane(&scan);
}

static void divide_by_files(Plan *plan, uint32_t number, const Trace *trace)
{
    for (guint i = 0; i < trace->files->len; i++) {
        uint32_t file = GPOINTER_TO_UINT(trace->files->pdata[i]);
        uint64_t size = plan_file(plan, file)->size;
        Piece piece = {.excerpt = {.lane = ++plan->lanes, .last = true},
                       .size = size,
                       .file_size = size,
                       .trace = number,
                       .file = file};
        g_array_append_val(plan->pieces, piece);
    }
}

bool plan_divide(Plan *plan, GError **error)
{
    for (guint i = 0; i < plan->traces->len; i++) {
        Trace *trace = plan->traces->pdata[i];
        g_autofree char *path = g_build_filename(trace->folder, "metadata", NULL);
        if (!(trace->text = metadata_read(path, MAX_METADATA_BYTES, error)))
            return false;
        if (metadata_format(trace->text) == METADATA_JSON && !graph_reads_ctf2())
            return fail(error,
                        "%s is CTF 2, which needs Babeltrace 2.1; this lttngtop runs on %u.%u",
                        trace->shown, bt_version_get_major(), bt_version_get_minor());
        framing_init(&trace->framing);
        metadata_frame(trace->text, &trace->framing);
        (framing_is_usable(&trace->framing) ? divide_by_packets : divide_by_files)(plan, i, trace);
    }
    return true;
}
