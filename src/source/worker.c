#include "source/worker.h"

#include "base/text.h"

#include <sys/resource.h>

static const struct {
    const char *name;
    bool (*serve)(Worker *worker, GVariant *job, GError **error);
} kinds[] = {
    {"pieces", serve_pieces},
    {"plugin", serve_plugin},
    {"live", serve_live},
    {"live from beginning", serve_live_from_beginning},
    {"live again", serve_live_again},
    {"sessions", serve_sessions},
    {"tracedat", serve_tracedat},
};

static void send_variant(Worker *worker, MessageKind kind, GVariant *floating)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(floating);
    link_send(worker->link, kind, 0, g_variant_get_data(value), g_variant_get_size(value));
}

uint32_t worker_type(Worker *worker, const EventType *type)
{
    g_autofree char *key = g_strdup_printf("%d %s %s", type->log_level, type->call, type->name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(worker->types, key));
    if (number)
        return number;
    number = g_hash_table_size(worker->types) + 1;
    g_hash_table_insert(worker->types, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    send_variant(worker, MESSAGE_TYPE,
                 g_variant_new(TYPE_FORMAT, type->name, type->call, type->role, type->log_level,
                               type->probe));
    return number;
}

uint32_t worker_stream(Worker *worker, uint64_t key, const Stream *stream)
{
    send_variant(worker, MESSAGE_STREAM,
                 g_variant_new(STREAM_FORMAT, worker->streams, key, stream->cpu, stream->user,
                               stream->features, stream->host, stream->boot, stream->kernel,
                               stream->tracer, stream->contexts));
    return worker->streams++;
}

void worker_say(Worker *worker, MessageKind kind, uint32_t piece, const char *text)
{
    link_send(worker->link, kind, piece, text, strlen(text));
}

void outbox_grow(Outbox *outbox, size_t size)
{
    outbox->capacity = MAX(2 * outbox->capacity, outbox->length + size + 1024);
    outbox->bytes = g_realloc(outbox->bytes, outbox->capacity);
}

Record *outbox_set_strings(Outbox *outbox, Record *record, const char *text, const char *fields)
{
    enum { MAX_TEXT = 8 * 1024, MAX_FIELDS = RECORD_MAX_SIZE - MAX_TEXT - sizeof(Record) - 16 };
    size_t text_length = strnlen(text, MAX_TEXT), fields_length = strnlen(fields, MAX_FIELDS);
    while ((fields[fields_length] & 0xc0) == 0x80 && fields_length) /* not inside a character */
        fields_length--;
    size_t start = outbox->length - record->size, strings = outbox->length - 8;
    size_t padded = (text_length + fields_length + 2 + 7) & ~(size_t)7;
    if (outbox->capacity - strings < padded + sizeof(Record))
        outbox_grow(outbox, padded + sizeof(Record));

    uint8_t *at = outbox->bytes + strings;
    memset(at + padded - 8, 0, 8);
    memcpy(at, text, text_length);
    at[text_length] = '\0';
    memcpy(at + text_length + 1, fields, fields_length);
    at[text_length + 1 + fields_length] = '\0';
    outbox->length = strings + padded;
    record = (Record *)(outbox->bytes + start);
    record->size = outbox->length - start;
    return record;
}

void outbox_send(Outbox *outbox, Worker *worker, uint32_t piece, size_t length)
{
    for (size_t at = 0, size; at < length; at += size) {
        size = length - at;
        if (size > LINK_MAX_PAYLOAD) {
            for (size = 0; size < LINK_MAX_PAYLOAD - RECORD_MAX_SIZE;)
                size += ((const Record *)(outbox->bytes + at + size))->size;
        }
        link_send(worker->link, MESSAGE_RECORDS, piece, outbox->bytes + at, size);
    }
    outbox->length -= length;
    outbox->sent += length;
    if (outbox->length)
        memmove(outbox->bytes, outbox->bytes + length, outbox->length);
}

void outbox_clear(Outbox *outbox)
{
    g_free(outbox->bytes);
    *outbox = (Outbox){0};
}

/* Babeltrace keeps a file open for each stream, and a crash on bad input is no reason for a core.
 */
static void set_limits(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

void reader_serve_if_worker(int argc, char **argv)
{
    GVariant *job, *part;
    Worker worker = {.link = link_adopt(argc, argv, &job)};
    if (!worker.link)
        return;
    set_limits();
    text_use_locale();

    char *kind;
    gboolean verbose;
    g_variant_get(job, JOB_FORMAT, &kind, &worker.fields.from, &worker.fields.to, &verbose,
                  &worker.spans, &part);
    worker.verbose = verbose;
    worker.types = g_hash_table_new(g_str_hash, g_str_equal);
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strcmp(kind, kinds[i].name) == 0 && !kinds[i].serve(&worker, part, &error))
            worker_say(&worker, MESSAGE_FAILURE, 0, error->message);
    }
    link_exit(worker.link);
}
