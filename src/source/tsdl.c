#include "source/tsdl.h"

#include <string.h>

bool span_is(Span span, const char *text)
{
    size_t length = strlen(text);
    return span.begin && (size_t)(span.end - span.begin) == length &&
           memcmp(span.begin, text, length) == 0;
}

char *span_copy(Span span)
{
    return g_strndup(span.begin ? span.begin : "", span.end - span.begin);
}

static bool is_word(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* Past the comment or string that starts here; `at` itself when none does. */
static const char *skip_quoted(const char *at, const char *end)
{
    const char *close;
    if (*at == '"') {
        for (at++; at < end && *at != '"'; at++)
            at += *at == '\\';
        return MIN(at + 1, end);
    }
    if (*at != '/' || at + 1 >= end || (at[1] != '*' && at[1] != '/'))
        return at;
    const char *closer = at[1] == '*' ? "*/" : "\n";
    close = memmem(at + 2, end - at - 2, closer, strlen(closer));
    return close ? close + strlen(closer) : end;
}

static Span trim(Span span)
{
    while (span.begin < span.end) {
        const char *next = g_ascii_isspace(*span.begin) ? span.begin + 1
                           : *span.begin == '/'         ? skip_quoted(span.begin, span.end)
                                                        : span.begin;
        if (next == span.begin)
            break;
        span.begin = next;
    }
    while (span.begin < span.end && g_ascii_isspace(span.end[-1]))
        span.end--;
    return span;
}

/* The first `wanted` outside comments, strings and inner braces; NULL when there is none. */
static const char *find(Span span, char wanted)
{
    static const bool special[256] = {['"'] = 1, ['/'] = 1, ['{'] = 1, ['}'] = 1, [';'] = 1,
                                      ['='] = 1, [','] = 1, [':'] = 1, ['['] = 1};
    int depth = 0;
    for (const char *at = span.begin; at < span.end; at++) {
        if (!special[(guchar)*at])
            continue;
        if (*at == wanted && depth == 0)
            return at;
        depth += (*at == '{') - (*at == '}');
        at = MAX(at, skip_quoted(at, span.end) - 1);
    }
    return NULL;
}

bool tsdl_next(Span *rest, Span *statement)
{
    const char *semicolon = find(*rest, ';');
    if (!semicolon)
        return false;
    *statement = trim((Span){rest->begin, semicolon});
    rest->begin = semicolon + 1;
    return true;
}

Span tsdl_keyword(Span statement)
{
    const char *end = statement.begin;
    while (end < statement.end && (is_word(*end) || *end == '.'))
        end++;
    return (Span){statement.begin, end};
}

Span tsdl_body(Span statement)
{
    const char *open = find(statement, '{');
    const char *close = open ? memrchr(open, '}', statement.end - open) : NULL;
    return close ? (Span){open + 1, close} : (Span){0};
}

Span tsdl_value(Span body, const char *key)
{
    for (Span statement; tsdl_next(&body, &statement);) {
        const char *equals = span_is(tsdl_keyword(statement), key) ? find(statement, '=') : NULL;
        if (!equals)
            continue;
        Span value = trim((Span){equals + 1, statement.end});
        bool quoted = value.end - value.begin >= 2 && *value.begin == '"';
        return (Span){value.begin + quoted, value.end - quoted};
    }
    return (Span){0};
}

int64_t tsdl_number(Span body, const char *key, int64_t otherwise)
{
    Span value = tsdl_value(body, key);
    return value.begin ? g_ascii_strtoll(value.begin, NULL, 0) : otherwise;
}

GHashTable *tsdl_aliases_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void tsdl_declare(GHashTable *aliases, Span statement)
{
    Span keyword = tsdl_keyword(statement), name, type;
    const char *mark;
    if (span_is(keyword, "typealias") && (mark = find(statement, '='))) {
        name = trim((Span){mark + 1, statement.end});
        type = tsdl_resolve(aliases, trim((Span){keyword.end, mark - 1}));
    } else if (span_is(keyword, "struct") && (mark = find(statement, '{'))) {
        name = trim((Span){statement.begin, mark});
        type = statement;
    } else {
        return;
    }
    g_hash_table_insert(aliases, span_copy(name), g_memdup2(&type, sizeof type));
}

Span tsdl_resolve(GHashTable *aliases, Span type)
{
    if (type.begin >= type.end || memchr(type.begin, '{', type.end - type.begin))
        return type;
    g_autofree char *name = span_copy(type);
    const Span *declared = g_hash_table_lookup(aliases, name);
    return declared ? *declared : type;
}

static TsdlInteger read_integer(Span type)
{
    TsdlInteger integer = {0};
    if (!span_is(tsdl_keyword(type), "integer"))
        return integer;
    Span body = tsdl_body(type);
    for (Span statement, rest = body; tsdl_next(&rest, &statement);) {
        Span key = tsdl_keyword(statement);
        const char *equals = find(statement, '=');
        const char *value = equals ? trim((Span){equals + 1, statement.end}).begin : "";
        value += *value == '"';
        if (span_is(key, "size"))
            integer.size = g_ascii_strtoull(value, NULL, 0);
        else if (span_is(key, "align"))
            integer.alignment = g_ascii_strtoull(value, NULL, 0);
        else if (span_is(key, "encoding"))
            integer.text = *value != 'n';
        else if (span_is(key, "byte_order") && !g_str_has_prefix(value, "native"))
            integer.order = *value == 'l' ? 'l' : 'b';
    }
    if (!integer.alignment)
        integer.alignment = integer.size % 8 ? 1 : 8;
    if (integer.size > 64)
        integer.size = 0;
    return integer;
}

TsdlMember tsdl_member(GHashTable *aliases, Span statement)
{
    const char *bracket = find(statement, '[');
    TsdlMember member = {.array = bracket != NULL, .length = 1};
    if (bracket) {
        char *end;
        member.length = g_ascii_strtoull(bracket + 1, &end, 0);
        if (!span_is(trim((Span){MIN(end, statement.end), statement.end}), "]") ||
            member.length > G_MAXUINT16)
            member.length = 0;
    }
    Span declaration = trim((Span){statement.begin, bracket ? bracket : statement.end});
    member.name = (Span){declaration.end, declaration.end};
    while (member.name.begin > declaration.begin && is_word(member.name.begin[-1]))
        member.name.begin--;
    member.type = trim((Span){declaration.begin, member.name.begin});
    if (!find(member.type, ','))
        member.integer = read_integer(tsdl_resolve(aliases, member.type));
    return member;
}
