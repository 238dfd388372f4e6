#include "ui/scope.h"

#include "base/error.h"
#include "ui/match.h"

enum { LEAST_SEVERE_LEVEL = 14 };

static const struct {
    const char *key;
    size_t offset;
    bool numbers;
} lists[] = {
    {"host", offsetof(Filter, hosts), false},   {"container", offsetof(Filter, containers), true},
    {"pid", offsetof(Filter, pids), true},      {"name", offsetof(Filter, names), false},
    {"event", offsetof(Filter, events), false},
};

#define list_of(filter, index) G_STRUCT_MEMBER(char **, filter, lists[index].offset)

static bool is_number(const char *text)
{
    return g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, NULL, NULL);
}

static bool add_values(Filter *filter, size_t list, const char *text, GError **error)
{
    g_auto(GStrv) values = g_strsplit(text, ",", -1);
    for (char **value = values; *value; value++) {
        if (lists[list].numbers && !is_number(*value))
            return fail(error, "%s takes numbers, not '%s'", lists[list].key, *value);
        char **before = list_of(filter, list);
        unsigned count = before ? g_strv_length(before) : 0;
        char **after = list_of(filter, list) = g_renew(char *, before, count + 2);
        after[count] = g_strdup(*value);
        after[count + 1] = NULL;
    }
    return true;
}

static bool add_term(Filter *filter, char *term, GError **error)
{
    if (g_str_equal(term, "children")) {
        filter->children = true;
        return true;
    }
    const char *key = g_ascii_isdigit(*term) ? "pid" : "name", *value = term;
    char *equals = strchr(term, '=');
    if (equals) {
        *equals = '\0';
        key = term;
        value = equals + 1;
    }
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        if (g_str_equal(key, lists[list].key))
            return add_values(filter, list, value, error);
    if (!g_str_equal(key, "level"))
        return fail(error, "'%s' is not one of host, container, pid, name, event, level", key);
    guint64 level;
    if (!g_ascii_string_to_unsigned(value, 10, 0, LEAST_SEVERE_LEVEL, &level, NULL))
        return fail(error, "level takes a number from 0 to %d", LEAST_SEVERE_LEVEL);
    filter->by_level = true;
    filter->log_level = (int)level;
    return true;
}

Filter *scope_parse(const char *text, GError **error)
{
    Filter *filter = g_new0(Filter, 1);
    g_auto(GStrv) terms = split_terms(text);
    for (char **term = terms; *term; term++) {
        if (!add_term(filter, *term, error)) {
            scope_free(filter);
            return NULL;
        }
    }
    return filter;
}

void scope_free(Filter *filter)
{
    for (size_t list = 0; filter && list < G_N_ELEMENTS(lists); list++)
        g_strfreev(list_of(filter, list));
    g_free(filter);
}

char *scope_format(const Filter *filter)
{
    GString *text = g_string_new(NULL);
    for (size_t list = 0; filter && list < G_N_ELEMENTS(lists); list++) {
        if (!list_of(filter, list))
            continue;
        g_autofree char *values = g_strjoinv(",", list_of(filter, list));
        append_term(text, lists[list].key, values);
    }
    if (filter && filter->by_level)
        g_string_append_printf(text, "%slevel=%d", text->len ? " " : "", filter->log_level);
    if (filter && filter->children && text->len)
        g_string_append(text, " children");
    return g_string_free(text, false);
}
