#include "source/spans.h"

#include <xxhash.h>

enum { BEGIN, END, KEY, PARTS };

bool spans_name_event(char **spans, const char *event)
{
    for (; *spans; spans++) {
        g_auto(GStrv) parts = g_strsplit(*spans, ",", PARTS);
        if (strcmp(parts[BEGIN], event) == 0 || strcmp(parts[END], event) == 0)
            return true;
    }
    return false;
}

static void mark_clear(SpanMark *mark)
{
    g_free(mark->key);
}

GArray *span_marks_new(Worker *worker, const char *event)
{
    if (!spans_name_event(worker->spans, event))
        return NULL;
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(SpanMark));
    g_array_set_clear_func(marks, (GDestroyNotify)mark_clear);
    for (char **span = worker->spans; *span; span++) {
        g_auto(GStrv) parts = g_strsplit(*span, ",", PARTS);
        for (int side = END; side >= BEGIN; side--) {
            if (strcmp(parts[side], event) != 0)
                continue;
            SpanMark mark = {
                worker_type(worker, &(EventType){.name = *span, .call = "", .log_level = -1}),
                side == END, g_strdup(parts[KEY])};
            g_array_append_val(marks, mark);
        }
    }
    return marks;
}

void span_refuse_key(Worker *worker, const SpanMark *mark, const char *event)
{
    g_autofree char *line =
        g_strdup_printf("--span: %s has no integer or string field '%s'", event, mark->key);
    worker_say(worker, MESSAGE_FAILURE, 0, line);
}

void span_mark_add(const SpanMark *mark, Outbox *outbox, Time time, uint32_t stream, int64_t number,
                   const char *text)
{
    Record *record = outbox_add(outbox, RECORD_SPAN_MARK, time, stream, mark->type, 3);
    record->mark.ends = mark->ends;
    record->mark.keyed = mark->key != NULL;
    record->mark.key = !mark->key ? 0 : text ? (int64_t)XXH3_64bits(text, strlen(text)) : number;
}
