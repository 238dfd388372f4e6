/* Each table's columns and order, kept in $XDG_CONFIG_HOME/lttngtop/settings.ini. */
#pragma once

#include "panel/table.h"

typedef struct Settings Settings;

/* Always gives settings: the defaults, with *error set, when the file is broken. */
Settings *settings_load(GError **error);
void settings_free(Settings *settings);

/* Writes what has changed into the file as it now is. A broken file is left alone. */
bool settings_save(Settings *settings, GError **error);

bool settings_shows(Settings *settings, const char *table, const Column *column, bool by_default);
void settings_show(Settings *settings, const char *table, const Column *column, bool shown);

/* The key of the column that a table sorts by; NULL for its own order. */
const char *settings_order(Settings *settings, const char *table, bool *descending);

/* An order that is not `lasting` is not saved. */
void settings_set_order(Settings *settings, const char *table, const char *key, bool descending,
                        bool lasting);
