#include "base/levels.h"

#include <glib.h>
#include <string.h>

static const char *const names[LOG_LEVELS] = {
    "emerg",        "alert",      "crit",           "err",           "warning",
    "notice",       "info",       "debug_system",   "debug_program", "debug_process",
    "debug_module", "debug_unit", "debug_function", "debug_line",    "debug",
};

const char *level_name(int level)
{
    return level >= 0 && level < LOG_LEVELS ? names[level] : NULL;
}

int level_parse(const char *text)
{
    static const char prefix[] = "trace_";
    guint64 number;
    if (g_ascii_string_to_unsigned(text, 10, 0, LOG_LEVELS - 1, &number, NULL))
        return (int)number;
    text += g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
    int level = LOG_LEVELS - 1;
    while (level >= 0 && g_ascii_strcasecmp(names[level], text) != 0)
        level--;
    return level;
}
