/* A binary heap of things by time. Ties go by number, so that the order is always the same. */
#pragma once

#include "base/time.h"

typedef struct {
    Time time;
    uint32_t number;
} HeapEntry;

/* The caller provides room for every entry. The earliest is entries[0]. */
typedef struct {
    HeapEntry *entries;
    uint32_t count;
} Heap;

static inline bool heap_precedes(HeapEntry a, HeapEntry b)
{
    return a.time < b.time || (a.time == b.time && a.number < b.number);
}

static inline void heap_replace_top(Heap *heap, HeapEntry entry)
{
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count &&
                 heap_precedes(heap->entries[child + 1], heap->entries[child]);
        if (!heap_precedes(heap->entries[child], entry))
            break;
        heap->entries[at] = heap->entries[child];
        at = child;
    }
    heap->entries[at] = entry;
}

static inline void heap_pop(Heap *heap)
{
    heap->count--;
    heap_replace_top(heap, heap->entries[heap->count]);
}

static inline void heap_push(Heap *heap, HeapEntry entry)
{
    uint32_t at = heap->count++;
    for (; at && heap_precedes(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
}
