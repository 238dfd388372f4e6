/*
 * The Trace Event format, which Perfetto's viewer opens. A thread has a track for its functions,
 * lock waits and system calls, which nest, and another for its states. Spans may overlap, so they
 * are asynchronous events of their process.
 */
#include "base/errnos.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "panel/frames.h"
#include "report/formats.h"

#define STATES (FACTS(FACT_RUN) | FACTS(FACT_RUNNABLE) | FACTS(FACT_BLOCKED))
#define CALLS                                                                                      \
    (FACTS(FACT_CALL) | FACTS(FACT_FUNCTION_END) | FACTS(FACT_LOCK_WAIT) | FACTS(FACT_SPAN))

/* Linux's ids are below the first of these, which leaves room for tracks that have none. */
enum { MADE_UP_IDS = 1 << 22, IDS_FOR_A_HOST = 1 << 24, STATE_TRACKS = 1 << 30 };
enum { FLUSH_BYTES = 64 * 1024 };

typedef struct {
    FILE *file;
    GString *out;
    Analysis *analysis;
    const Catalog *catalog;
    Selection *selection;
    Range range;
    GPtrArray *heads;  /* by series: its events up to their phase; "" for one left out */
    GHashTable *named; /* the tracks and processes that have been named */
    int64_t events, spans;
} Writer;

static int64_t id_for(uint32_t host, int32_t real, uint32_t own)
{
    return (int64_t)(host - 1) * IDS_FOR_A_HOST + (real > 0 ? real : MADE_UP_IDS + (int64_t)own);
}

static GString *begin_event(Writer *writer)
{
    return g_string_append(writer->out, writer->events++ ? ",\n" : "\n");
}

static void name_once(Writer *writer, const char *what, int64_t pid, int64_t tid, const char *name)
{
    char *head = g_strdup_printf("{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%" G_GINT64_FORMAT
                                 ",\"tid\":%" G_GINT64_FORMAT ",\"args\":{\"name\":",
                                 what, pid, tid);
    if (!g_hash_table_add(writer->named, head))
        return;
    json_append_string(g_string_append(begin_event(writer), head), name ? name : "unknown");
    text_append(writer->out, "}}");
}

static void append_track(Writer *writer, GString *head, uint32_t id, bool of_states)
{
    const Catalog *catalog = writer->catalog;
    const Thread *thread = catalog_thread(catalog, id);
    int32_t real_pid = catalog_process(catalog, thread->process)->pid;
    int64_t pid = id_for(thread->host, real_pid > 0 ? real_pid : thread->tid, thread->process);
    int64_t tid = id_for(thread->host, thread->tid, id) + (of_states ? STATE_TRACKS : 0);
    const char *name = catalog_thread_name(catalog, id, writer->range.to);
    g_autofree char *states = g_strdup_printf("%s %d state", name ? name : "unknown", thread->tid);
    name_once(writer, "process_name", pid, pid,
              catalog_process_name(catalog, thread->process, writer->range.to));
    name_once(writer, "thread_name", pid, tid, of_states ? states : name);
    g_string_append_printf(head, ",\"pid\":%" G_GINT64_FORMAT ",\"tid\":%" G_GINT64_FORMAT, pid,
                           tid);
}

static void append_argument(GString *arguments, const char *key, const char *text)
{
    if (!text)
        return;
    g_string_append_printf(arguments, "%s\"%s\":", arguments->len ? "," : "", key);
    json_append_string(arguments, text);
}

static void append_other(const Writer *writer, GString *arguments, uint32_t by)
{
    const Catalog *catalog = writer->catalog;
    if (by & (WAKER_IS_NAME | WAKER_IS_SENDER)) {
        append_argument(arguments, "by",
                        by & WAKER_IS_NAME ? catalog_text(catalog, by & ~WAKER_IS_NAME)
                                           : "softirq NET_RX");
        return;
    }
    int32_t tid = catalog_thread(catalog, catalog_real_thread(catalog, by))->tid;
    append_argument(arguments, "by", catalog_thread_name(catalog, by, writer->range.to));
    if (tid >= 0)
        g_string_append_printf(arguments, "%s\"by_tid\":%d", arguments->len ? "," : "", tid);
}

