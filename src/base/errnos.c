#include "base/errnos.h"

#include <string.h>

enum { FIRST_INTERNAL = 512 };

/* The kernel's own, which only a tracer sees. */
static const char *const internal[] = {"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND",
                                       "ENOIOCTLCMD", "ERESTART_RESTARTBLOCK"};

UnitText errno_name(int number)
{
    UnitText out;
    size_t index = (size_t)number - FIRST_INTERNAL;
    const char *name = index < G_N_ELEMENTS(internal) ? internal[index] : strerrorname_np(number);
    if (name)
        g_strlcpy(out.text, name, sizeof out.text);
    else
        g_snprintf(out.text, sizeof out.text, "E%d", number);
    return out;
}
