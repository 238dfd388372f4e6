/*
 * Rewrites CTF 1.8 metadata so that Babeltrace does less for the same bytes.
 * Its cost is per field, so events get fewer and wider fields; and it parses a typealias once,
 * so each distinct integer type gets one.
 */
#include "source/graph.h"
#include "source/metadata.h"
#include "source/rules.h"
#include "source/tsdl.h"

#include <string.h>

enum { MAX_UNREAD_BYTES = 256 };

typedef struct {
    Slimming slimming;
    bool lttng_kernel;     /* only there do we know which fields nobody reads */
    GHashTable *aliases;   /* the text's own */
    GHashTable *shorthand; /* the number of our typealias, by the text of the type */
    GString *out;          /* our typealiases go here at once, ahead of their first use */
    GString *members;
    unsigned unread_bytes, fillers;
} Rewriter;

static void add_member(Rewriter *rewriter, Span type, Span declarator, const char *suffix)
{
    char *text = span_copy(type);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(rewriter->shorthand, text));
    if (number) {
        g_free(text);
    } else {
        number = g_hash_table_size(rewriter->shorthand) + 1;
        g_string_append_printf(rewriter->out, "typealias %s := top%u_t;\n", text, number);
        g_hash_table_insert(rewriter->shorthand, text, GUINT_TO_POINTER(number));
    }
    g_string_append_printf(rewriter->members, "top%u_t %.*s%s;", number, SPAN_PRINTF(declarator),
                           suffix);
}

static void add_bytes(Rewriter *rewriter, unsigned count, Span name, const char *suffix)
{
    char type[64];
    int length = g_snprintf(type, sizeof type, "integer { size = %u; align = 8; byte_order = le; }",
                            8 * count);
    add_member(rewriter, (Span){type, type + length}, name, suffix);
}

static void flush_unread(Rewriter *rewriter)
{
    while (rewriter->unread_bytes) {
        unsigned count = MIN(rewriter->unread_bytes, 8);
        char name[32];
        int length = g_snprintf(name, sizeof name, "_unread__%u", rewriter->fillers++);
        add_bytes(rewriter, count, (Span){name, name + length}, "");
        rewriter->unread_bytes -= count;
    }
}

/* Whether a later member may name it as its length or tag. */
static bool is_referred_to(Span name, Span later)
{
    size_t length = name.end - name.begin;
    for (const char *at = later.begin; (at = memmem(at, later.end - at, name.begin, length));
         at += length) {
        const char *next = at + length + strspn(at + length, " \t");
        if (*next == ']' || *next == '>')
            return true;
    }
    return false;
}

/* `rule` is NULL for a stream's context. */
static bool is_read(const Rewriter *rewriter, const Rule *rule, Span name, Span later)
{
    if (rewriter->slimming < SLIM_UNREAD || !rewriter->lttng_kernel || name.begin == name.end ||
        is_referred_to(name, later))
        return true;
    g_autofree char *field = span_copy((Span){name.begin + (*name.begin == '_'), name.end});
    return !rule || rule_reads(rule, field);
}

static void slim_member(Rewriter *rewriter, const Rule *rule, Span statement, Span later)
{
    TsdlMember member = tsdl_member(rewriter->aliases, statement);
    TsdlInteger integer = member.integer;
    uint64_t bytes =
        integer.alignment == 8 && integer.size % 8 == 0 ? integer.size / 8 * member.length : 0;
    if (bytes && bytes <= MAX_UNREAD_BYTES && !is_read(rewriter, rule, member.name, later)) {
        rewriter->unread_bytes += bytes;
        return;
    }
    flush_unread(rewriter);
    bool terminated = !rule && bytes == 17 && span_is(member.name, "_procname");
    if (integer.text && integer.size == 8 && (bytes == 16 || terminated)) {
        add_bytes(rewriter, 8, member.name, "__lo");
        add_bytes(rewriter, 8, member.name, "__hi");
        rewriter->unread_bytes += terminated;
    } else if (span_is(tsdl_keyword(member.type), "integer") && integer.size) {
        add_member(rewriter, member.type, (Span){member.name.begin, statement.end}, "");
    } else {
        g_string_append_printf(rewriter->members, "%.*s;", SPAN_PRINTF(statement));
    }
}

