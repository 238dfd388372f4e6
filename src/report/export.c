#include "base/text.h"
#include "report/formats.h"

void export_page(FILE *out, Format format, const Page *page)
{
    (format == FORMAT_JSON     ? export_json
     : format == FORMAT_CSV    ? export_csv
     : format == FORMAT_FOLDED ? export_folded
                               : export_text)(out, page);
}

void export_number(GString *out, const Column *column, int64_t number)
{
    if (column->type == COLUMN_MOMENT) {
        text_append(out, time_rfc3339(number).text);
    } else if (column->type == COLUMN_RATE || column->type == COLUMN_PERCENT) {
        text_append(out, number < 0 ? "-" : "");
        text_append_number(out, ABS(number) / 1000, 0, ' ');
        g_string_append_c(out, '.');
        text_append_number(out, ABS(number) % 1000, 3, '0');
    } else {
        text_append_number(out, number, 0, ' ');
    }
}

void export_flush(FILE *out, GString *text)
{
    fwrite(text->str, 1, text->len, out);
    g_string_truncate(text, 0);
}
