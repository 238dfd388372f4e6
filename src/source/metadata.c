#include "source/metadata.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define METADATA_MAGIC UINT32_C(0x75d11d57)
enum {
    CONTENT_BITS_AT = 24,
    TOTAL_BITS_AT = 28,
    MAJOR_AT = 35,
    CTF1_HEADER = 37,
    CTF2_HEADER = 44
};

static uint32_t word_at(const char *bytes, bool swapped)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return swapped ? GUINT32_SWAP_LE_BE(word) : word;
}

/* Keeps what precedes a packet that is cut or corrupt. */
static void unwrap(GString *text, bool swapped)
{
    size_t kept = 0;
    for (size_t at = 0; at + CTF1_HEADER <= text->len;) {
        const char *packet = text->str + at;
        size_t header = packet[MAJOR_AT] == 2 ? CTF2_HEADER : CTF1_HEADER;
        size_t content = MIN(word_at(packet + CONTENT_BITS_AT, swapped) / 8, text->len - at);
        size_t total = word_at(packet + TOTAL_BITS_AT, swapped) / 8;
        if (word_at(packet, swapped) != METADATA_MAGIC || content < header || total < content)
            break;
        memmove(text->str + kept, packet + header, content - header);
        kept += content - header;
        at += total;
    }
    g_string_truncate(text, kept);
}

GString *metadata_read(const char *path, size_t limit, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        g_set_error(error, TOP_ERROR, STATUS_FAILED, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    GString *text = g_string_new(NULL);
    char block[16 * 1024];
    for (size_t count; text->len < limit && (count = fread(block, 1, sizeof block, file));)
        g_string_append_len(text, block, (gssize)count);
    fclose(file);

    for (int swapped = 0; swapped <= 1; swapped++) {
        if (text->len >= CTF1_HEADER && word_at(text->str, swapped) == METADATA_MAGIC)
            unwrap(text, swapped);
    }
    return g_string_truncate(text, strlen(text->str));
}

MetadataFormat metadata_format(const GString *text)
{
    if (text->str[0] == '\x1e')
        return METADATA_JSON;
    bool tsdl = g_str_has_prefix(text->str, "/* CTF 1.8") ||
                g_regex_match_simple("\\btrace\\s*\\{", text->str, G_REGEX_RAW, 0);
    return tsdl ? METADATA_TSDL : METADATA_UNKNOWN;
}

char *metadata_identity(const GString *text)
{
    const char *end = strstr(
        text->str, metadata_format(text) == METADATA_JSON ? "\"data-stream-class\"" : "\nstream {");
    if (!end)
        return NULL;
    g_autofree char *preamble = g_strndup(text->str, end - text->str);
    bool named = g_regex_match_simple("uuid\"?\\s*[=:]", preamble, G_REGEX_RAW, 0);
    return named ? g_steal_pointer(&preamble) : NULL;
}

void metadata_frame(const GString *text, Framing *framing)
{
    (metadata_format(text) == METADATA_JSON ? ctf2_frame : tsdl_frame)(text, framing);
}

GString *metadata_rewrite(const GString *text, Slimming slimming)
{
    return metadata_format(text) == METADATA_JSON ? ctf2_rewrite(text)
                                                  : tsdl_rewrite(text, slimming);
}