/* Appends the statement with the members of one of its structures slimmed. */
static void slim_structure(Rewriter *rewriter, const Rule *rule, Span statement, const char *key)
{
    Span type = tsdl_value(tsdl_body(statement), key);
    Span body = span_is(tsdl_keyword(type), "struct") ? tsdl_body(type) : (Span){0};
    if (!body.begin || rewriter->slimming == SLIM_NOTHING) {
        g_string_append_printf(rewriter->out, "%.*s;\n", SPAN_PRINTF(statement));
        return;
    }
    g_string_truncate(rewriter->members, 0);
    rewriter->fillers = 0;
    for (Span rest = body, member; tsdl_next(&rest, &member);)
        slim_member(rewriter, rule, member, rest);
    flush_unread(rewriter);
    g_string_append_len(rewriter->out, statement.begin, body.begin - statement.begin);
    g_string_append(rewriter->out, rewriter->members->str);
    g_string_append_len(rewriter->out, body.end, statement.end - body.end);
    g_string_append(rewriter->out, ";\n");
}

/* LTTng wraps the usual timestamp in a structure. Babeltrace 2.0 knows it by its clock alone. */
static void flatten_header(GString *statement)
{
    if (!g_str_has_prefix(statement->str, "struct event_header_"))
        return;
    g_autoptr(GRegex) wrapped = g_regex_new(
        "struct \\{\\s*(\\w+_clock_monotonic_t) timestamp;\\s*\\} compact;", G_REGEX_RAW, 0, NULL);
    g_autofree char *flat =
        g_regex_replace(wrapped, statement->str, -1, 0, "\\1 compact;", 0, NULL);
    g_string_assign(statement, flat);
}

static void rewrite_statement(Rewriter *rewriter, Span statement)
{
    Span keyword = tsdl_keyword(statement), body = tsdl_body(statement);
    if (span_is(keyword, "event")) {
        g_autofree char *name = span_copy(tsdl_value(body, "name"));
        Rule rule = rule_for(name, DIALECT_LTTNG);
        slim_structure(rewriter, &rule, statement, "fields");
    } else if (span_is(keyword, "stream")) {
        slim_structure(rewriter, NULL, statement, "event.context");
    } else {
        if (span_is(keyword, "env"))
            rewriter->lttng_kernel = span_is(tsdl_value(body, "tracer_name"), "lttng-modules");
        tsdl_declare(rewriter->aliases, statement);
        g_autoptr(GString) copy =
            g_string_new_len(statement.begin, statement.end - statement.begin);
        g_string_replace(copy, "stream_instance_id", "hidden_instance_id", 0);
        g_string_replace(copy, "tracer_name", HIDDEN_TRACER_NAME, 0);
        if (rewriter->slimming != SLIM_NOTHING && !graph_reads_ctf2())
            flatten_header(copy);
        g_string_append_printf(rewriter->out, "%s;\n", copy->str);
    }
}

/* A last statement that is cut, as in a trace still being written, is left out. */
GString *tsdl_rewrite(const GString *text, Slimming slimming)
{
    g_autoptr(GHashTable) aliases = tsdl_aliases_new();
    g_autoptr(GHashTable) shorthand = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) members = g_string_new(NULL);
    Rewriter rewriter = {.slimming = slimming,
                         .aliases = aliases,
                         .shorthand = shorthand,
                         .out = g_string_new("/* CTF 1.8 */\n"),
                         .members = members};
    for (Span rest = {text->str, text->str + text->len}, statement; tsdl_next(&rest, &statement);)
        rewrite_statement(&rewriter, statement);
    return rewriter.out;
}
