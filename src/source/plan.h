/* Finds the CTF traces under some folders, and divides their streams into pieces of work. */
#pragma once

#include "source/metadata.h"
#include "source/translator.h"

/* Whole packets from one file. */
typedef struct {
    Excerpt excerpt; /* its lane is the stream's; with no packets, the piece is the whole file */
    Time begin;      /* none of its records is earlier */
    uint64_t offset, size, file_size;
    uint32_t trace, file;
    bool cut; /* it is known to be followed by damage, which may start in its last packet */
} Piece;

/* One recording of one domain, in however many folders. */
typedef struct {
    char *folder;  /* that of its longest metadata */
    char *shown;   /* the same, for messages */
    GString *text; /* of that metadata */
    Framing framing;
    GPtrArray *files; /* their numbers in the plan */
} Trace;

typedef struct {
    char *path;  /* absolute */
    char *shown; /* for messages */
    uint64_t size;
} StreamFile;

typedef struct {
    unsigned shortcuts;
    GPtrArray *traces;
    GArray *files;     /* of StreamFile */
    GArray *pieces;    /* by lane, and in time order within each */
    uint32_t lanes;    /* numbered from 1 */
    GPtrArray *damage; /* a line for each file that cannot be read whole */
    Range extent;

    GHashTable *by_identity; /* traces */
    GHashTable *visited;     /* folders */
    GChecksum *fingerprint;
} Plan;

#define plan_file(plan, index) (&g_array_index((plan)->files, StreamFile, index))
#define plan_piece(plan, index) (&g_array_index((plan)->pieces, Piece, index))

Plan *plan_new(void);
void plan_free(Plan *plan);

/* Adds the traces in and under a folder, which messages call `shown`. It is an error to find none.
 */
bool plan_discover(Plan *plan, const char *folder, const char *shown, GError **error);

/* Takes a file's name, size and times into the fingerprint. */
struct stat;
void plan_remember(Plan *plan, const char *path, const struct stat *status);

/* Reads the metadata and the packet headers, and makes the pieces. */
bool plan_divide(Plan *plan, GError **error);

G_GNUC_PRINTF(3, 4) void plan_note_damage(Plan *plan, const char *shown, const char *format, ...);
