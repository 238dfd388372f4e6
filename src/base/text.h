/* Makes text from a trace harmless on a terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Whether the output takes UTF-8; otherwise all but ASCII is escaped. Set before threads start. */
void text_set_unicode(bool unicode);
bool text_is_unicode(void);

/* Takes the character set from the environment, and sets the above from it. */
void text_use_locale(void);

/* Appends the text with control, invisible and invalid characters as \n, \x1b or \u202e. */
void text_append_safe(GString *out, const char *text);

/* The same as a new string, which the caller frees. */
char *text_safe(const char *text);

/* The terminal columns that safe text takes. */
int text_width(const char *safe);

typedef enum {
    FIT_LEFT,  /* padded on the right; loses its end */
    FIT_RIGHT, /* padded on the left; loses its end */
    FIT_PATH,  /* padded on the right; loses its beginning */
} Fit;

/* Appends safe text in exactly `width` columns. An ellipsis shows a cut. */
void text_append_fitted(GString *out, const char *safe, int width, Fit fit);

/* Appends a decimal number, padded on the left to `width`. Much faster than printf. */
void text_append_number(GString *out, gint64 number, int width, char pad);

/* g_string_append_len() without the call, for what runs several times an event. */
static inline void text_append_bytes(GString *out, const char *bytes, gsize length)
{
    if (G_UNLIKELY(out->len + length >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    memcpy(out->str + out->len, bytes, length);
    out->len += length;
    out->str[out->len] = '\0';
}

static inline void text_append(GString *out, const char *text)
{
    text_append_bytes(out, text, strlen(text));
}
