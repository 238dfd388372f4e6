/*
 * Shows pieces to Babeltrace as a trace of their own: a folder with our copy of the metadata,
 * and for each piece a link to its file and an index that lists only its packets.
 */
#pragma once

#include "source/plan.h"

/* A piece as its worker gets it. */
typedef struct {
    Piece piece;
    uint32_t number; /* the reader's */
    bool careful;    /* a worker has crashed on it: send each record at once */
} Assignment;

/* Makes the folder, with the metadata in it. */
bool stage_begin(const char *folder, const char *metadata, GError **error);

/*
 * Adds a piece under a name. A file that has grown since it was planned may grow again, which
 * would void the index, so then the piece is copied and *linked is false.
 */
bool stage_add(const char *folder, const char *name, const char *path, const Framing *framing,
               const Piece *piece, bool *linked, GError **error);

bool stage_is_unchanged(const char *path, const Piece *piece);
