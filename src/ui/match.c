#include "ui/match.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    bool negated;
    char relation; /* =, < or >; 0 for a word */
    char *key;     /* or the word */
    char **values;
} Term;

struct Match {
    GArray *terms;
};

char **split_terms(const char *text)
{
    GPtrArray *words = g_ptr_array_new();
    g_autoptr(GString) word = g_string_new(NULL);
    bool quoted = false;
    for (const char *at = text ? text : "";; at++) {
        if (*at == '"') {
            quoted = !quoted;
        } else if (*at && (quoted || *at != ' ')) {
            g_string_append_c(word, *at);
        } else if (word->len) {
            g_ptr_array_add(words, g_strdup(word->str));
            g_string_truncate(word, 0);
        }
        if (!*at)
            break;
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, false);
}

void append_term(GString *out, const char *key, const char *value)
{
    g_autofree char *plain = g_strdelimit(g_strdup(value), "\"", '?');
    const char *quote = strchr(plain, ' ') ? "\"" : "";
    g_string_append_printf(out, "%s%s=%s%s%s", out->len ? " " : "", key, quote, plain, quote);
}

static void term_clear(void *data)
{
    Term *term = data;
    g_free(term->key);
    g_strfreev(term->values);
}

Match *match_new(const char *text)
{
    Match *match = g_new(Match, 1);
    match->terms = g_array_new(false, false, sizeof(Term));
    g_array_set_clear_func(match->terms, term_clear);
    g_auto(GStrv) words = split_terms(text);
    for (char **next = words; *next; next++) {
        Term term = {.negated = **next == '!'};
        const char *word = *next + term.negated;
        const char *relation = *word ? strpbrk(word + 1, "=<>") : NULL;
        if (!*word || (relation && !relation[1]))
            continue; /* half typed */
        if (relation) {
            bool unequal = *relation == '=' && relation[-1] == '!';
            term.negated ^= unequal;
            term.relation = *relation;
            term.key = g_strndup(word, relation - word - unequal);
            term.values = g_strsplit(relation + 1, ",", -1);
        } else {
            term.key = g_strdup(word);
        }
        g_array_append_val(match->terms, term);
    }
    return match;
}

void match_free(Match *match)
{
    g_array_unref(match->terms);
    g_free(match);
}

bool match_is_empty(const Match *match)
{
    return match->terms->len == 0;
}

static bool parse_number(const char *text, gint64 *number)
{
    char *end;
    *number = g_ascii_strtoll(text, &end, g_str_has_prefix(text, "0x") ? 16 : 10);
    return end > text && !*end;
}

static bool value_satisfies(const Term *term, const char *value)
{
    for (char **wanted = term->values; *wanted; wanted++) {
        gint64 have, want;
        if (term->relation == '=') {
            if (!strcmp(*wanted, value) || !fnmatch(*wanted, value, FNM_NOESCAPE))
                return true;
        } else if (parse_number(value, &have) && parse_number(*wanted, &want) &&
                   (term->relation == '<' ? have < want : have > want)) {
            return true;
        }
    }
    return false;
}

static char *copy_value(const char *text)
{
    if (*text != '"')
        return g_strndup(text, strcspn(text, ", "));
    const char *end = ++text;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    return g_strndup(text, end - text);
}

static bool listed_field_satisfies(const Term *term, const char *fields)
{
    size_t length = strlen(term->key);
    for (const char *at = fields; length && (at = strstr(at, term->key)); at += length) {
        if ((at > fields && at[-1] != ' ') || !g_str_has_prefix(at + length, " = "))
            continue;
        g_autofree char *value = copy_value(at + length + strlen(" = "));
        if (value_satisfies(term, value))
            return true;
    }
    return false;
}

static bool term_holds(const Term *term, const Field *fields, unsigned count, const char *more)
{
    for (unsigned i = 0; i < count; i++) {
        const Field *field = &fields[i];
        if (!field->value)
            continue;
        if (term->relation
                ? !g_ascii_strcasecmp(field->key, term->key) && value_satisfies(term, field->value)
                : strcasestr(field->value, term->key) != NULL)
            return true;
    }
    if (!more)
        return false;
    return term->relation ? listed_field_satisfies(term, more)
                          : strcasestr(more, term->key) != NULL;
}

bool match_test(const Match *match, const Field *fields, unsigned count, const char *more)
{
    for (unsigned i = 0; i < match->terms->len; i++) {
        const Term *term = &g_array_index(match->terms, Term, i);
        if (term_holds(term, fields, count, more) == term->negated)
            return false;
    }
    return true;
}

bool match_is_possible(const Match *match, const Field *fields, unsigned count)
{
    for (unsigned i = 0; i < match->terms->len; i++) {
        const Term *term = &g_array_index(match->terms, Term, i);
        bool given = false;
        for (unsigned field = 0; term->relation && field < count; field++)
            given |= !g_ascii_strcasecmp(fields[field].key, term->key);
        if (given && term_holds(term, fields, count, NULL) == term->negated)
            return false;
    }
    return true;
}
