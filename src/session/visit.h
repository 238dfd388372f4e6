/* Watching live sessions that others made. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Whether none of the addresses names a session. */
bool visit_names_only_relays(char **addresses);

/* Prints the sessions of these relays. */
bool visit_list(char **addresses, bool verbose, FILE *out, GError **error);

/*
 * Gives a session's URL for each address, having checked that it has room for a viewer. Of a relay
 * it takes the user's choice, or without `ask` the only one. NULL and no error when the user quits.
 */
GStrv visit_resolve(char **addresses, bool ask, bool verbose, GError **error);

/* For those of the sessions that are this machine's: gets the state dump that a viewer misses. */
void visit_arrive(char **urls);

/* Pauses and empties the sessions that trace only for us. */
void visit_leave(char **urls);
