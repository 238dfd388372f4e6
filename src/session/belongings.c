#include "session/belongings.h"

#include "base/scratch.h"
#include "session/control.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define OWNER_FILE "owner"
#define MOST_BYTES (UINT64_C(1) << 30)
#define LEAST_BYTES (UINT64_C(16) << 20)
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

static unsigned pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? (unsigned)status.st_ino : FIRST_PID_NAMESPACE;
}

bool belongings_in_first_namespace(void)
{
    return pid_namespace() == FIRST_PID_NAMESPACE;
}

/* Only of names that start with this can we tell whether their process lives. */
static char *our_prefix(void)
{
    return g_strdup_printf("lttngtop-%u-%x-", geteuid(), pid_namespace());
}

/* The time at which it started tells it from a later process with its id. NULL if it has ended. */
static char *name_of(int pid)
{
    enum { STATE = 0, START_TIME = 19 }; /* among the fields after the name */
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *line = NULL;
    const char *name_end = g_file_get_contents(path, &line, NULL, NULL) ? strrchr(line, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= START_TIME || *fields[STATE] == 'Z')
        return NULL;
    g_autofree char *prefix = our_prefix();
    return g_strdup_printf("%s%d-%s", prefix, pid, fields[START_TIME]);
}

char *belongings_name(void)
{
    char *name = name_of(getpid());
    return name ? name : g_strdup_printf("lttngtop-%d", getpid());
}

static bool is_abandoned(const char *name)
{
    g_autofree char *prefix = our_prefix();
    if (!g_str_has_prefix(name, prefix) || access("/proc/self/stat", R_OK) != 0)
        return false;
    g_autofree char *owner = g_strndup(name, strcspn(name, "."));
    g_autofree char *living = name_of((int)g_ascii_strtoll(name + strlen(prefix), NULL, 10));
    return g_strcmp0(owner, living) != 0;
}

char *belongings_folder(uint64_t *limit, GError **error)
{
    char *folder = scratch_new(2 * LEAST_BYTES, error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, OWNER_FILE, NULL);
    g_autofree char *name = belongings_name();
    g_file_set_contents_full(path, name, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    struct statvfs disk;
    *limit = statvfs(folder, &disk) == 0 && disk.f_blocks
                 ? CLAMP((uint64_t)disk.f_bavail * disk.f_frsize / 4, LEAST_BYTES, MOST_BYTES)
                 : MOST_BYTES / 4;
    return folder;
}

void belongings_disown(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, OWNER_FILE, NULL);
    unlink(path);
}

static void sweep_folders(const char *parent)
{
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(entry, "lttngtop-"))
            continue;
        g_autofree char *folder = g_build_filename(parent, entry, NULL);
        g_autofree char *path = g_build_filename(folder, OWNER_FILE, NULL);
        g_autofree char *owner = NULL;
        struct stat status;
        if (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
            !(status.st_mode & 077) && g_file_get_contents(path, &owner, NULL, NULL) &&
            is_abandoned(owner))
            scratch_remove(folder);
    }
}

void belongings_sweep(void)
{
    g_auto(GStrv) sessions = control_sessions(false);
    for (char **name = sessions; *name; name++) {
        if (is_abandoned(*name))
            control_destroy(*name);
    }
    const char *parents[] = {g_get_tmp_dir(), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++)
        sweep_folders(parents[i]);
}
