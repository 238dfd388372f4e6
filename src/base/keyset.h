/*
 * Numbers the distinct keys that it is shown: 0, 1, 2 and so on.
 * Unlike a GHashTable it allocates nothing per key, and its lookup is inlined: it runs per event.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint32_t word[5];
} Key;

typedef struct {
    Key *keys; /* by number */
    uint32_t count;
    uint32_t *slots; /* a key's number plus one, or 0 */
    uint32_t mask;
} KeySet;

void keyset_init(KeySet *set);
void keyset_clear(KeySet *set);

/* Frees what looking keys up takes. Only `keys` and `count` can be used afterwards. */
void keyset_freeze(KeySet *set);

/* Replaces the keys by these, and freezes the set. */
void keyset_load(KeySet *set, const void *keys, uint32_t count);

/* Gives a number to a key that the set does not hold. */
uint32_t keyset_append(KeySet *set, Key key);

static inline uint32_t key_hash(Key key)
{
    uint64_t low = ((uint64_t)key.word[0] << 32 | key.word[1]) * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t high = ((uint64_t)key.word[2] << 32 | key.word[3]) * UINT64_C(0xc2b2ae3d27d4eb4f);
    uint64_t mixed = low + high + key.word[4];
    return (uint32_t)(((mixed ^ mixed >> 32) * UINT64_C(0xff51afd7ed558ccd)) >> 32);
}

/* Word by word, so that a key which was just put together can stay in registers. */
static inline bool key_equal(const Key *a, Key b)
{
    return a->word[0] == b.word[0] && a->word[1] == b.word[1] && a->word[2] == b.word[2] &&
           a->word[3] == b.word[3] && a->word[4] == b.word[4];
}

/* The key's number, or `count` if the set lacks it. */
static inline uint32_t keyset_find(const KeySet *set, Key key)
{
    for (uint32_t at = key_hash(key) & set->mask; set->slots[at]; at = (at + 1) & set->mask) {
        uint32_t number = set->slots[at] - 1;
        if (key_equal(&set->keys[number], key))
            return number;
    }
    return set->count;
}

/* The same, and it adds a new key. */
static inline uint32_t keyset_number(KeySet *set, Key key)
{
    uint32_t number = keyset_find(set, key);
    return number < set->count ? number : keyset_append(set, key);
}
