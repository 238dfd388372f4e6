#include "source/archive.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/scratch.h"
#include "base/units.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MAX_BYTES (INT64_C(64) << 30)
#define SPARE_BYTES (INT64_C(16) << 20) /* that unpacking leaves free */
enum { MAX_MEMBERS = 1000000, BLOCK_BYTES = 256 * 1024 };

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
    Archive *archive;
    const char *folder;
    int64_t room, written;
} Unpacking;

static Archive *open_archive(const char *path)
{
    Archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    if (archive_read_open_filename(archive, path, BLOCK_BYTES) != ARCHIVE_OK)
        g_clear_pointer(&archive, archive_read_free);
    return archive;
}

bool archive_recognise(const char *path)
{
    g_autoptr(Archive) archive = open_archive(path);
    return archive != NULL;
}

static bool fail_reading(Archive *archive, GError **error)
{
    const char *cause = archive_error_string(archive);
    return fail(error, "%s", cause ? cause : "it is damaged");
}

/* Where a member goes; NULL when that would be outside the folder. No link is ever made there. */
static char *place_of(const Unpacking *unpacking, const char *name)
{
    if (!name)
        return NULL;
    g_autofree char *joined = g_build_filename(unpacking->folder, name, NULL);
    g_autofree char *path = g_canonicalize_filename(joined, NULL);
    bool inside =
        g_str_has_prefix(path, unpacking->folder) && path[strlen(unpacking->folder)] == '/';
    return inside ? g_steal_pointer(&path) : NULL;
}

static bool has_room(const Unpacking *unpacking, int64_t size, GError **error)
{
    if (size <= unpacking->room - unpacking->written)
        return true;
    if (size > MAX_BYTES - unpacking->written)
        return fail(error, "it holds more than the limit of %s; unpack it yourself",
                    units_bytes(MAX_BYTES).text);
    return fail(error, "it holds more than the %s that are free; set TMPDIR to a larger disk",
                units_bytes(unpacking->room).text);
}

static bool copy_data(Unpacking *unpacking, int fd, GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    for (la_ssize_t length; (length = archive_read_data(unpacking->archive, block, BLOCK_BYTES));) {
        if (length < 0)
            return fail_reading(unpacking->archive, error);
        if (interrupt_pending())
            return fail(error, "interrupted");
        if (!has_room(unpacking, length, error))
            return false;
        errno = ENOSPC;
        if (write(fd, block, length) != length)
            return fail(error, "%s", g_strerror(errno));
        unpacking->written += length;
    }
    return true;
}

static bool unpack_member(Unpacking *unpacking, struct archive_entry *entry, GError **error)
{
    g_autofree char *path = place_of(unpacking, archive_entry_pathname(entry));
    g_autofree char *twin = place_of(unpacking, archive_entry_hardlink(entry));
    if (!path || (archive_entry_filetype(entry) != AE_IFREG && !twin))
        return true;
    if (!has_room(unpacking, archive_entry_size(entry), error))
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0700) != 0)
        return fail(error, "%s", g_strerror(errno));
    if (twin)
        return link(twin, path) == 0 || errno == ENOENT || errno == EEXIST ||
               fail(error, "%s", g_strerror(errno));
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail(error, "%s", g_strerror(errno));
    bool copied = copy_data(unpacking, fd, error);
    close(fd);
    return copied;
}

static bool unpack_all(const char *path, const char *folder, GError **error)
{
    g_autoptr(Archive) archive = open_archive(path);
    struct statvfs disk;
    if (!archive || statvfs(folder, &disk) != 0)
        return fail(error, "%s", g_strerror(errno));
    int64_t free_bytes = (int64_t)disk.f_bavail * (int64_t)disk.f_frsize - SPARE_BYTES;
    Unpacking unpacking = {archive, folder, disk.f_blocks ? MIN(free_bytes, MAX_BYTES) : MAX_BYTES,
                           0};
    for (unsigned members = 0; members < MAX_MEMBERS; members++) {
        struct archive_entry *entry;
        int status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_reading(archive, error);
        if (!unpack_member(&unpacking, entry, error))
            return false;
    }
    return fail(error, "it has more than the limit of %s members", units_count(MAX_MEMBERS).text);
}

char *archive_unpack(const char *path, const char *shown, GError **error)
{
    char *folder = scratch_new(2 * SPARE_BYTES, error);
    if (folder && !unpack_all(path, folder, error)) {
        g_prefix_error(error, "cannot unpack %s: ", shown);
        scratch_remove(folder);
        g_clear_pointer(&folder, g_free);
    }
    return folder;
}
