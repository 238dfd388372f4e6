/*
 * What the user types to search or filter: terms, all of which must hold.
 *   word       some value contains it, in any case
 *   key=a,b*   the value of that key is one of these; * and ? are wildcards
 *   key<3      and key>3, for numbers
 *   !term      the term does not hold
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Match Match;

typedef struct {
    const char *key, *value; /* a value may be NULL */
} Field;

/* Any text will do, since it is tried as it is typed. NULL, or no terms, matches everything. */
Match *match_new(const char *text);
void match_free(Match *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Match, match_free)

bool match_is_empty(const Match *match);

/* `more` holds further fields as an event does, `fd = 3, name = "a"`, or is NULL. */
bool match_test(const Match *match, const Field *fields, unsigned count, const char *more);

/* Whether it could match, whatever the fields that are not given. */
bool match_is_possible(const Match *match, const Field *fields, unsigned count);

/* Splits at spaces outside double quotes, which it drops. The caller frees the words. */
char **split_terms(const char *text);

/* Appends ` key=value`, in quotes when it needs them. */
void append_term(GString *out, const char *key, const char *value);
