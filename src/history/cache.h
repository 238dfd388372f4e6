/* Keeps the history and catalog of a trace, so that it is decoded only once. */
#pragma once

#include "history/log.h"
#include "source/reader.h"

typedef struct Cache Cache;

/* NULL when these inputs cannot be cached, or there is nowhere to keep them. */
Cache *cache_open(const Inputs *inputs);

/* Removes a file that was begun and not kept. */
void cache_close(Cache *cache);

/* Fills an empty catalog; NULL, and the catalog untouched, unless a whole and current file is
 * there. */
History *cache_load(Cache *cache, Catalog *catalog);

/* The file for a store to write to; -1 when it cannot be made. */
int cache_begin(Cache *cache);

/* Completes that file and gives it its name, then trims the cache to its limit. */
void cache_keep(Cache *cache, History *history);
