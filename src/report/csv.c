#include "base/text.h"
#include "report/formats.h"

/* A spreadsheet would run text that starts like a formula, unless an apostrophe precedes it. */
static void append_text(GString *out, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text);
    char first = safe->str[strspn(safe->str, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(safe, '\'');
    const char *quote = strpbrk(safe->str, "\",;") ? "\"" : "";
    g_string_replace(safe, "\"", "\"\"", 0);
    text_append(out, quote);
    text_append(out, safe->str);
    text_append(out, quote);
}

static void append_header(GString *out, const Page *page, const Table *table)
{
    text_append(out, page->count > 1 ? "panel," : "");
    text_append(out, page->in_series ? "begin,duration_ns," : "");
    for (guint i = 0; i < table->columns->len; i++) {
        append_text(out, table_column(table, i)->key);
        g_string_append_c(out, ',');
    }
    text_append(out, "lost_events,incomplete\n");
}

static void write_table(FILE *file, const Page *page, const Table *table)
{
    const Summary *summary = page->summary;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) before = g_string_new(NULL);
    if (page->count > 1)
        g_string_append_printf(before, "%s,", table->panel->name);
    if (page->in_series)
        g_string_append_printf(before, "%s,%" G_GINT64_FORMAT ",",
                               time_rfc3339(summary->range.from).text, summary->duration_ns);
    g_autofree char *after = g_strdup_printf("%" G_GINT64_FORMAT ",%s\n", summary->lost_events,
                                             summary->incomplete ? "true" : "false");

    if (page->count > 1 || !page->continued)
        append_header(out, page, table);
    for (guint r = 0; r < page_rows(page, table); r++) {
        const Row *row = row_in_turn(table, r);
        text_append(out, before->str);
        for (guint i = 0; i < table->columns->len; i++) {
            const Column *column = table_column(table, i);
            Cell cell = row->cells[i];
            if (column_is_text(column))
                append_text(out, cell.text ? cell.text : "");
            else if (cell.number != UNKNOWN)
                export_number(out, column, cell.number);
            g_string_append_c(out, ',');
        }
        export_flush(file, g_string_append(out, after));
    }
    export_flush(file, out);
}

/* Panels differ in their columns, so each has its own header, after an empty line. */
void export_csv(FILE *out, const Page *page)
{
    for (unsigned i = 0; i < page->count; i++) {
        if (page->count > 1 && (i || page->continued))
            fputc('\n', out);
        write_table(out, page, page->tables[i]);
    }
}
