#include "base/keyset.h"

#include <glib.h>

enum { FIRST_SLOTS = 64 };

static void place(KeySet *set, uint32_t number)
{
    uint32_t at = key_hash(set->keys[number]) & set->mask;
    while (set->slots[at])
        at = (at + 1) & set->mask;
    set->slots[at] = number + 1;
}

/* At most half of the slots are ever in use. */
static void resize(KeySet *set, uint32_t slots)
{
    g_free(set->slots);
    set->keys = g_renew(Key, set->keys, slots / 2);
    set->slots = g_new0(uint32_t, slots);
    set->mask = slots - 1;
    for (uint32_t number = 0; number < set->count; number++)
        place(set, number);
}

void keyset_init(KeySet *set)
{
    *set = (KeySet){0};
    resize(set, FIRST_SLOTS);
}

void keyset_clear(KeySet *set)
{
    g_free(set->keys);
    g_free(set->slots);
    *set = (KeySet){0};
}

void keyset_freeze(KeySet *set)
{
    g_clear_pointer(&set->slots, g_free);
}

void keyset_load(KeySet *set, const void *keys, uint32_t count)
{
    keyset_clear(set);
    set->keys = g_memdup2(keys, count * sizeof(Key));
    set->count = count;
}

uint32_t keyset_append(KeySet *set, Key key)
{
    if (set->count > set->mask / 2)
        resize(set, 2 * (set->mask + 1));
    set->keys[set->count] = key;
    place(set, set->count);
    return set->count++;
}
