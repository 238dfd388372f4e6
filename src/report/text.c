#include "base/text.h"
#include "report/formats.h"

/* A longer cell pushes the rest of its own line aside, and is never cut. */
enum { WIDEST_COLUMN = 60 };

static bool is_shown(const Page *page, const Column *column)
{
    if (page->inner_ids && column->flags & (COLUMN_INNER_ID | COLUMN_OUTER_ID))
        return column->flags & COLUMN_INNER_ID;
    return !(column->flags & COLUMN_EXTRA);
}

/* Without a row, the title. */
static const char *cell_text(GString *scratch, const Table *table, const Row *row, guint column)
{
    if (!row)
        return table_column(table, column)->title;
    cell_append(g_string_truncate(scratch, 0), table_column(table, column), row->cells[column]);
    return scratch->str;
}

static void write_table(FILE *file, const Page *page, const Table *table)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree int *widths = g_new0(int, table->columns->len);
    for (int writing = 0; writing < 2; writing++) {
        for (guint r = 0; r <= page_rows(page, table); r++) {
            const Row *row = r ? row_in_turn(table, r - 1) : NULL;
            for (guint i = 0; i < table->columns->len; i++) {
                const Column *column = table_column(table, i);
                if (!is_shown(page, column))
                    continue;
                const char *text = cell_text(scratch, table, row, i);
                int width = text_width(text);
                widths[i] = MAX(widths[i], MIN(width, WIDEST_COLUMN));
                if (writing)
                    text_append_fitted(g_string_append(line, "  "), text, MAX(width, widths[i]),
                                       column_is_text(column) ? FIT_LEFT : FIT_RIGHT);
            }
            if (writing)
                fprintf(file, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
    if (page_rows(page, table) < table->rows->len)
        fprintf(file, "  and %s more\n",
                units_count(table->rows->len - page_rows(page, table)).text);
}

static void write_heading(FILE *out, const Summary *summary)
{
    if (summary->range.to <= summary->range.from) {
        fputs("no events\n", out);
        return;
    }
    fprintf(out, "%s  %s  %s events", time_with_date(summary->range.from, 9).text,
            units_duration(summary->duration_ns).text, units_count(summary->events).text);
    if (summary->incomplete)
        fprintf(out, "  INCOMPLETE: %s", summary_loss(summary).text);
    fputc('\n', out);
}

void export_text(FILE *out, const Page *page)
{
    if (page->continued)
        fputc('\n', out);
    write_heading(out, page->summary);
    for (unsigned i = 0; i < page->count; i++) {
        const Table *table = page->tables[i];
        fprintf(out, "\n%s: %s\n", table->panel->name, table->panel->help);
        if (table->missing) {
            g_autoptr(GString) commands = g_string_new(table->missing);
            g_string_replace(commands, "\n", "\n    ", 0);
            fprintf(out, "  The trace lacks its events. To record them:\n    %s\n", commands->str);
        } else if (table->rows->len) {
            write_table(out, page, table);
        } else {
            fputs("  Nothing in this range.\n", out);
        }
    }
}
