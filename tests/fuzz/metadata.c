/* Fuzzes what we read of CTF ourselves. The input is metadata, then a NUL and a stream file. */
#include "source/metadata.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int file_holding(const uint8_t *data, size_t size)
{
    int fd = memfd_create("fuzz", 0);
    if (write(fd, data, size) != (ssize_t)size)
        g_error("cannot write to a memory file");
    return fd;
}

static void walk_packets(const Framing *framing, const uint8_t *data, size_t size)
{
    int fd = file_holding(data, size);
    Packet packet;
    for (uint64_t at = 0; at < size && framing_read(framing, fd, at, &packet) == PACKET_SOUND;
         at += packet.size) {
        g_assert(packet.size > 0 && packet.content_size <= packet.size);
        g_assert(packet.begin >= TIME_MIN && packet.end <= TIME_MAX);
    }
    close(fd);
}

static GString *read_metadata(const uint8_t *data, size_t size)
{
    int fd = file_holding(data, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    GString *text = metadata_read(path, SIZE_MAX, NULL);
    close(fd);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t length = size > 0 && data[0] == 'W' ? size : strnlen((const char *)data, size);
    g_autoptr(GString) text = read_metadata(data, length);
    if (!text || metadata_format(text) == METADATA_UNKNOWN)
        return 0;

    g_free(metadata_identity(text));
    g_string_free(metadata_rewrite(text, SLIM_NAMES), TRUE);
    g_string_free(metadata_rewrite(text, SLIM_UNREAD), TRUE);

    Framing framing;
    framing_init(&framing);
    metadata_frame(text, &framing);
    if (framing_is_usable(&framing) && length < size)
        walk_packets(&framing, data + length + 1, size - length - 1);
    framing_clear(&framing);
    return 0;
}
