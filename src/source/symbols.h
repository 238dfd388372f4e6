/* The names of functions and variables, from the traced machine's binaries. */
#pragma once

#include <stdint.h>

typedef struct Symbols Symbols;

/* A binary as the trace describes it. */
typedef struct {
    const char *path;
    const char *build_id; /* in hexadecimal; NULL when it has none */
    uint32_t size;        /* in memory */
} Binary;

/* Keeps a pointer to `sysroot`, which is NULL for /. */
Symbols *symbols_new(const char *sysroot);
void symbols_free(Symbols *symbols);

/*
 * The symbol that starts exactly there: at an offset from where a position-independent binary was
 * loaded, or at an address in any other. NULL when the binary is missing or is not the traced one.
 * The text lasts until symbols_free().
 */
const char *symbols_find(Symbols *symbols, Binary binary, uint64_t place);
