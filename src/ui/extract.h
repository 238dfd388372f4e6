/* Writes what a view shows to a file, on the engine's thread. */
#pragma once

#include "ui/view.h"

/* A name that no file has yet. The caller frees it. */
char *extract_suggest_name(const View *view);

/* Creates the file, which must be new. A message tells when it has been written. */
bool extract_start(Ui *ui, View *view, const char *path, GError **error);
