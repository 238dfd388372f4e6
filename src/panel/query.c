#include "panel/query.h"

#include <fnmatch.h>

enum { COMM_LENGTH = 15, MAX_GENERATIONS = 1024 };

/* An answer holds while it is at least the generation: one more for yes. */
struct Selection {
    const Catalog *catalog;
    Filter filter;
    Subject focus;
    Time before;
    uint32_t generation;
    GArray *threads, *lineages;
};

static bool is_given(char **list)
{
    return list && *list;
}

bool filter_chooses_threads(const Filter *filter)
{
    return filter &&
           (is_given(filter->pids) || is_given(filter->names) || is_given(filter->containers));
}

Selection *selection_new(const Catalog *catalog, const Query *query)
{
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){catalog,
                             query->filter ? *query->filter : (Filter){0},
                             query->focus,
                             query->range.to,
                             2,
                             g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                             g_array_new(FALSE, TRUE, sizeof(uint32_t))};
    return selection;
}

void selection_free(Selection *selection)
{
    g_array_unref(selection->threads);
    g_array_unref(selection->lineages);
    g_free(selection);
}

void selection_reset(Selection *selection)
{
    selection->generation += 2;
}

static uint32_t *answer_for(GArray *answers, uint32_t id)
{
    if (id >= answers->len)
        g_array_set_size(answers, id + 1);
    return &g_array_index(answers, uint32_t, id);
}

static bool lists_number(char **list, int64_t number)
{
    for (; list && *list && number >= 0; list++) {
        if (g_ascii_strtoll(*list, NULL, 10) == number)
            return true;
    }
    return false;
}

static bool lists_text(char **patterns, const char *text)
{
    for (; patterns && *patterns && text; patterns++) {
        if (strcmp(*patterns, text) == 0 || fnmatch(*patterns, text, 0) == 0)
            return true;
    }
    return false;
}

/* The kernel cuts names short, and users type them whole. */
static bool lists_name(char **patterns, const char *name)
{
    for (char **whole = patterns; whole && *whole && name && strlen(name) == COMM_LENGTH; whole++) {
        if (g_str_has_prefix(*whole, name))
            return true;
    }
    return lists_text(patterns, name);
}

static bool names_process(const Selection *selection, uint32_t process)
{
    const Catalog *catalog = selection->catalog;
    return lists_number(selection->filter.pids, catalog_process(catalog, process)->pid) ||
           lists_name(selection->filter.names,
                      catalog_process_name(catalog, process, selection->before));
}

/* Whether it or an ancestor is named. */
static bool names_lineage(Selection *selection, uint32_t first)
{
    bool named = false;
    uint32_t process = first, steps = 0;
    for (; process && steps < MAX_GENERATIONS; steps++) {
        uint32_t known = *answer_for(selection->lineages, process);
        named = known >= selection->generation ? known > selection->generation
                                               : names_process(selection, process);
        if (named || known >= selection->generation)
            break;
        process = catalog_process(selection->catalog, process)->parent;
    }
    process = first;
    for (uint32_t step = 0; process && step <= steps; step++) {
        *answer_for(selection->lineages, process) = selection->generation + named;
        process = catalog_process(selection->catalog, process)->parent;
    }
    return named;
}

static bool decide(Selection *selection, uint32_t id)
{
    const Catalog *catalog = selection->catalog;
    const Filter *filter = &selection->filter;
    const Thread *thread = catalog_thread(catalog, id);
    if (!selection_has_host(selection, thread->host))
        return false;
    if (selection->focus.kind != GROUP_DEFAULT &&
        !subject_equal(selection->focus,
                       subject_of(catalog, id, selection->focus.kind, selection->before)))
        return false;
    uint32_t pid_ns = catalog_process(catalog, thread->process)->pid_ns;
    if (is_given(filter->containers) && (!pid_ns || !lists_number(filter->containers, pid_ns)))
        return false;
    if (!is_given(filter->pids) && !is_given(filter->names))
        return true;
    return lists_number(filter->pids, thread->tid) ||
           lists_name(filter->names, catalog_thread_name(catalog, id, selection->before)) ||
           (filter->children ? names_lineage(selection, thread->process)
                             : names_process(selection, thread->process));
}

bool selection_has_thread(Selection *selection, uint32_t thread)
{
    uint32_t answer = *answer_for(selection->threads, thread);
    if (answer < selection->generation) {
        answer = selection->generation +
                 decide(selection, catalog_real_thread(selection->catalog, thread));
        *answer_for(selection->threads, thread) = answer;
    }
    return answer > selection->generation;
}

bool selection_has_host(const Selection *selection, uint32_t host)
{
    const Catalog *catalog = selection->catalog;
    if (selection->focus.kind != GROUP_DEFAULT && selection->focus.host != host)
        return false;
    return !is_given(selection->filter.hosts) ||
           lists_text(selection->filter.hosts,
                      catalog_text(catalog, catalog_host(catalog, host)->name));
}

bool selection_has_event(const Selection *selection, const char *name, int log_level)
{
    const Filter *filter = &selection->filter;
    return (!is_given(filter->events) || lists_text(filter->events, name)) &&
           (!filter->by_level || log_level <= filter->log_level);
}

Subject subject_of(const Catalog *catalog, uint32_t id, Grouping grouping, Time before)
{
    id = catalog_real_thread(catalog, id);
    const Thread *thread = catalog_thread(catalog, id);
    Subject subject = {grouping, thread->host, 0};
    if (thread->flags & (THREAD_NOBODY | THREAD_IDLE))
        return subject;
    switch (grouping) {
    case GROUP_PROCESS:
        subject.id = thread->process;
        break;
    case GROUP_THREAD:
        subject.id = id;
        break;
    case GROUP_NAME:
        subject.id =
            catalog_name_at(catalog, catalog_process(catalog, thread->process)->leader, before);
        break;
    case GROUP_CONTAINER:
        subject.id = catalog_process(catalog, thread->process)->pid_ns;
        break;
    default:
        break;
    }
    return subject;
}
