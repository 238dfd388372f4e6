/* Works out, from what packets say, where a stream's events are missing. */
#include "source/track.h"

enum { EVENTS_BEFORE_A_DUMP = 64 };
#define SHORTEST_PAUSE (5 * MILLISECOND)

static void add_tick(Track *track, Feed *feed, Time time)
{
    feed->ticks[feed->tick_count++ % G_N_ELEMENTS(feed->ticks)] =
        track->outbox.sent + track->outbox.length;
    track_add(track, feed, RECORD_TICK, time, 0);
}

static uint64_t oldest_tick(const Feed *feed)
{
    size_t room = G_N_ELEMENTS(feed->ticks);
    return feed->ticks[feed->tick_count > room ? feed->tick_count % room : 0];
}

static Record *held_record(Track *track, uint64_t place)
{
    return (Record *)(track->outbox.bytes + (place - track->outbox.sent));
}

static void note_hole(Track *track, Feed *feed, Time end)
{
    feed->hole = track->outbox.sent + track->outbox.length;
    feed->hole_events = EVENTS_BEFORE_A_DUMP;
    track->undecided_feeds++;
    track_add(track, feed, RECORD_TICK, feed->previous_end, 1)->pause.since = feed->previous_end;
    track_add(track, feed, RECORD_TICK, end, 0);
}

static void settle_hole(Track *track, Feed *feed, bool paused)
{
    if (!feed->hole_events)
        return;
    if (paused) {
        Record *pause = held_record(track, feed->hole);
        pause->kind = RECORD_PAUSE;
        held_record(track, feed->hole + pause->size)->kind = RECORD_RESUME;
    }
    feed->hole_events = 0;
    track->undecided_feeds--;
}

static void weigh_hole(Track *track, Feed *feed, RecordKind kind)
{
    if (kind == RECORD_DUMP_BEGIN || kind == RECORD_SWITCH || kind == RECORD_CALL_ENTRY ||
        feed->hole_events == 1)
        settle_hole(track, feed, kind == RECORD_DUMP_BEGIN);
    else
        feed->hole_events--;
}

static void end_gap(Track *track, Feed *feed, Time time, int64_t events, int64_t packets)
{
    Record *record = track_add(track, feed, RECORD_GAP_END, time, 2);
    record->gap.events = events;
    record->gap.packets = packets;
}

void gaps_end_packet(Track *track, Feed *feed, Time time)
{
    settle_hole(track, feed, false);
    if (!feed->lossy)
        return;
    held_record(track, oldest_tick(feed))->kind = RECORD_GAP_BEGIN;
    end_gap(track, feed, time, MAX(feed->lost_events, 0), 0);
    feed->lost_events = 0;
    feed->lossy = false;
    track->undecided_feeds--;
}

void gaps_begin_packet(Track *track, Feed *feed, Time time, bool first)
{
    if (feed->previous_end &&
        (feed->lost_packets || (feed->lost_events && feed->previous_end < time))) {
        track_add(track, feed, RECORD_GAP_BEGIN, MIN(feed->previous_end, time), 0);
        end_gap(track, feed, time, 0, MAX(feed->lost_packets, 0));
    } else if (feed->previous_end && time - feed->previous_end >= SHORTEST_PAUSE &&
               feed->features & HAS_SWITCHES) {
        note_hole(track, feed, time);
    }
    feed->lost_packets = 0;
    if (first)
        track_add(track, feed, RECORD_STREAM_BEGIN, time, 0);
    if (feed->lost_events) {
        feed->lossy = true;
        feed->tick_count = 0;
        track->undecided_feeds++;
        add_tick(track, feed, time);
    }
}

void gaps_after_event(Track *track, Feed *feed, RecordKind kind, Time time)
{
    if (feed->hole_events)
        weigh_hole(track, feed, kind);
    if (feed->lossy)
        add_tick(track, feed, time);
}

size_t track_settled(const Track *track)
{
    size_t settled = track->outbox.length;
    GHashTableIter feeds;
    g_hash_table_iter_init(&feeds, track->feeds);
    for (Feed *feed;
         track->undecided_feeds && g_hash_table_iter_next(&feeds, NULL, (gpointer *)&feed);) {
        if (feed->lossy)
            settled = MIN(settled, oldest_tick(feed) - track->outbox.sent);
        if (feed->hole_events)
            settled = MIN(settled, feed->hole - track->outbox.sent);
    }
    return settled;
}
