/* A saved view: which traces, and how they were being looked at. */
#pragma once

#include "panel/query.h"
#include "ui/period.h"

typedef struct {
    SourceOptions source;
    char *sysroot;
    char **baseline_paths;
    char *tab; /* a panel's name, "timeline" or "list" */
    char *scope, *filter;
    Range range, baseline; /* empty for the whole trace, and for none */
    Time cursor, markers[2];
    Grouping grouping;
    bool tree, inner_ids;
} Bookmark;

/* What it gives owns its texts. */
Bookmark *bookmark_load(const char *path, GError **error);
void bookmark_free(Bookmark *bookmark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bookmark, bookmark_free)

/* Replaces a sound saved view, but no other file. */
bool bookmark_save(const Bookmark *bookmark, const char *path, GError **error);

/* "process", "thread", "name" or "container"; "default" for the panel's own. */
const char *grouping_name(Grouping grouping);
