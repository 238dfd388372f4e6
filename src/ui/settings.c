#include "ui/settings.h"

#include "base/error.h"
#include "ui/document.h"

#include <errno.h>

#define KIND "settings"

typedef struct {
    char *sort;
    bool descending;
    char **columns[2]; /* the keys of those hidden, and of those shown */
    bool order_changed, columns_changed;
} Layout;

static const char *const list_keys[] = {"hide", "show"};

struct Settings {
    char *path;
    GHashTable *layouts; /* by the table's name */
};

static void layout_free(void *data)
{
    Layout *layout = data;
    g_free(layout->sort);
    g_strfreev(layout->columns[false]);
    g_strfreev(layout->columns[true]);
    g_free(layout);
}

static GHashTable *layouts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, layout_free);
}

static Layout *layout_of(GHashTable *layouts, const char *table)
{
    Layout *layout = g_hash_table_lookup(layouts, table);
    if (!layout) {
        layout = g_new0(Layout, 1);
        layout->columns[false] = g_new0(char *, 1);
        layout->columns[true] = g_new0(char *, 1);
        g_hash_table_insert(layouts, g_strdup(table), layout);
    }
    return layout;
}

/* A missing file is an empty one. */
static Document *read_layouts(const char *path, GHashTable *layouts, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return document_new(path, KIND);
    g_autoptr(Document) document = document_load(path, KIND, error);
    if (!document)
        return NULL;
    g_auto(GStrv) groups = g_key_file_get_groups(document->keys, NULL);
    for (char **group = groups; *group; group++) {
        Layout *layout = layout_of(layouts, *group);
        if (!document_text(document, *group, "sort", &layout->sort, error) ||
            !document_flag(document, *group, "descending", &layout->descending, error) ||
            !document_list(document, *group, list_keys[false], &layout->columns[false], error) ||
            !document_list(document, *group, list_keys[true], &layout->columns[true], error))
            return NULL;
    }
    return g_steal_pointer(&document);
}

Settings *settings_load(GError **error)
{
    Settings *settings = g_new(Settings, 1);
    settings->path = g_build_filename(g_get_user_config_dir(), "lttngtop", "settings.ini", NULL);
    settings->layouts = layouts_new();
    g_autoptr(Document) document = read_layouts(settings->path, settings->layouts, error);
    if (!document)
        g_hash_table_remove_all(settings->layouts);
    return settings;
}

void settings_free(Settings *settings)
{
    g_hash_table_unref(settings->layouts);
    g_free(settings->path);
    g_free(settings);
}

static void write_layout(void *table, void *value, void *keys)
{
    Layout *layout = value;
    if (layout->order_changed) {
        g_key_file_set_string(keys, table, "sort", layout->sort);
        g_key_file_set_boolean(keys, table, "descending", layout->descending);
    }
    for (int shown = 0; layout->columns_changed && shown < 2; shown++) {
        char **list = layout->columns[shown];
        g_key_file_set_string_list(keys, table, list_keys[shown], (const char *const *)list,
                                   g_strv_length(list));
    }
}

static gboolean has_changed(void *table G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const Layout *layout = value;
    return layout->order_changed || layout->columns_changed;
}

bool settings_save(Settings *settings, GError **error)
{
    if (!g_hash_table_find(settings->layouts, has_changed, NULL))
        return true;
    g_autoptr(GHashTable) saved = layouts_new();
    g_autoptr(Document) document = read_layouts(settings->path, saved, error);
    if (!document)
        return false;
    g_hash_table_foreach(settings->layouts, write_layout, document->keys);
    g_autofree char *folder = g_path_get_dirname(settings->path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, "%s: %s", folder, g_strerror(errno));
    return document_save(document, error);
}

bool settings_shows(Settings *settings, const char *table, const Column *column, bool by_default)
{
    char **exceptions = layout_of(settings->layouts, table)->columns[!by_default];
    return by_default != g_strv_contains((const char *const *)exceptions, column->key);
}

void settings_show(Settings *settings, const char *table, const Column *column, bool shown)
{
    Layout *layout = layout_of(settings->layouts, table);
    for (int list = 0; list < 2; list++) {
        g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
        for (char **key = layout->columns[list]; *key; key++)
            if (!g_str_equal(*key, column->key))
                g_strv_builder_add(keys, *key);
        if (list == shown)
            g_strv_builder_add(keys, column->key);
        g_strfreev(layout->columns[list]);
        layout->columns[list] = g_strv_builder_end(keys);
    }
    layout->columns_changed = true;
}

const char *settings_order(Settings *settings, const char *table, bool *descending)
{
    const Layout *layout = layout_of(settings->layouts, table);
    *descending = layout->descending;
    return layout->sort;
}

void settings_set_order(Settings *settings, const char *table, const char *key, bool descending,
                        bool lasting)
{
    Layout *layout = layout_of(settings->layouts, table);
    g_free(layout->sort);
    layout->sort = g_strdup(key);
    layout->descending = descending;
    layout->order_changed = lasting;
}
