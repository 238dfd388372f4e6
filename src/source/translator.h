/* Turns the messages of Babeltrace's ports into records. */
#pragma once

#include "source/graph.h"
#include "source/worker.h"

/* What the ports of one graph share. */
typedef struct Translator Translator;

Translator *translator_new(Worker *worker);
void translator_free(Translator *translator);

/* What Babeltrace cannot know of a port that holds only some of a stream's packets. */
typedef struct {
    uint32_t lane;     /* from 1: the same for all parts of the stream. 0 for a whole port */
    uint32_t packets;  /* stop after so many; 0 for no limit */
    Time previous_end; /* of the packet before the first */
    Time end;          /* of the last packet; 0 when unknown */
    int64_t lost_events, lost_packets; /* as the first packet counts them */
    bool late;                         /* the stream's older packets are gone */
    bool orphans;                      /* another stream of the trace could not be read at all */
    bool last;
} Excerpt;

/* One port being read. */
typedef struct Track Track;

Track *track_new(Translator *translator, const Excerpt *excerpt);
void track_free(Track *track);

/* For graph_pull(). PULL_FAILED means that a timestamp lies far outside its packet. */
PullStatus track_take(const bt_message *message, void *track);

Outbox *track_outbox(Track *track);

/* How many bytes of the outbox are final. */
size_t track_settled(const Track *track);

/* No more messages will come. With `broken`, events are missing from here on. */
void track_finish(Track *track, bool broken);
