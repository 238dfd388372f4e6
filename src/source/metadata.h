/* A trace's metadata: what we need of it, and the copy that Babeltrace is shown. */
#pragma once

#include "source/framing.h"

/* Ways to decode faster that change no result. $LTTNGTOP_SHORTCUTS names those to keep. */
typedef enum {
    SHORTCUT_PIECES = 1 << 0,   /* workers share the packets of one file */
    SHORTCUT_METADATA = 1 << 1, /* Babeltrace is shown cheaper field types */
} Shortcut;

typedef enum {
    SLIM_NOTHING,
    SLIM_NAMES,  /* char[16] becomes two integers, NAME__lo and NAME__hi */
    SLIM_UNREAD, /* and runs of fields that nobody reads become fewer, wider integers */
} Slimming;

/* The text of a metadata file, unwrapped from its packets, from at most `limit` bytes of it. */
GString *metadata_read(const char *path, size_t limit, GError **error);

typedef enum { METADATA_UNKNOWN, METADATA_TSDL, METADATA_JSON } MetadataFormat;

MetadataFormat metadata_format(const GString *text);

/* What the chunks of one recording have in common, or NULL when the text names no recording. */
char *metadata_identity(const GString *text);

/* Fills a framing that was just initialised. */
void metadata_frame(const GString *text, Framing *framing);

/*
 * The copy for Babeltrace. It hides stream instance ids, so that each file gets a port of its own,
 * and the tracer's name, so that no packet is decoded twice to mend an index.
 */
GString *metadata_rewrite(const GString *text, Slimming slimming);

/* The same for each format. */
void tsdl_frame(const GString *text, Framing *framing);
GString *tsdl_rewrite(const GString *text, Slimming slimming);
void ctf2_frame(const GString *text, Framing *framing);
GString *ctf2_rewrite(const GString *text);
