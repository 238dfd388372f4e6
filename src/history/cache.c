#include "history/cache.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define CACHE_LIMIT (INT64_C(2) << 30)
#define KEPT_SUFFIX ".history"
#define PART_SUFFIX ".part"
enum { MAX_FILES = 256, ABANDONED_SECONDS = 10 };

struct Cache {
    char *folder, *path;
    char *label; /* what the file must have been made from, and by */
    char *part;  /* the file being written */
};

typedef struct {
    Time begin, end;
    Section names, series, arrays[CATALOG_ARRAYS], blocks[2];
} Contents;

static bool is_inside_a_trace(const char *folder)
{
    g_autofree char *path = g_strdup(folder);
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
        if (path_is_in_trace(path))
            return true;
    }
    return false;
}

Cache *cache_open(const Inputs *inputs)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), PACKAGE, NULL);
    GStatBuf program = {0}; /* any other build may conclude or store things differently */
    if (!inputs_fingerprint(inputs) || !g_path_is_absolute(folder) || is_inside_a_trace(folder))
        return NULL;
    g_stat("/proc/self/exe", &program);
    Cache *cache = g_new0(Cache, 1);
    cache->path = g_strdup_printf("%s/%.32s" KEPT_SUFFIX, folder, inputs_identity(inputs));
    cache->folder = g_steal_pointer(&folder);
    cache->label = g_strdup_printf("%s %jd %jd %s %s", PACKAGE_VERSION, (intmax_t)program.st_size,
                                   (intmax_t)program.st_mtime, inputs_identity(inputs),
                                   inputs_fingerprint(inputs));
    return cache;
}

void cache_close(Cache *cache)
{
    if (cache->part)
        g_unlink(cache->part);
    g_free(cache->part);
    g_free(cache->label);
    g_free(cache->path);
    g_free(cache->folder);
    g_free(cache);
}

static Section put_array(Store *store, GArray *array)
{
    return store_put(store, array->data, (size_t)array->len * g_array_get_element_size(array),
                     PACK_REPEATS);
}

static void get_array(Store *store, Section section, GArray *array)
{
    g_array_append_vals(g_array_set_size(array, 0), store_get(store, section),
                        section.raw_size / g_array_get_element_size(array));
}

History *cache_load(Cache *cache, Catalog *catalog)
{
    int fd = open(cache->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    Section root;
    Store *store = fd >= 0 ? store_reopen(fd, cache->label, &root) : NULL;
    if (!store)
        return NULL;
    futimens(fd, NULL); /* the least recently used goes first */
    Contents contents;
    memcpy(&contents, store_get(store, root), sizeof contents);
    catalog->begin = contents.begin;
    catalog->end = contents.end;

    const char *names = (const char *)store_get(store, contents.names);
    for (const char *at = names; at < names + contents.names.raw_size; at += strlen(at) + 1)
        names_append(catalog->names, at);
    keyset_load(&catalog->series, store_get(store, contents.series),
                contents.series.raw_size / sizeof(Key));
    GArray *arrays[CATALOG_ARRAYS];
    catalog_list_arrays(catalog, arrays);
    for (int i = 0; i < CATALOG_ARRAYS; i++)
        get_array(store, contents.arrays[i], arrays[i]);

    History *history = history_new(catalog, store, 0);
    for (int i = 0; i < 2; i++)
        get_array(store, contents.blocks[i], history->logs[i].blocks);
    return history;
}

int cache_begin(Cache *cache)
{
    GStatBuf folder;
    if (g_mkdir_with_parents(cache->folder, 0700) != 0 || g_stat(cache->folder, &folder) != 0 ||
        folder.st_uid != geteuid() || (folder.st_mode & 077 && g_chmod(cache->folder, 0700) != 0))
        return -1;
    g_autofree char *part = g_build_filename(cache->folder, "XXXXXX" PART_SUFFIX, NULL);
    int fd = g_mkstemp_full(part, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0) {
        flock(fd, LOCK_EX | LOCK_NB); /* tells others that it is not abandoned */
        cache->part = g_steal_pointer(&part);
    }
    return fd;
}

typedef struct {
    char *path;
    GStatBuf status;
} Entry;

static int compare_newest_first(gconstpointer a, gconstpointer b)
{
    struct timespec first = ((const Entry *)a)->status.st_mtim,
                    second = ((const Entry *)b)->status.st_mtim;
    int order = (first.tv_sec < second.tv_sec) - (first.tv_sec > second.tv_sec);
    return order ? order : (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

static void remove_if_abandoned(const Entry *entry)
{
    int fd = open(entry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    if (time(NULL) - entry->status.st_mtime > ABANDONED_SECONDS &&
        flock(fd, LOCK_EX | LOCK_NB) == 0)
        g_unlink(entry->path);
    close(fd);
}

static void trim(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        Entry entry = {.path = g_build_filename(folder, name, NULL)};
        if (g_lstat(entry.path, &entry.status) == 0)
            g_array_append_val(entries, entry);
        else
            g_free(entry.path);
    }
    g_array_sort(entries, compare_newest_first);
    int64_t bytes = 0;
    for (guint i = 0, files = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        if (g_str_has_suffix(entry->path, PART_SUFFIX)) {
            remove_if_abandoned(entry);
        } else if (files == MAX_FILES || entry->status.st_size > CACHE_LIMIT - bytes) {
            g_unlink(entry->path);
        } else {
            bytes += entry->status.st_size;
            files++;
        }
        g_free(entry->path);
    }
}

void cache_keep(Cache *cache, History *history)
{
    if (!cache->part)
        return;
    const Catalog *catalog = history->catalog;
    Store *store = history->store;
    history_flush(history);
    Contents contents = {.begin = catalog->begin, .end = catalog->end};

    g_autoptr(GString) names = g_string_new(NULL);
    for (Name name = 1; name < names_count(catalog->names); name++)
        g_string_append_c(g_string_append(names, catalog_text(catalog, name)), '\0');
    contents.names = store_put(store, names->str, names->len, PACK_REPEATS);
    contents.series =
        store_put(store, catalog->series.keys, catalog->series.count * sizeof(Key), PACK_REPEATS);
    GArray *arrays[CATALOG_ARRAYS];
    catalog_list_arrays(catalog, arrays);
    for (int i = 0; i < CATALOG_ARRAYS; i++)
        contents.arrays[i] = put_array(store, arrays[i]);
    for (int i = 0; i < 2; i++)
        contents.blocks[i] = put_array(store, history->logs[i].blocks);

    if (!store_seal(store, store_put(store, &contents, sizeof contents, PACK_REPEATS),
                    cache->label) ||
        g_rename(cache->part, cache->path) != 0)
        g_unlink(cache->part);
    g_clear_pointer(&cache->part, g_free);
    trim(cache->folder);
}
