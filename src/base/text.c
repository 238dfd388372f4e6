#include "base/text.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

static bool unicode_output;

void text_set_unicode(bool unicode)
{
    unicode_output = unicode;
}

bool text_is_unicode(void)
{
    return unicode_output;
}

void text_use_locale(void)
{
    setlocale(LC_CTYPE, "");
    unicode_output = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool is_showable(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return unicode_output && g_unichar_isprint(character) && wcwidth((wchar_t)character) >= 0 &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void text_append_safe(GString *out, const char *text)
{
    for (;;) {
        const char *plain = text;
        while (is_plain(*text))
            text++;
        text_append_bytes(out, plain, text - plain);
        if (!*text)
            return;

        gunichar character = g_utf8_get_char_validated(text, -1);
        if (character == '\n' || character == '\t') {
            g_string_append(out, *text++ == '\n' ? "\\n" : "\\t");
        } else if (character < 0x80 || !g_unichar_validate(character)) {
            g_string_append_printf(out, "\\x%02x", (guchar)*text++);
        } else {
            if (is_showable(character))
                g_string_append_unichar(out, character);
            else
                g_string_append_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
            text = g_utf8_next_char(text);
        }
    }
}

char *text_safe(const char *text)
{
    GString *out = g_string_new(NULL);
    text_append_safe(out, text);
    return g_string_free(out, FALSE);
}

static int character_width(const char *at)
{
    return is_plain(*at) ? 1 : MAX(wcwidth((wchar_t)g_utf8_get_char(at)), 0);
}

int text_width(const char *safe)
{
    int width = 0;
    for (; is_plain(*safe); safe++)
        width++;
    for (; *safe; safe = g_utf8_next_char(safe))
        width += character_width(safe);
    return width;
}

static void append_padding(GString *out, int count, char pad)
{
    for (; count > 0; count--)
        g_string_append_c(out, pad);
}

void text_append_fitted(GString *out, const char *safe, int width, Fit fit)
{
    const char *ellipsis = unicode_output ? "\u2026" : "~";
    int length = text_width(safe);
    if (width <= 0)
        return;
    if (length <= width) {
        append_padding(out, fit == FIT_RIGHT ? width - length : 0, ' ');
        g_string_append(out, safe);
        append_padding(out, fit == FIT_RIGHT ? 0 : width - length, ' ');
        return;
    }
    if (fit == FIT_PATH) {
        for (; *safe && (length >= width || !character_width(safe)); safe = g_utf8_next_char(safe))
            length -= character_width(safe);
        g_string_append(out, ellipsis);
        g_string_append(out, safe);
    } else {
        const char *end = safe;
        for (length = 0; length + character_width(end) < width; end = g_utf8_next_char(end))
            length += character_width(end);
        g_string_append_len(out, safe, end - safe);
        g_string_append(out, ellipsis);
    }
    append_padding(out, width - length - 1, ' ');
}

void text_append_number(GString *out, gint64 number, int width, char pad)
{
    char digits[48];
    char *end = digits + sizeof digits, *at = end;
    guint64 rest = number < 0 ? -(guint64)number : (guint64)number;
    do {
        *--at = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        *--at = '-';
    while (end - at < width && at > digits)
        *--at = pad;
    text_append_bytes(out, at, end - at);
}
