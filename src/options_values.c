/* Reads the values of options. */
#include "options_parts.h"

void append(Options *options, char ***list, const char *item)
{
    guint length = *list ? g_strv_length(*list) : 0;
    if (!*list)
        g_ptr_array_add(options->lists, list);
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(item);
    (*list)[length + 1] = NULL;
}

/* Names may hold spaces. Ids come from pidof and pgrep, between spaces and newlines. */
bool append_all(Options *options, char ***list, const char *items, const char *separators,
                const char *option, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(items, separators, -1);
    bool any = false;
    for (char **part = parts; *part; part++) {
        if (*g_strstrip(*part))
            append(options, list, *part);
        any |= **part != '\0';
    }
    return any || fail_usage(error, "%s has an empty list", option);
}

bool read_number(const char *text, guint64 least, guint64 most, const char *option, guint64 *number,
                 GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return g_ascii_string_to_unsigned(bare, 10, least, most, number, NULL) ||
           fail_usage(error,
                      "%s takes a number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                      ", not '%s'",
                      option, least, most, text);
}

bool append_numbers(Options *options, char ***list, const char *items, const char *option,
                    GError **error)
{
    guint64 number;
    if (!append_all(options, list, items, ", \t\n", option, error))
        return false;
    for (char **item = *list; *item; item++) {
        if (!read_number(*item, 0, G_MAXUINT32, option, &number, error))
            return false;
    }
    return true;
}

int read_choice(const char *text, const char *choices, const char *option, GError **error)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    g_autofree char *bare = g_strstrip(g_strdup(text));
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], bare) == 0)
            return i;
    }
    return fail_usage(error, "%s takes %s, not '%s'", option, choices, text) - 1;
}

bool set_mode(Options *options, Mode mode, GError **error)
{
    if (options->mode != MODE_BROWSE && options->mode != mode)
        return fail_usage(error,
                          "choose one of --report, -t, --info, --list-ust and --create-*-session");
    options->mode = mode;
    return true;
}
