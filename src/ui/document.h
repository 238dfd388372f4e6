/* A key file with a format version, whose mistakes are reported with their line. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GKeyFile *keys;
    char *path;
    char **lines; /* as read */
} Document;

/* An empty one. Its first group is `kind`, and holds the version. */
Document *document_new(const char *path, const char *kind);

/* A missing file gives G_FILE_ERROR_NOENT. */
Document *document_load(const char *path, const char *kind, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Sets *error to "PATH:LINE: KEY PROBLEM", and returns false. */
bool document_reject(const Document *document, const char *group, const char *key,
                     const char *problem, GError **error);

/* Each leaves *value alone when the key is absent. Texts replace, and free, what it held. */
bool document_flag(const Document *document, const char *group, const char *key, bool *value,
                   GError **error);
bool document_text(const Document *document, const char *group, const char *key, char **value,
                   GError **error);
bool document_list(const Document *document, const char *group, const char *key, char ***value,
                   GError **error);

/* Replaces the file in one step. */
bool document_save(const Document *document, GError **error);
