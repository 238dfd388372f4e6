#include "base/names.h"

struct Names {
    GStringChunk *chunk;
    GPtrArray *texts;    /* by name */
    GHashTable *by_text; /* lacks the names from `indexed` on */
    uint32_t indexed;
};

Names *names_new(void)
{
    Names *names = g_new(Names, 1);
    *names = (Names){g_string_chunk_new(1 << 16), g_ptr_array_new(),
                     g_hash_table_new(g_str_hash, g_str_equal), 1};
    g_ptr_array_add(names->texts, NULL);
    return names;
}

void names_free(Names *names)
{
    g_hash_table_destroy(names->by_text);
    g_ptr_array_free(names->texts, TRUE);
    g_string_chunk_free(names->chunk);
    g_free(names);
}

Name names_append(Names *names, const char *text)
{
    g_ptr_array_add(names->texts, g_string_chunk_insert(names->chunk, text));
    return names->texts->len - 1;
}

Name names_add(Names *names, const char *text)
{
    if (!text)
        return 0;
    for (; names->indexed < names->texts->len; names->indexed++)
        g_hash_table_insert(names->by_text, names->texts->pdata[names->indexed],
                            GUINT_TO_POINTER(names->indexed));
    Name name = GPOINTER_TO_UINT(g_hash_table_lookup(names->by_text, text));
    return name ? name : names_append(names, text);
}

const char *names_text(const Names *names, Name name)
{
    return names->texts->pdata[name];
}

uint32_t names_count(const Names *names)
{
    return names->texts->len;
}
