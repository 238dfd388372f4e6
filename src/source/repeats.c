#include "source/repeats.h"

#include <xxhash.h>

enum { REMEMBERED = 16, MAX_CHANNELS = 64 };

/* Generous, since the writer may be interrupted or, in a guest, descheduled between the copies. */
#define MAX_DISTANCE (100 * MILLISECOND)

typedef struct {
    uint64_t hash;
    uint64_t channels; /* those that have given it */
    Time time;
} Sighting;

/* The kernel streams of one CPU. */
typedef struct {
    unsigned channels, next;
    Sighting recent[REMEMBERED];
} Group;

typedef struct {
    Group *group; /* NULL for a stream that is left alone */
    uint64_t channel;
} Membership;

struct Repeats {
    GHashTable *groups;
    GArray *memberships; /* by stream */
    bool possible;
};

Repeats *repeats_new(void)
{
    Repeats *repeats = g_new0(Repeats, 1);
    repeats->groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    repeats->memberships = g_array_new(FALSE, FALSE, sizeof(Membership));
    return repeats;
}

void repeats_free(Repeats *repeats)
{
    g_hash_table_unref(repeats->groups);
    g_array_unref(repeats->memberships);
    g_free(repeats);
}

bool repeats_add_stream(Repeats *repeats, const Stream *stream)
{
    Membership membership = {0};
    if (!stream->user && stream->cpu >= 0) {
        g_autofree char *key = g_strdup_printf("%d %s %s", stream->cpu, stream->boot, stream->host);
        Group *group = g_hash_table_lookup(repeats->groups, key);
        if (!group) {
            group = g_new0(Group, 1);
            g_hash_table_insert(repeats->groups, g_steal_pointer(&key), group);
        }
        membership = (Membership){group, UINT64_C(1) << group->channels++ % MAX_CHANNELS};
        repeats->possible |= group->channels > 1;
    }
    g_array_append_val(repeats->memberships, membership);
    return repeats->possible;
}

bool repeats_check(Repeats *repeats, const Record *event)
{
    Membership member = g_array_index(repeats->memberships, Membership, event->stream);
    Group *group = member.group;
    if (!group || group->channels < 2)
        return false;
    const char *text = record_text(event);
    uint64_t hash = XXH3_64bits_withSeed(
        event->word, text + strlen(text) - (const char *)event->word, event->type);
    for (unsigned age = 1; age <= REMEMBERED; age++) {
        Sighting *sighting = &group->recent[(group->next - age) % REMEMBERED];
        if (sighting->hash != hash || !sighting->channels)
            continue;
        if (sighting->channels & member.channel || event->time - sighting->time > MAX_DISTANCE)
            break;
        sighting->channels |= member.channel;
        return true;
    }
    group->recent[group->next++ % REMEMBERED] = (Sighting){hash, member.channel, event->time};
    return false;
}
