#include "ui/bookmark.h"

#include "base/error.h"
#include "ui/document.h"
#include "ui/scope.h"

#define GROUP "view"

typedef enum { VALUE_PATHS, VALUE_LIST, VALUE_TEXT, VALUE_TIME, VALUE_FLAG } ValueType;

static const struct {
    const char *key;
    ValueType type;
    size_t offset;
} values[] = {
    {"traces", VALUE_PATHS, offsetof(Bookmark, source.paths)},
    {"sessions", VALUE_LIST, offsetof(Bookmark, source.urls)},
    {"plugins", VALUE_LIST, offsetof(Bookmark, source.plugins)},
    {"spans", VALUE_LIST, offsetof(Bookmark, source.spans)},
    {"sysroot", VALUE_TEXT, offsetof(Bookmark, sysroot)},
    {"baseline_traces", VALUE_PATHS, offsetof(Bookmark, baseline_paths)},
    {"panel", VALUE_TEXT, offsetof(Bookmark, tab)},
    {"scope", VALUE_TEXT, offsetof(Bookmark, scope)},
    {"filter", VALUE_TEXT, offsetof(Bookmark, filter)},
    {"from", VALUE_TIME, offsetof(Bookmark, range.from)},
    {"to", VALUE_TIME, offsetof(Bookmark, range.to)},
    {"baseline_from", VALUE_TIME, offsetof(Bookmark, baseline.from)},
    {"baseline_to", VALUE_TIME, offsetof(Bookmark, baseline.to)},
    {"cursor", VALUE_TIME, offsetof(Bookmark, cursor)},
    {"first_marker", VALUE_TIME, offsetof(Bookmark, markers[0])},
    {"second_marker", VALUE_TIME, offsetof(Bookmark, markers[1])},
    {"tree", VALUE_FLAG, offsetof(Bookmark, tree)},
    {"inner_ids", VALUE_FLAG, offsetof(Bookmark, inner_ids)},
};

static const char *const groupings[] = {[GROUP_DEFAULT] = "default",
                                        [GROUP_PROCESS] = "process",
                                        [GROUP_THREAD] = "thread",
                                        [GROUP_NAME] = "name",
                                        [GROUP_CONTAINER] = "container"};

const char *grouping_name(Grouping grouping)
{
    return groupings[grouping];
}

static bool read_time(const Document *document, const char *key, Time *time, GError **error)
{
    g_autofree char *text = g_key_file_get_value(document->keys, GROUP, key, NULL);
    gint64 number = UNKNOWN;
    if (text && !g_ascii_string_to_signed(text, 10, TIME_MIN, TIME_MAX, &number, NULL))
        return document_reject(document, GROUP, key, "must be a time in nanoseconds", error);
    *time = number;
    return true;
}

static bool read_value(const Document *document, size_t index, Bookmark *bookmark, GError **error)
{
    void *value = G_STRUCT_MEMBER_P(bookmark, values[index].offset);
    const char *key = values[index].key;
    switch (values[index].type) {
    case VALUE_TEXT:
        return document_text(document, GROUP, key, value, error);
    case VALUE_TIME:
        return read_time(document, key, value, error);
    case VALUE_FLAG:
        return document_flag(document, GROUP, key, value, error);
    default:
        return document_list(document, GROUP, key, value, error);
    }
}

static bool check_range(const Document *document, Range *range, const char *from, const char *to,
                        GError **error)
{
    if (range->from == UNKNOWN && range->to == UNKNOWN)
        *range = (Range){0, 0};
    else if (range->from == UNKNOWN || range->to <= range->from)
        return document_reject(document, GROUP, range->to == UNKNOWN ? from : to,
                               "needs a range that ends after it begins", error);
    return true;
}

