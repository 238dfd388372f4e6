/*
 * Opening a trace.dat parses every event format and kernel symbol in it, which takes longer than a
 * small trace's events do. These stand in front of libtraceevent's two parsers, to put that off.
 */
#include "source/ftrace.h"

#ifdef HAVE_TRACECMD

#include <dlfcn.h>

typedef struct {
    char *text, *system;
} Format;

static GHashTable *unparsed; /* of Format, by event id */
static bool skips_symbols;

static void format_free(Format *format)
{
    g_free(format->text);
    g_free(format->system);
    g_free(format);
}

void ftrace_parse_lazily(bool wants_symbols)
{
    unparsed = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)format_free);
    skips_symbols = !wants_symbols;
}

int tep_parse_kallsyms(struct tep_handle *tep, const char *kallsyms)
{
    __typeof__(tep_parse_kallsyms) *parse = dlsym(RTLD_NEXT, "tep_parse_kallsyms");
    return skips_symbols ? 0 : parse(tep, kallsyms);
}

static enum tep_errno parse_now(struct tep_handle *tep, const char *text, unsigned long size,
                                const char *system)
{
    __typeof__(tep_parse_event) *parse = dlsym(RTLD_NEXT, "tep_parse_event");
    return parse(tep, text, size, system);
}

/* The libraries look for ftrace's own formats, and find the common fields in the first one. */
enum tep_errno tep_parse_event(struct tep_handle *tep, const char *buf, unsigned long size,
                               const char *sys)
{
    static const char label[] = "\nID: ";
    const char *id = memmem(buf, size, label, strlen(label));
    if (!unparsed || !id || strcmp(sys, "ftrace") == 0 || tep_get_events_count(tep) == 0)
        return parse_now(tep, buf, size, sys);
    Format *format = g_new(Format, 1);
    *format = (Format){g_string_free(g_string_new_len(buf, (gssize)size), FALSE), g_strdup(sys)};
    int number = (int)g_ascii_strtoll(format->text + (id - buf) + strlen(label), NULL, 10);
    g_hash_table_insert(unparsed, GINT_TO_POINTER(number), format);
    return 0;
}

struct tep_event *ftrace_format(struct tep_handle *formats, int id)
{
    const Format *format = unparsed ? g_hash_table_lookup(unparsed, GINT_TO_POINTER(id)) : NULL;
    if (format) {
        parse_now(formats, format->text, strlen(format->text), format->system);
        g_hash_table_remove(unparsed, GINT_TO_POINTER(id));
    }
    return tep_find_event(formats, id);
}

#endif
