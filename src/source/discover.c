/* Finds traces and their stream files. Reads no more of them than tells them apart. */
#include "base/error.h"
#include "source/plan.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { IDENTITY_BYTES = 16 * 1024, MAX_DEPTH = 64 };

typedef struct {
    Plan *plan;
    unsigned traces;
    char *refusal; /* the first folder or file that could not be read */
} Search;

static void trace_free(Trace *trace)
{
    if (trace->text)
        g_string_free(trace->text, TRUE);
    framing_clear(&trace->framing);
    g_ptr_array_unref(trace->files);
    g_free(trace->folder);
    g_free(trace->shown);
    g_free(trace);
}

static void file_clear(StreamFile *file)
{
    g_free(file->path);
    g_free(file->shown);
}

Plan *plan_new(void)
{
    static const GDebugKey keys[] = {{"pieces", SHORTCUT_PIECES}, {"metadata", SHORTCUT_METADATA}};
    const char *wanted = g_getenv("LTTNGTOP_SHORTCUTS");
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .shortcuts = g_parse_debug_string(wanted ? wanted : "all", keys, G_N_ELEMENTS(keys)),
        .traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free),
        .files = g_array_new(FALSE, FALSE, sizeof(StreamFile)),
        .pieces = g_array_new(FALSE, FALSE, sizeof(Piece)),
        .damage = g_ptr_array_new_with_free_func(g_free),
        .by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .fingerprint = g_checksum_new(G_CHECKSUM_SHA256),
    };
    g_array_set_clear_func(plan->files, (GDestroyNotify)file_clear);
    g_checksum_update(plan->fingerprint, (guchar *)&plan->shortcuts, sizeof plan->shortcuts);
    return plan;
}

void plan_free(Plan *plan)
{
    g_ptr_array_unref(plan->traces);
    g_array_unref(plan->files);
    g_array_unref(plan->pieces);
    g_ptr_array_unref(plan->damage);
    g_hash_table_unref(plan->by_identity);
    g_hash_table_unref(plan->visited);
    g_clear_pointer(&plan->fingerprint, g_checksum_free);
    g_free(plan);
}

void plan_note_damage(Plan *plan, const char *shown, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(plan->damage, g_strconcat(shown, ": ", cause, NULL));
}

void plan_remember(Plan *plan, const char *path, const struct stat *status)
{
    int64_t facts[] = {status->st_size,         (int64_t)status->st_ino, status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec, status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    if (!plan->fingerprint)
        return;
    g_checksum_update(plan->fingerprint, (const guchar *)path, (gssize)strlen(path) + 1);
    g_checksum_update(plan->fingerprint, (const guchar *)facts, sizeof facts);
}

static void refuse(Search *search, const char *shown, int cause)
{
    if (!search->refusal)
        search->refusal = g_strdup_printf(
            "cannot read %s: %s%s", shown, g_strerror(cause),
            cause == EACCES ? "; ask its owner for read permission, or run as root" : "");
}

static off_t metadata_size(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/* A folder that has a metadata file we cannot use still counts when it has streams beside it. */
static bool has_streams(const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        if (g_regex_match_simple("_[0-9]+$", names->pdata[i], G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

/* NULL when the folder is not a trace's. */
static Trace *trace_in(Search *search, const char *folder, const char *shown,
                       const GPtrArray *names)
{
    Plan *plan = search->plan;
    off_t size = metadata_size(folder);
    if (size < 0)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    g_autofree char *shown_path = g_build_filename(shown, "metadata", NULL);
    g_autoptr(GString) head = metadata_read(path, IDENTITY_BYTES, NULL);
    if (!head || metadata_format(head) == METADATA_UNKNOWN) {
        const char *cause = head ? "not CTF metadata" : g_strerror(errno);
        if (!head)
            refuse(search, shown_path, errno);
        if (head && !has_streams(names))
            return NULL;
        if (!search->refusal)
            search->refusal = g_strdup_printf("%s: %s", shown_path, cause);
        plan_note_damage(plan, shown_path, "%s", cause);
        return NULL;
    }

    search->traces++;
    char *identity = metadata_identity(head);
    identity = identity ? identity : g_strdup(folder);
    Trace *trace = g_hash_table_lookup(plan->by_identity, identity);
    if (!trace) {
        trace = g_new0(Trace, 1);
        trace->files = g_ptr_array_new();
        g_ptr_array_add(plan->traces, trace);
    }
    g_hash_table_insert(plan->by_identity, identity, trace);
    if (!trace->folder || size > metadata_size(trace->folder)) {
        g_free(trace->folder);
        g_free(trace->shown);
        trace->folder = g_strdup(folder);
        trace->shown = g_steal_pointer(&shown_path);
    }
    return trace;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, and without hidden files. */
static GPtrArray *list_folder(const char *folder)
{
    DIR *listing = access(folder, X_OK) == 0 ? opendir(folder) : NULL;
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] != '.')
            g_ptr_array_add(names, g_strdup(entry->d_name));
    }
    closedir(listing);
    g_ptr_array_sort(names, compare_names);
    return names;
}

static void search_folder(Search *search, const char *folder, const char *shown, unsigned depth)
{
    Plan *plan = search->plan;
    struct stat status;
    g_autoptr(GPtrArray) names = stat(folder, &status) == 0 ? list_folder(folder) : NULL;
    if (!names) {
        int cause = errno;
        refuse(search, shown, cause);
        if (!g_str_has_suffix(folder, "/lost+found"))
            plan_note_damage(plan, shown, "%s", g_strerror(cause));
        return;
    }
    char *place = g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (!g_hash_table_add(plan->visited, place)) {
        search->traces += depth == 0; /* named twice, or inside another path */
        return;
    }

    Trace *trace = trace_in(search, folder, shown, names);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *shown_path = g_build_filename(shown, name, NULL);
        if (stat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode) && depth < MAX_DEPTH && !(trace && strcmp(name, "index") == 0))
            search_folder(search, path, shown_path, depth + 1);
        if (!trace || !S_ISREG(status.st_mode))
            continue;
        plan_remember(plan, path, &status);
        if (status.st_size == 0 || strcmp(name, "metadata") == 0)
            continue;
        StreamFile file = {g_steal_pointer(&path), g_steal_pointer(&shown_path), status.st_size};
        g_ptr_array_add(trace->files, GUINT_TO_POINTER(plan->files->len));
        g_array_append_val(plan->files, file);
    }
}

bool plan_discover(Plan *plan, const char *folder, const char *shown, GError **error)
{
    Search search = {.plan = plan};
    guint damaged = plan->damage->len;
    search_folder(&search, folder, shown, 0);
    for (guint i = damaged; plan->fingerprint && i < plan->damage->len; i++)
        g_checksum_update(plan->fingerprint, plan->damage->pdata[i], -1);
    g_autofree char *refusal = search.refusal;
    if (search.traces)
        return true;
    return refusal ? fail(error, "%s", refusal)
                   : fail(error, "no trace in %s: no folder there has a CTF metadata file", shown);
}
