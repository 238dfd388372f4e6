#include "source/inputs.h"

#include "base/error.h"
#include "base/scratch.h"
#include "source/archive.h"
#include "source/tracedat.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_source(Inputs *inputs, const char *kind, const char *argument, bool live)
{
    Source source = {kind, g_strdup(argument), live};
    g_array_append_val(inputs->sources, source);
}

static bool add_file(Inputs *inputs, const char *given, const char *path, const struct stat *status,
                     GError **error)
{
    g_autofree char *name = g_path_get_basename(given);
    g_autofree char *shown_folder = g_path_get_dirname(given);
    if (strcmp(name, "metadata") == 0) {
        g_autofree char *folder = realpath(shown_folder, NULL);
        return plan_discover(inputs->plan, folder ? folder : shown_folder, shown_folder, error);
    }
    if (S_ISREG(status->st_mode) && tracedat_recognise(path)) {
        plan_remember(inputs->plan, path, status);
        if (g_hash_table_add(inputs->plan->visited, g_strdup(path)))
            add_source(inputs, "tracedat", given, false);
        return true;
    }
    if (S_ISREG(status->st_mode) && archive_recognise(path)) {
        plan_remember(inputs->plan, path, status);
        g_ptr_array_add(inputs->archives, (gpointer)given);
        return true;
    }
    g_autofree char *metadata = g_build_filename(shown_folder, "metadata", NULL);
    if (g_file_test(metadata, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is not a trace by itself; name its folder, %s", given, shown_folder);
    return fail(error, "%s is not a trace, nor an archive of one", given);
}

/* A folder with no CTF in it may be the one that trace-cmd ran in. */
static bool add_folder(Inputs *inputs, const char *given, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (plan_discover(inputs->plan, path, given, &cause))
        return true;
    g_autofree char *file = g_build_filename(path, "trace.dat", NULL);
    g_autofree char *shown = g_build_filename(given, "trace.dat", NULL);
    struct stat status;
    if (stat(file, &status) == 0 && S_ISREG(status.st_mode) && tracedat_recognise(file))
        return add_file(inputs, shown, file, &status, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool add_path(Inputs *inputs, const char *given, GString *identity, GError **error)
{
    g_autofree char *path = realpath(given, NULL);
    struct stat status;
    if (!path || stat(path, &status) != 0 || access(path, R_OK) != 0)
        return fail(error, "cannot read %s: %s%s", given, g_strerror(errno),
                    errno == EACCES ? "; ask its owner for read permission, or run as root" : "");
    g_string_append_printf(identity, "%s\n", path);
    return S_ISDIR(status.st_mode) ? add_folder(inputs, given, path, error)
                                   : add_file(inputs, given, path, &status, error);
}

static void source_clear(Source *source)
{
    g_free(source->argument);
}

static void remove_unpacked(gpointer folder)
{
    scratch_remove(folder);
    g_free(folder);
}

Inputs *inputs_open(const SourceOptions *options, GError **error)
{
    Inputs *inputs = g_new(Inputs, 1);
    *inputs = (Inputs){.options = options,
                       .plan = plan_new(),
                       .sources = g_array_new(FALSE, FALSE, sizeof(Source)),
                       .archives = g_ptr_array_new(),
                       .unpacked = g_ptr_array_new_with_free_func(remove_unpacked)};
    g_array_set_clear_func(inputs->sources, (GDestroyNotify)source_clear);
    g_autoptr(GString) identity = g_string_new(NULL);
    for (char **path = options->paths; path && *path; path++) {
        if (!add_path(inputs, *path, identity, error)) {
            inputs_close(inputs);
            return NULL;
        }
    }
    guint files = inputs->sources->len;
    for (char **plugin = options->plugins; plugin && *plugin; plugin++)
        add_source(inputs, "plugin", *plugin, false);
    for (char **url = options->urls; url && *url; url++)
        add_source(inputs, options->from_beginning ? "live from beginning" : "live", *url, true);
    for (char **span = options->spans; span && *span; span++)
        g_string_append_printf(identity, "span %s\n", *span);

    inputs->identity = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
    if (inputs->sources->len == files)
        inputs->fingerprint = g_strdup(g_checksum_get_string(inputs->plan->fingerprint));
    g_clear_pointer(&inputs->plan->fingerprint, g_checksum_free);
    return inputs;
}

void inputs_close(Inputs *inputs)
{
    plan_free(inputs->plan);
    g_array_unref(inputs->sources);
    g_ptr_array_unref(inputs->archives);
    g_ptr_array_unref(inputs->unpacked);
    g_free(inputs->fingerprint);
    g_free(inputs->identity);
    g_free(inputs);
}

bool inputs_prepare(Inputs *inputs, GError **error)
{
    if (inputs->prepared)
        return true;
    while (inputs->archives->len) {
        const char *given = inputs->archives->pdata[0];
        char *folder = archive_unpack(given, given, error);
        if (!folder)
            return false;
        g_ptr_array_add(inputs->unpacked, folder);
        if (!plan_discover(inputs->plan, folder, given, error))
            return false;
        g_ptr_array_remove_index(inputs->archives, 0);
    }
    inputs->prepared = true;
    return plan_divide(inputs->plan, error);
}

bool path_is_in_trace(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : path);
    g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
    g_autoptr(GString) head =
        g_file_test(metadata, G_FILE_TEST_IS_REGULAR) ? metadata_read(metadata, 1, NULL) : NULL;
    struct stat status;
    return (head && metadata_format(head) != METADATA_UNKNOWN) ||
           (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
            (archive_recognise(path) || tracedat_recognise(path)));
}

bool inputs_are_live(const Inputs *inputs)
{
    return inputs->options->urls && *inputs->options->urls;
}

const char *inputs_fingerprint(const Inputs *inputs)
{
    return inputs->fingerprint;
}

const char *inputs_identity(const Inputs *inputs)
{
    return inputs->identity;
}

Range inputs_extent(const Inputs *inputs)
{
    return inputs->plan->extent;
}
