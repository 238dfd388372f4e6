/* Folded stacks, as flame graph tools read them: "main;parse;read 1200", in nanoseconds. */
#include "base/text.h"
#include "report/formats.h"

/* A row that is one process's or thread's has that as its outermost frame. */
static void append_owner(GString *out, const Table *table, const Row *row)
{
    int name = table_find_column(table, "comm");
    int id = table_find_column(table, row->subject.kind == GROUP_THREAD ? "tid" : "pid");
    if (name < 0)
        return;
    text_append_safe(out, row->cells[name].text ? row->cells[name].text : "unknown");
    g_strdelimit(out->str, ";", ':');
    if (id >= 0 && row->cells[id].number != UNKNOWN)
        text_append_number(g_string_append_c(out, '-'), row->cells[id].number, 0, ' ');
    g_string_append_c(out, ';');
}

void export_folded(FILE *out, const Page *page)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned t = 0; t < page->count; t++) {
        const Table *table = page->tables[t];
        int stack = table_find_column(table, "stack"), self = table_find_column(table, "self_ns");
        for (guint i = 0; stack >= 0 && self >= 0 && i < page_rows(page, table); i++) {
            const Row *row = table_row(table, i);
            if (row->cells[self].number <= 0)
                continue;
            append_owner(line, table, row);
            text_append_safe(line, row->cells[stack].text);
            text_append_number(g_string_append_c(line, ' '), row->cells[self].number, 0, ' ');
            export_flush(out, g_string_append_c(line, '\n'));
        }
    }
}
