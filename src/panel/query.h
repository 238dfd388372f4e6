/* What a panel is asked: when, whose, and how to group. */
#pragma once

#include "history/analysis.h"

typedef enum {
    GROUP_DEFAULT, /* processes, or for panels such as syscalls nobody */
    GROUP_PROCESS,
    GROUP_THREAD,
    GROUP_NAME,      /* processes of one name */
    GROUP_CONTAINER, /* processes of one PID namespace */
} Grouping;

/* Whom a row is about. All zeros is nobody in particular. */
typedef struct {
    Grouping kind;
    uint32_t host;
    uint32_t id; /* the catalog's process or thread, a Name, or the namespace */
} Subject;

/* The command line's filters. Lists are NULL-terminated, or NULL to take everything. */
typedef struct {
    char **pids;       /* process or thread ids, in decimal */
    char **names;      /* of processes or threads, with * and ? */
    char **hosts;      /* likewise */
    char **containers; /* inodes of PID namespaces, in decimal */
    char **events;     /* event names, with * and ? */
    bool children;     /* the descendants of what pids and names choose, too */
    bool by_level;     /* only user-space events at least as severe as log_level */
    int log_level;
} Filter;

typedef struct {
    Range range;
    Grouping grouping;
    const Filter *filter; /* may be NULL */
    Subject focus;        /* only this one's threads */
    bool tree;            /* every process's ancestors get rows too, for table_sort_tree() */
    unsigned bins;        /* the length of each row's sparkline; 0 for none */
} Query;

/* Whether it leaves any threads out. */
bool filter_chooses_threads(const Filter *filter);

/* Tells which threads a query takes, and remembers the answers. */
typedef struct Selection Selection;

Selection *selection_new(const Catalog *catalog, const Query *query);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Thread 0, "none", is taken only when no threads are chosen. */
bool selection_has_thread(Selection *selection, uint32_t thread);
bool selection_has_host(const Selection *selection, uint32_t host);
bool selection_has_event(const Selection *selection, const char *name, int log_level);

/* Forgets the answers, for a catalog that has changed since. */
void selection_reset(Selection *selection);

/* The row that a thread belongs in, with names as they were before a time. */
Subject subject_of(const Catalog *catalog, uint32_t thread, Grouping grouping, Time before);

static inline bool subject_equal(Subject a, Subject b)
{
    return a.kind == b.kind && a.host == b.host && a.id == b.id;
}