/* Gives the category. */
static const char *describe(const Writer *writer, Series series, GString *name, GString *arguments)
{
    const Catalog *catalog = writer->catalog;
    switch (series.kind) {
    case FACT_RUN:
    case FACT_RUNNABLE:
        g_string_assign(name, series.kind == FACT_RUN ? "running" : "runnable");
        if (catalog_cpu(catalog, series.a)->number >= 0)
            g_string_printf(arguments, "\"cpu\":%d", catalog_cpu(catalog, series.a)->number);
        return "state";
    case FACT_BLOCKED:
        g_string_assign(name, "blocked");
        append_argument(arguments, "syscall", catalog_text(catalog, series.a));
        append_argument(
            arguments, "target",
            catalog_text(catalog,
                         catalog_target(catalog, catalog_real_target(catalog, series.b))->path));
        append_other(writer, arguments, series.c);
        return "state";
    case FACT_FUNCTION_END:
        frame_append_name(name, writer->analysis, series.a);
        text_append(arguments, series.b ? "" : "\"returned\":false");
        return "function";
    case FACT_LOCK_WAIT:
        frame_append_name(g_string_assign(name, "lock "), writer->analysis, series.a);
        append_other(writer, arguments, series.b);
        return "lock";
    default:
        g_string_assign(name, series.a ? catalog_text(catalog, series.a) : "unknown");
        append_argument(arguments, "error", series.b ? errno_name((int)series.b).text : NULL);
        return series.kind == FACT_SPAN ? "span" : "syscall";
    }
}

static char *head_for(Writer *writer, Series series)
{
    uint32_t thread = catalog_real_thread(writer->catalog, series.thread);
    if (catalog_thread(writer->catalog, thread)->flags & THREAD_IDLE ||
        !selection_has_thread(writer->selection, thread))
        return g_strdup("");
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) arguments = g_string_new(NULL);
    const char *category = describe(writer, series, name, arguments);
    GString *head = g_string_new("{\"name\":");
    json_append_string(head, name->str);
    g_string_append_printf(head, ",\"cat\":\"%s\"", category);
    append_track(writer, head, thread, FACTS(series.kind) & STATES);
    if (arguments->len)
        g_string_append_printf(head, ",\"args\":{%s}", arguments->str);
    return g_string_free(head, FALSE);
}

static void append_microseconds(GString *out, const char *before, int64_t ns)
{
    text_append(out, before);
    text_append_number(out, ns / MICROSECOND, 0, ' ');
    text_append(out, ".");
    text_append_number(out, ns % MICROSECOND, 3, '0');
}

static void write_span_end(Writer *writer, const char *head, const char *phase, Time time)
{
    GString *out = g_string_append(begin_event(writer), head);
    g_string_append_printf(out, ",\"ph\":\"%s\",\"id2\":{\"local\":\"0x%" G_GINT64_MODIFIER "x\"}",
                           phase, writer->spans);
    append_microseconds(out, ",\"ts\":", time - writer->catalog->begin);
    text_append(out, "}");
}

static void write_fact(const Fact *fact, void *data)
{
    Writer *writer = data;
    Time from = MAX(fact->time - fact->value, writer->range.from);
    Time to = MIN(fact->time, writer->range.to);
    if (from >= writer->range.to || (from == to && fact->value) || ferror(writer->file) ||
        interrupt_pending())
        return;
    Series series = catalog_series(writer->catalog, fact->series);
    char **head = (char **)&writer->heads->pdata[fact->series];
    if (!*head)
        *head = head_for(writer, series);
    if (!**head)
        return;
    if (series.kind == FACT_SPAN) {
        writer->spans++;
        write_span_end(writer, *head, "b", from);
        write_span_end(writer, *head, "e", to);
    } else {
        text_append(begin_event(writer), *head);
        append_microseconds(writer->out, ",\"ph\":\"X\",\"ts\":", from - writer->catalog->begin);
        append_microseconds(writer->out, ",\"dur\":", to - from);
        text_append(writer->out, "}");
    }
    if (writer->out->len >= FLUSH_BYTES)
        export_flush(writer->file, writer->out);
}

void export_trace_events(FILE *file, Analysis *analysis, const Query *query)
{
    History *history = analysis_history(analysis);
    const Catalog *catalog = analysis_catalog(analysis);
    g_autoptr(GString) out = g_string_new("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"begin\":");
    g_autoptr(Selection) selection = selection_new(catalog, query);
    g_autoptr(GPtrArray) heads = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(heads, (gint)catalog->series.count);
    Writer writer = {file, out, analysis, catalog, selection, query->range, heads, named, 0, 0};

    json_append_string(out,
                       catalog->end < catalog->begin ? NULL : time_rfc3339(catalog->begin).text);
    text_append(out, "},\"traceEvents\":[");
    history_scan(history, query->range, STATES, write_fact, &writer);
    /* A call is found where it ends, which may be long after the range. */
    history_scan(history, (Range){query->range.from, TIME_MAX}, CALLS, write_fact, &writer);
    export_flush(file, g_string_append(out, "\n]}\n"));
}
