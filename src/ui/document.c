#include "ui/document.h"

#include "base/error.h"

#include <sys/stat.h>

enum { FORMAT_VERSION = 1, MAX_BYTES = 1024 * 1024 };

Document *document_new(const char *path, const char *kind)
{
    Document *document = g_new(Document, 1);
    *document = (Document){g_key_file_new(), g_strdup(path), g_new0(char *, 1)};
    g_key_file_set_integer(document->keys, kind, "version", FORMAT_VERSION);
    return document;
}

void document_free(Document *document)
{
    g_key_file_unref(document->keys);
    g_free(document->path);
    g_strfreev(document->lines);
    g_free(document);
}

/* Whether the first lines hold the key, or with a NULL key a mistake. */
static bool start_holds(const Document *document, unsigned count, const char *group,
                        const char *key)
{
    g_autoptr(GString) start = g_string_new(NULL);
    for (unsigned line = 0; line < count; line++)
        g_string_append_printf(start, "%s\n", document->lines[line]);
    g_autoptr(GKeyFile) keys = g_key_file_new();
    if (!g_key_file_load_from_data(keys, start->str, start->len, G_KEY_FILE_NONE, NULL))
        return true;
    return key && g_key_file_has_key(keys, group, key, NULL);
}

/* GKeyFile keeps no line numbers, so this bisects for the shortest start that shows the thing. */
static unsigned find_line(const Document *document, const char *group, const char *key)
{
    unsigned low = 1, high = g_strv_length(document->lines);
    if (!high || !start_holds(document, high, group, key))
        return 1;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (start_holds(document, middle, group, key))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool document_reject(const Document *document, const char *group, const char *key,
                     const char *problem, GError **error)
{
    return fail(error, "%s:%u: %s%s%s", document->path, find_line(document, group, key),
                key ? key : "", key ? " " : "", problem);
}

/* Without what editors and hands add: a byte-order mark, other line ends, padding, capitals in
 * keys. */
static char **tidy_lines(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    char **lines = g_regex_split_simple(
        "\r\n|\r|\n", text + (g_str_has_prefix(text, mark) ? strlen(mark) : 0), G_REGEX_RAW, 0);
    for (char **line = lines; *line; line++) {
        for (char *at = g_strstrip(*line); **line != '#' && *at && *at != '='; at++)
            *at = g_ascii_tolower(*at);
    }
    return lines;
}

static bool read_document(Document *document, const char *kind, GError **error)
{
    struct stat file;
    if (stat(document->path, &file) == 0 && (!S_ISREG(file.st_mode) || file.st_size > MAX_BYTES))
        return fail(error, "%s: not a %s file", document->path, kind);
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(document->path, &text, &size, error))
        return false;
    g_strfreev(document->lines);
    document->lines = tidy_lines(text);
    if (strlen(text) != size)
        return fail(error, "%s:%u: not text", document->path,
                    MAX(g_strv_length(document->lines), 1));
    g_autofree char *tidy = g_strjoinv("\n", document->lines);
    if (!g_key_file_load_from_data(document->keys, tidy, strlen(tidy), G_KEY_FILE_KEEP_COMMENTS,
                                   NULL))
        return document_reject(document, NULL, NULL, "expected a [group], or key=value in one",
                               error);
    if (!g_key_file_has_key(document->keys, kind, "version", NULL))
        return fail(error, "%s:1: not a %s file: it has no version", document->path, kind);
    if (g_key_file_get_integer(document->keys, kind, "version", NULL) != FORMAT_VERSION)
        return document_reject(document, kind, "version",
                               "is not 1, the number that this lttngtop reads", error);
    return true;
}

Document *document_load(const char *path, const char *kind, GError **error)
{
    g_autoptr(Document) document = document_new(path, kind);
    return read_document(document, kind, error) ? g_steal_pointer(&document) : NULL;
}

bool document_flag(const Document *document, const char *group, const char *key, bool *value,
                   GError **error)
{
    if (!g_key_file_has_key(document->keys, group, key, NULL))
        return true;
    g_autoptr(GError) problem = NULL;
    *value = g_key_file_get_boolean(document->keys, group, key, &problem);
    return !problem || document_reject(document, group, key, "must be true or false", error);
}

bool document_text(const Document *document, const char *group, const char *key, char **value,
                   GError **error)
{
    if (!g_key_file_has_key(document->keys, group, key, NULL))
        return true;
    g_autoptr(GError) problem = NULL;
    g_free(*value);
    *value = g_key_file_get_string(document->keys, group, key, &problem);
    return !problem || document_reject(document, group, key, "is not valid text", error);
}

bool document_list(const Document *document, const char *group, const char *key, char ***value,
                   GError **error)
{
    if (!g_key_file_has_key(document->keys, group, key, NULL))
        return true;
    g_strfreev(*value);
    *value = g_key_file_get_string_list(document->keys, group, key, NULL, NULL);
    return *value || document_reject(document, group, key, "is not a valid list", error);
}

bool document_save(const Document *document, GError **error)
{
    return g_key_file_save_to_file(document->keys, document->path, error);
}
