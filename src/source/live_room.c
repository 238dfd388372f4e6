/*
 * Babeltrace 2.0.4 sizes a stream's array of sequence lengths once, and writes past its end when a
 * live trace's metadata gains more sequences, as it does whenever an application registers.
 * Standing in front of GLib's constructor lets such arrays start with room to spare.
 */
#include "source/live.h"

enum { ROOM = 8192 };

static bool roomy;

void live_make_room(void)
{
    roomy = true;
}

GArray *g_array_new(gboolean zero_terminated, gboolean clear_, guint element_size)
{
    bool of_lengths = roomy && !zero_terminated && clear_ && element_size == sizeof(guint64);
    return g_array_sized_new(zero_terminated, clear_, element_size, of_lengths ? ROOM : 0);
}
