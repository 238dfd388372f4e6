#include "source/drain.h"

#include "base/error.h"

enum { CHUNK_BYTES = 64 * 1024 };

bool drain_graph(Worker *worker, Graph *graph, Drain drain, GError **error)
{
    Translator *translator = translator_new(worker);
    Track *track = track_new(translator, &(Excerpt){0});
    Outbox *outbox = track_outbox(track);
    PullStatus status;
    while ((status = graph_pull(graph, 0, track_take, track, error)) < PULL_END) {
        if (drain.answered)
            drain.answered(worker, drain.data);
        drain.answered = NULL;
        if (status == PULL_AGAIN || outbox->length >= CHUNK_BYTES)
            outbox_send(outbox, worker, 0, track_settled(track));
        if (status == PULL_AGAIN)
            link_pause(worker->link, drain.retry_ms);
    }
    track_finish(track, status == PULL_FAILED);
    outbox_send(outbox, worker, 0, outbox->length);
    track_free(track);
    translator_free(translator);
    return status == PULL_END || (!*error && fail(error, "a timestamp is out of range"));
}