static bool read_grouping(const Document *document, Grouping *grouping, GError **error)
{
    g_autofree char *text = g_key_file_get_value(document->keys, GROUP, "group_by", NULL);
    for (size_t i = 0; text && i < G_N_ELEMENTS(groupings); i++) {
        *grouping = i;
        if (!g_ascii_strcasecmp(text, groupings[i]))
            return true;
    }
    return !text || document_reject(document, GROUP, "group_by",
                                    "must be process, thread, name or container", error);
}

static bool has_any(char **list)
{
    return list && *list;
}

static bool read_bookmark(const Document *document, Bookmark *bookmark, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (!read_value(document, i, bookmark, error))
            return false;
    const SourceOptions *source = &bookmark->source;
    if (!has_any(source->paths) && !has_any(source->urls) && !has_any(source->plugins))
        return document_reject(document, GROUP, "traces", "must name a trace", error);
    Filter *scope = scope_parse(bookmark->scope, NULL);
    if (!scope)
        return document_reject(document, GROUP, "scope", "is not a valid scope", error);
    scope_free(scope);
    return check_range(document, &bookmark->range, "from", "to", error) &&
           check_range(document, &bookmark->baseline, "baseline_from", "baseline_to", error) &&
           read_grouping(document, &bookmark->grouping, error);
}

Bookmark *bookmark_load(const char *path, GError **error)
{
    g_autoptr(Document) document = document_load(path, GROUP, error);
    g_autoptr(Bookmark) bookmark = g_new0(Bookmark, 1);
    return document && read_bookmark(document, bookmark, error) ? g_steal_pointer(&bookmark) : NULL;
}

void bookmark_free(Bookmark *bookmark)
{
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (values[i].type == VALUE_PATHS || values[i].type == VALUE_LIST)
            g_strfreev(G_STRUCT_MEMBER(char **, bookmark, values[i].offset));
        else if (values[i].type == VALUE_TEXT)
            g_free(G_STRUCT_MEMBER(char *, bookmark, values[i].offset));
    }
    g_free(bookmark);
}

static void write_list(GKeyFile *keys, const char *key, char **list, bool paths)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (; has_any(list); list++)
        g_ptr_array_add(texts, paths ? g_canonicalize_filename(*list, NULL) : g_strdup(*list));
    if (texts->len)
        g_key_file_set_string_list(keys, GROUP, key, (const char *const *)texts->pdata, texts->len);
}

static void write_value(GKeyFile *keys, size_t index, Bookmark *bookmark)
{
    void *value = G_STRUCT_MEMBER_P(bookmark, values[index].offset);
    const char *key = values[index].key;
    switch (values[index].type) {
    case VALUE_TEXT:
        if (*(char **)value && **(char **)value)
            g_key_file_set_string(keys, GROUP, key, *(char **)value);
        break;
    case VALUE_TIME:
        if (*(Time *)value != UNKNOWN)
            g_key_file_set_int64(keys, GROUP, key, *(Time *)value);
        break;
    case VALUE_FLAG:
        g_key_file_set_boolean(keys, GROUP, key, *(bool *)value);
        break;
    default:
        write_list(keys, key, *(char ***)value, values[index].type == VALUE_PATHS);
    }
}

bool bookmark_save(const Bookmark *bookmark, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(Bookmark) before = bookmark_load(path, error);
        if (!before) {
            g_prefix_error(error, "not overwriting ");
            return false;
        }
    }
    Bookmark saved = *bookmark;
    if (!range_length(saved.range))
        saved.range = (Range){UNKNOWN, UNKNOWN};
    if (!range_length(saved.baseline))
        saved.baseline = (Range){UNKNOWN, UNKNOWN};
    g_autoptr(Document) document = document_new(path, GROUP);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        write_value(document->keys, i, &saved);
    g_key_file_set_string(document->keys, GROUP, "group_by", groupings[saved.grouping]);

    gsize size;
    g_autofree char *text = g_key_file_to_data(document->keys, &size, NULL);
    if (!g_utf8_validate_len(text, size, NULL))
        return fail(error, "a view cannot hold a path or a name that is not UTF-8");
    return document_save(document, error);
}
