/* Interned strings: a small number for each distinct text. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef uint32_t Name; /* 0 is "no name" */
typedef struct Names Names;

Names *names_new(void);
void names_free(Names *names);

/* NULL gives 0. */
Name names_add(Names *names, const char *text);

/* The same, faster, for a text that is known to be new. */
Name names_append(Names *names, const char *text);

/* NULL for 0. The text stays where it is until names_free(), so other threads may keep it. */
const char *names_text(const Names *names, Name name);

/* One more than the highest name. */
uint32_t names_count(const Names *names);
