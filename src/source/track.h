/* The inside of a Track, for the translator's files. */
#pragma once

#include "source/origin.h"
#include "source/translator.h"

enum { DOUBTFUL_EVENTS = 8 };

/* One of Babeltrace's streams. */
typedef struct {
    const bt_stream *stream;
    Origin *origin;
    bool described;
    uint64_t key;
    uint32_t number; /* for Record.stream */
    int32_t cpu;
    Features features;
    GHashTable *numbers; /* by CPU, where one stream has several */

    int64_t ids[CONTEXT_IDS]; /* as last sent */
    Comm comm;
    bool context_sent;
    int64_t *counters;

    Time previous_end;
    int64_t lost_events, lost_packets; /* that the next packet tells of */
    bool lossy;                        /* and this packet did */

    /*
     * A full buffer drops events while its last packet is still open, and small ones may yet fit
     * in. So the gap is taken to open before that packet's last few events. These are the places
     * of the ticks that precede them, one of which will become the gap's beginning.
     */
    uint64_t ticks[DOUBTFUL_EVENTS + 1];
    uint64_t tick_count;

    /*
     * Packets do not say that tracing was stopped between them. But starting again dumps the state,
     * from a thread that no switch has put on the CPU. Until a switch comes, these two ticks at
     * the ends of a hole between packets may become a pause.
     */
    uint64_t hole;
    unsigned hole_events; /* how many more events may tell; 0 when there is no such hole */
} Feed;

struct Track {
    Translator *translator;
    Excerpt excerpt;
    uint32_t packets;
    Outbox outbox;
    GHashTable *feeds; /* by stream */
    Feed *recent;
    unsigned undecided_feeds; /* those with ticks that may become something else */
};

static inline Record *track_add(Track *track, Feed *feed, RecordKind kind, Time time,
                                unsigned words)
{
    return outbox_add(&track->outbox, kind, time, feed->number, 0, words);
}

/* gaps.c. With `first`, the stream's records begin at this packet. */
void gaps_begin_packet(Track *track, Feed *feed, Time time, bool first);
void gaps_after_event(Track *track, Feed *feed, RecordKind kind, Time time);
void gaps_end_packet(Track *track, Feed *feed, Time time);
