/* Fuzzes the settings, saved views and the screen's filters. It writes to $XDG_CONFIG_HOME. */
#include "ui/bookmark.h"
#include "ui/match.h"
#include "ui/scope.h"
#include "ui/settings.h"

#include <glib/gstdio.h>

static void use_as_settings(void)
{
    g_autoptr(GError) error = NULL;
    Settings *settings = settings_load(&error);
    const Column column = {.key = "cpu_ns"};
    settings_show(settings, "cputop", &column, !settings_shows(settings, "cputop", &column, true));
    settings_set_order(settings, "files", "path", true, true);
    bool saved = settings_save(settings, NULL);
    g_assert(saved == !error); /* a broken file is never overwritten */
    settings_free(settings);
}

static void use_as_view(const char *path)
{
    g_autoptr(Bookmark) bookmark = bookmark_load(path, NULL);
    if (bookmark && bookmark_save(bookmark, path, NULL)) {
        g_autoptr(Bookmark) again = bookmark_load(path, NULL);
        g_assert(again && again->range.from == bookmark->range.from);
    }
}

/* The first line is the filter, and the rest an event's fields. */
static void use_as_filter(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 2);
    const Field fields[] = {{"comm", "rival-a"}, {"tid", "145"}, {"pid", NULL}};
    g_autoptr(Match) match = match_new(lines[0]);
    match_is_possible(match, fields, G_N_ELEMENTS(fields));
    match_test(match, fields, G_N_ELEMENTS(fields), lines[0] ? lines[1] : NULL);
    Filter *scope = scope_parse(lines[0], NULL);
    g_clear_pointer(&scope, scope_free);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_assert(g_getenv("XDG_CONFIG_HOME"));
    g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "lttngtop", NULL);
    g_autofree char *path = g_build_filename(folder, "settings.ini", NULL);
    g_mkdir(folder, 0700);
    if (!g_file_set_contents_full(path, (const char *)data, (gssize)size, 0, 0600, NULL))
        g_error("cannot write %s", path);
    use_as_view(path);
    use_as_settings();
    g_autofree char *text = g_strndup((const char *)data, size);
    use_as_filter(text ? text : "");
    return 0;
}
