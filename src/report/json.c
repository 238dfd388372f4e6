/* One object on one line. Rows are written as they come, so that a million take no more memory. */
#include "base/text.h"
#include "report/formats.h"

#include <jansson.h>

static int append_bytes(const char *bytes, size_t size, void *out)
{
    text_append_bytes(out, bytes, size);
    return 0;
}

void json_append_string(GString *out, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    json_auto_t *value = valid ? json_string_nocheck(valid) : json_null();
    json_dump_callback(value, append_bytes, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

static void append_key(GString *out, const char *key)
{
    if (!strchr("{[", out->str[out->len - 1]))
        g_string_append_c(out, ',');
    json_append_string(out, key);
    g_string_append_c(out, ':');
}

static void append_figure(GString *out, const char *key, int64_t number)
{
    append_key(out, key);
    if (number == UNKNOWN)
        text_append(out, "null");
    else
        text_append_number(out, number, 0, ' ');
}

static void append_text(GString *out, const char *key, const char *text)
{
    append_key(out, key);
    json_append_string(out, text);
}

static void append_tally(GString *out, const char *tally)
{
    g_auto(GStrv) words = g_strsplit_set(tally, " =", -1);
    g_string_append_c(out, '{');
    for (char **word = words; word[0] && word[1]; word += 2)
        append_figure(out, word[0], g_ascii_strtoll(word[1], NULL, 10));
    g_string_append_c(out, '}');
}

static void append_cell(GString *out, const Column *column, Cell cell)
{
    if (column->type == COLUMN_TALLY && cell.text) {
        append_tally(out, cell.text);
    } else if (column_is_text(column)) {
        json_append_string(out, cell.text);
    } else if (cell.number == UNKNOWN) {
        text_append(out, "null");
    } else {
        text_append(out, column->type == COLUMN_MOMENT ? "\"" : "");
        export_number(out, column, cell.number);
        text_append(out, column->type == COLUMN_MOMENT ? "\"" : "");
    }
}

/* `keys` are the columns', ready to append. */
static void append_row(GString *out, const Table *table, char **keys, const Row *row)
{
    const char *object = NULL;
    g_string_append_c(out, '{');
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table_column(table, i);
        if (column->flags & COLUMN_SPARSE && row->cells[i].number == UNKNOWN)
            continue;
        if (g_strcmp0(column->object, object) != 0) {
            text_append(out, object ? "}" : "");
            if ((object = column->object)) {
                append_key(out, object);
                g_string_append_c(out, '{');
            }
        }
        text_append(out, keys[i] + (out->str[out->len - 1] == '{'));
        append_cell(out, column, row->cells[i]);
    }
    text_append(out, object ? "}}" : "}");
}

static void write_table(FILE *file, GString *out, const Page *page, const Table *table)
{
    g_auto(GStrv) keys = g_new0(char *, table->columns->len + 1);
    for (guint i = 0; i < table->columns->len; i++) {
        GString *key = g_string_new(",");
        json_append_string(key, table_column(table, i)->key);
        keys[i] = g_string_free(g_string_append_c(key, ':'), FALSE);
    }
    append_key(out, table->panel->name);
    g_string_append_c(out, '[');
    for (guint i = 0; i < page_rows(page, table); i++) {
        export_flush(file, out);
        text_append(out, i ? "," : "");
        append_row(out, table, keys, row_in_turn(table, i));
    }
    g_string_append_c(out, ']');
}

static void append_cpus(GString *out, const GArray *cpus)
{
    append_key(out, "cpus");
    g_string_append_c(out, '[');
    for (guint i = 0; i < cpus->len; i++) {
        const CpuSummary *cpu = &g_array_index(cpus, CpuSummary, i);
        text_append(out, i ? ",{" : "{");
        append_text(out, "host", cpu->host);
        append_figure(out, "cpu", cpu->number);
        append_figure(out, "busy_ns", cpu->busy_ns);
        append_figure(out, "idle_ns", cpu->idle_ns);
        append_figure(out, "unknown_ns", cpu->unknown_ns);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void append_trace(GString *out, const Page *page)
{
    const Summary *summary = page->summary;
    text_append(out, "{\"trace\":{");
    append_figure(out, "events", summary->events);
    append_figure(out, "lost_events", summary->lost_events);
    append_figure(out, "lost_packets", summary->lost_packets);
    append_key(out, "incomplete");
    text_append(out, summary->incomplete ? "true" : "false");
    bool empty = summary->range.to <= summary->range.from;
    append_text(out, "begin", empty ? NULL : time_rfc3339(summary->range.from).text);
    append_figure(out, "duration_ns", summary->duration_ns);
    append_cpus(out, summary->cpus);

    text_append(out, ",\"oddities\":{");
    for (int i = 0; i < ODDITIES; i++)
        append_figure(out, oddity_keys[i], summary->oddities[i]);
    text_append(out, "},\"damaged\":[");
    for (guint i = 0; page->catalog && i < page->catalog->damage->len; i++) {
        text_append(out, i ? "," : "");
        json_append_string(
            out, catalog_text(page->catalog, g_array_index(page->catalog->damage, Name, i)));
    }
    text_append(out, "],\"missing\":{");
    for (unsigned i = 0; i < page->count; i++) {
        if (page->tables[i]->missing)
            append_text(out, page->tables[i]->panel->name, page->tables[i]->missing);
    }
    text_append(out, "}}");
}

void export_json(FILE *out, const Page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_trace(text, page);
    for (unsigned i = 0; i < page->count; i++)
        write_table(out, text, page, page->tables[i]);
    export_flush(out, g_string_append(text, "}\n"));
}
