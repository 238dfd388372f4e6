/* Traces in tar and zip files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether a file starts as an archive that we can read does. */
bool archive_recognise(const char *path);

/*
 * Unpacks the folders and regular files into a new temporary folder, and gives its path.
 * The caller removes the folder and frees the path.
 */
char *archive_unpack(const char *path, const char *shown, GError **error);
