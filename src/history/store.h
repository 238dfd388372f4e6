/* Compressed sections in a file. Whatever the disk will not take stays in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t offset;
    uint32_t size, raw_size; /* the same when it is not compressed */
} Section;

typedef struct Store Store;

/* Takes the file, which it writes from the start. With -1 it makes a temporary one when needed. */
Store *store_new(int fd);
void store_free(Store *store);

typedef enum {
    PACK_NOTHING,
    PACK_BYTES,   /* some values of a byte are commoner than others */
    PACK_REPEATS, /* and runs of them repeat, which is far slower to find */
} Packing;

Section store_put(Store *store, const void *bytes, size_t size, Packing packing);

/* The bytes last until the next call, and are followed by some zeros. */
const uint8_t *store_get(Store *store, Section section);

/* Where the next section will go. */
uint64_t store_end(const Store *store);

/* Gives up the sections in a stretch of the file. */
void store_drop(Store *store, uint64_t offset, uint64_t size);

/* Ends the file with `root` and a checksum. False if the file lacks anything. */
bool store_seal(Store *store, Section root, const char *label);

/* Takes a sealed file. NULL, with the file closed, unless it is whole and has this label. */
Store *store_reopen(int fd, const char *label, Section *root);
