#include "source/stage.h"

#include "base/error.h"

#include <babeltrace2/babeltrace.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* LTTng's index format, version 1.0. All of it is big-endian. */
typedef struct {
    uint32_t magic, major, minor, entry_size;
} IndexHeader;

typedef struct {
    uint64_t offset, packet_bits, content_bits, begin, end, discarded, class;
} IndexEntry;

static bool write_file(const char *path, const void *bytes, size_t size, GError **error)
{
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                    error);
}

bool stage_begin(const char *folder, const char *metadata, GError **error)
{
    g_autofree char *index = g_build_filename(folder, "index", NULL);
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    if (g_mkdir_with_parents(index, 0700) != 0)
        return fail(error, "cannot make %s: %s", index, g_strerror(errno));
    return write_file(path, metadata, strlen(metadata), error);
}

bool stage_is_unchanged(const char *path, const Piece *piece)
{
    struct stat status;
    return stat(path, &status) == 0 && (uint64_t)status.st_size == piece->file_size;
}

/* Babeltrace 2.1 reads ahead as far as an index says, and aborts if that is past the file's end. */
static bool must_stay_inside(const Piece *piece)
{
    return piece->offset > 0 && (bt_version_get_major() > 2 || bt_version_get_minor() > 0);
}

static void add_entry(GByteArray *index, uint64_t offset, uint64_t size, uint64_t begin)
{
    IndexEntry entry = {.offset = GUINT64_TO_BE(offset),
                        .packet_bits = GUINT64_TO_BE(8 * size),
                        .content_bits = GUINT64_TO_BE(8 * size),
                        .begin = GUINT64_TO_BE(begin),
                        .end = GUINT64_TO_BE(begin)};
    g_byte_array_append(index, (guint8 *)&entry, sizeof entry);
}

/*
 * Babeltrace accepts an index only if its sizes add up to the file's, so the last packet takes
 * the rest. The piece's reader stops at the end of that packet. Where the rest must stay inside
 * the file, a further entry stands for what precedes the piece, and holds no packet.
 */
static GByteArray *make_index(int fd, const Framing *framing, const Piece *piece, bool linked)
{
    IndexHeader header = {GUINT32_TO_BE(0xc1f1dcc1), GUINT32_TO_BE(1), 0,
                          GUINT32_TO_BE(sizeof(IndexEntry))};
    GByteArray *index = g_byte_array_append(g_byte_array_new(), (guint8 *)&header, sizeof header);
    uint64_t at = 0;
    for (uint32_t i = 0; i < piece->excerpt.packets; i++) {
        Packet packet = {0};
        bool last = framing_read(framing, fd, piece->offset + at, &packet) != PACKET_SOUND ||
                    i + 1 == piece->excerpt.packets || packet.size >= piece->size - at;
        uint64_t size = last ? (linked ? piece->file_size : piece->size) - at : packet.size;
        uint64_t offset = (linked ? piece->offset : 0) + at;
        uint64_t filler = last && linked && must_stay_inside(piece) ? piece->offset : 0;
        add_entry(index, offset, size - filler, packet.value[FRAME_BEGIN]);
        if (filler)
            add_entry(index, MAX(offset + 1, piece->file_size - filler), filler,
                      packet.value[FRAME_BEGIN]);
        at += size;
        if (last)
            break;
    }
    return index;
}

static bool copy_piece(int fd, const Piece *piece, const char *path)
{
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        return false;
    off_t at = (off_t)piece->offset, end = (off_t)(piece->offset + piece->size);
    errno = ENODATA;
    while (at < end && sendfile(copy, fd, &at, end - at) > 0)
        continue;
    return close(copy) == 0 && at == end;
}

/* Babeltrace can find the packets of a whole, sound file itself, which saves making a file. */
static bool needs_index(const Piece *piece)
{
    return piece->excerpt.packets &&
           (piece->size != piece->file_size || piece->cut || piece->excerpt.end == TIME_MAX);
}

bool stage_add(const char *folder, const char *name, const char *path, const Framing *framing,
               const Piece *piece, bool *linked, GError **error)
{
    g_autofree char *staged = g_build_filename(folder, name, NULL);
    g_autofree char *index_path = g_strdup_printf("%s/index/%s.idx", folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    *linked = stage_is_unchanged(path, piece) && !(piece->cut && must_stay_inside(piece));
    bool placed = fd >= 0 && (*linked ? symlink(path, staged) == 0 : copy_piece(fd, piece, staged));
    if (!placed) {
        g_set_error(error, TOP_ERROR, STATUS_FAILED, "%s", g_strerror(errno));
    } else if (needs_index(piece)) {
        g_autoptr(GByteArray) index = make_index(fd, framing, piece, *linked);
        placed = write_file(index_path, index->data, index->len, error);
    }
    if (fd >= 0)
        close(fd);
    if (!placed)
        unlink(staged);
    return placed;
}
