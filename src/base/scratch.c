#include "base/scratch.h"

#include "base/error.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/statvfs.h>

static char *make_in(const char *parent, uint64_t room)
{
    struct statvfs disk;
    if (statvfs(parent, &disk) != 0)
        return NULL;
    if (disk.f_blocks && (uint64_t)disk.f_bavail * disk.f_frsize < room) {
        errno = ENOSPC;
        return NULL;
    }
    g_autofree char *path = g_canonicalize_filename("lttngtop-XXXXXX", parent);
    return g_mkdtemp(path) ? g_steal_pointer(&path) : NULL;
}

char *scratch_new(uint64_t room, GError **error)
{
    g_autofree char *usual = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    char *path = make_in(usual, room);
    int cause = errno;
    if (!path)
        path = make_in("/dev/shm", room);
    if (!path)
        g_set_error(error, TOP_ERROR, STATUS_FAILED, "cannot make a temporary folder in %s: %s",
                    usual, g_strerror(cause));
    return path;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    (void)remove(path);
    return 0;
}

void scratch_remove(const char *path)
{
    if (path)
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
