/* A Filter as a line that the user can edit: `host=lab pid=144,150 name=rival* children`. */
#pragma once

#include "panel/query.h"

/* A bare number is an id, and any other bare word a name. Free the result with scope_free(). */
Filter *scope_parse(const char *text, GError **error);
void scope_free(Filter *filter);

/* The caller frees it. A NULL filter gives "". */
char *scope_format(const Filter *filter);
