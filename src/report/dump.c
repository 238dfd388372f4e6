#include "report/dump.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "report/dump_line.h"

#include <signal.h>

/* A call's line waits for its result while so many others pile up behind it, or live so long. */
enum { WINDOW = 16 * 1024, PATIENCE_MS = 100, RECORDS_BETWEEN_CHECKS = 4096 };
#define LIVE_WINDOW (2 * SECOND)

typedef struct {
    GString *text;
    Time time;
    uint32_t thread; /* whose result it waits for; else 0 */
    gsize call;      /* where the call starts in the text */
} Line;

/* A thread's latest call. */
typedef struct {
    uint64_t line; /* its number, plus one; 0 once it has been written */
    char *text;    /* then this is the call */
} Pending;

typedef struct {
    const ReportOptions *options;
    Output *output;
    FILE *out;
    bool show_all, live;
    Catalog *catalog;
    Selection *selection;
    Selection *hidden; /* or NULL */
    guint damage_told;
    Range range;
    bool has_range;
    LineMaker maker;
    Line *lines; /* a ring */
    uint64_t written, made;
    GArray *pending; /* by thread */
    Summary losses;
} Dump;

static Pending *pending_of(Dump *dump, uint32_t thread)
{
    if (thread >= dump->pending->len)
        g_array_set_size(dump->pending, thread + 1);
    return &g_array_index(dump->pending, Pending, thread);
}

static void give_up_on(Dump *dump, Line *line, const char *ending)
{
    Pending *pending = pending_of(dump, line->thread);
    g_free(pending->text);
    *pending = (Pending){0, g_strdup(line->text->str + line->call)};
    text_append(line->text, ending);
    line->thread = 0;
}

/* Writes the lines that are complete, and any that began before `stale`. */
static void write_lines(Dump *dump, Time stale)
{
    for (; dump->written < dump->made; dump->written++) {
        Line *line = &dump->lines[dump->written % WINDOW];
        if (line->thread && line->time >= stale && dump->made - dump->written < WINDOW)
            return;
        if (line->thread)
            give_up_on(dump, line, " <unfinished ...>");
        g_string_append_c(line->text, '\n');
        fwrite_unlocked(line->text->str, 1, line->text->len, dump->out);
    }
}

static Line *begin_line(Dump *dump, const Insight *insight, Time time, bool chosen)
{
    if (dump->written == dump->made) /* the same few lines stay in the processor's cache */
        dump->written = dump->made = dump->made - dump->made % WINDOW + WINDOW;
    Line *line = &dump->lines[dump->made++ % WINDOW];
    *line = (Line){line->text ? g_string_truncate(line->text, 0) : g_string_new(NULL), time, 0, 0};
    if (dump->show_all)
        text_append(line->text, chosen ? "* " : "  ");
    line_append_prefix(&dump->maker, line->text, dump->catalog, insight, time,
                       dump->options->inner_ids);
    line->call = line->text->len;
    return line;
}

static Line *waiting_line(Dump *dump, uint32_t thread)
{
    uint64_t number = pending_of(dump, thread)->line;
    return number ? &dump->lines[(number - 1) % WINDOW] : NULL;
}

static void print_entry(Dump *dump, const Event *event, const Insight *insight, bool chosen)
{
    Line *line = begin_line(dump, insight, event->record->time, chosen);
    line_append_call(line->text, dump->catalog, event, insight);
    if (g_str_has_prefix(event->type->call, "exit")) {
        text_append(line->text, " = ?");
        return;
    }
    line->thread = insight->thread;
    pending_of(dump, insight->thread)->line = dump->made;
}

static void print_exit(Dump *dump, const Event *event, const Insight *insight, bool chosen)
{
    const char *call =
        insight->call_began != UNKNOWN ? pending_of(dump, insight->thread)->text : NULL;
    Line *line = begin_line(dump, insight, event->record->time, chosen);
    text_append(line->text, "<resumed> ");
    if (call) {
        text_append(line->text, call);
    } else {
        text_append_safe(line->text,
                         insight->call ? catalog_text(dump->catalog, insight->call) : "?");
        text_append(line->text, "(...)");
    }
    line_append_result(line->text, dump->catalog, event, insight);
}

/* Returns whether the event was a result that went on its call's line. */
static bool end_waiting(Dump *dump, const Event *event, const Insight *insight)
{
    Line *line = waiting_line(dump, insight->thread);
    bool joined = line && insight->call_began != UNKNOWN;
    if (joined) {
        line_append_result(line->text, dump->catalog, event, insight);
        line->thread = 0;
        pending_of(dump, insight->thread)->line = 0;
    } else if (line) {
        give_up_on(dump, line, " = ?");
    }
    if (joined || event->record->kind == RECORD_CALL_ENTRY)
        g_clear_pointer(&pending_of(dump, insight->thread)->text, g_free);
    return joined;
}

static void print_loss(Dump *dump, const Record *record, const Insight *insight)
{
    Summary loss = {.lost_events = record->gap.events, .lost_packets = record->gap.packets};
    dump->losses.lost_events += loss.lost_events;
    dump->losses.lost_packets += loss.lost_packets;
    if (loss.lost_events || loss.lost_packets)
        g_string_append_printf(begin_line(dump, insight, record->time, true)->text, "--- %s ---",
                               summary_loss(&loss).text);
}

static void take(Dump *dump, const Event *event, const Insight *insight)
{
    const Record *record = event->record;
    bool entry = record->kind == RECORD_CALL_ENTRY, exit = record->kind == RECORD_CALL_EXIT;
    if (!entry && !exit && record->kind != RECORD_COUNTER) { /* names and parents may change */
        selection_reset(dump->selection);
        if (dump->hidden)
            selection_reset(dump->hidden);
    }
    if (record->flags & RECORD_REPEATED ||
        (dump->has_range && !range_holds(dump->range, record->time)))
        return;
    if (record->kind == RECORD_GAP_END)
        print_loss(dump, record, insight);
    if (!record_is_event(record) || ((entry || exit) && end_waiting(dump, event, insight)))
        return;

    const Selection *selection = dump->selection;
    bool chosen = selection_has_thread(dump->selection, insight->thread);
    if ((!chosen && !dump->show_all) ||
        (dump->hidden && !(chosen && filter_chooses_threads(dump->options->filter)) &&
         selection_has_thread(dump->hidden, insight->thread)) ||
        !(selection_has_event(selection, event->type->name, event->type->log_level) ||
          ((entry || exit) && selection_has_event(selection, event->type->call, -1))))
        return;
    if (entry)
        print_entry(dump, event, insight, chosen);
    else if (exit)
        print_exit(dump, event, insight, chosen);
    else
        line_append_event(begin_line(dump, insight, record->time, chosen)->text, event);
}

/* Times are known from the first event on. */
static bool set_range(Dump *dump, Time first, Range extent, GError **error)
{
    dump->has_range = true;
    return report_range(dump->options,
                        (Range){first, extent.to > first ? extent.to + SECOND : first + 1},
                        extent.to <= first, &dump->range, error);
}

static void tell_damage(Dump *dump, const Reader *reader)
{
    const GPtrArray *damage = reader_damage(reader);
    fflush(dump->out);
    for (; dump->damage_told < damage->len; dump->damage_told++)
        report_note("%s", (const char *)damage->pdata[dump->damage_told]);
}

static bool read_all(Dump *dump, Inputs *inputs, Reader *reader, Model *model, GError **error)
{
    ReportWatcher watcher = dump->options->watcher;
    ReadStatus status = READ_AGAIN;
    for (uint64_t count = 0; !ferror_unlocked(dump->out); count++) {
        Event event;
        /* What has come of a live session is written out before any wait for more. */
        status = reader_next(reader, &event, dump->live && status == READ_EVENT ? 0 : PATIENCE_MS,
                             error);
        if (status >= READ_END)
            return status == READ_END;
        if (status == READ_EVENT) {
            if (!dump->has_range && record_is_event(event.record) &&
                !set_range(dump, event.record->time, inputs_extent(inputs), error))
                return false;
            if (dump->has_range && event.record->time >= dump->range.to)
                break;
            take(dump, &event, model_take(model, &event));
        }
        write_lines(dump, dump->live ? model_now(model) - LIVE_WINDOW : TIME_MIN);
        if (status == READ_AGAIN && dump->live)
            tell_damage(dump, reader);
        if (status != READ_AGAIN && count % RECORDS_BETWEEN_CHECKS)
            continue;
        if (watcher.poll && !watcher.poll(watcher.data, reader_attached(reader), error))
            return false;
        if (interrupt_pending() || (dump->live && output_has_no_reader(dump->output)))
            break;
    }
    return true;
}

static Status conclude(Dump *dump, const Reader *reader)
{
    tell_damage(dump, reader);
    if (dump->losses.lost_events || dump->losses.lost_packets)
        report_note("warning: %s", summary_loss(&dump->losses).text);
    if (dump->live && interrupt_pending() == SIGINT)
        interrupt_clear();
    return dump->damage_told ? STATUS_DAMAGED : STATUS_DONE;
}

static Status dump_inputs(const ReportOptions *options, DumpOptions choices, Output *output,
                          Inputs *inputs, GError **error)
{
    Reader *reader = reader_open(inputs, &(ReadOptions){RANGE_ALL, RANGE_ALL}, error);
    if (!reader)
        return STATUS_FAILED;
    Dump dump = {.options = options,
                 .output = output,
                 .out = output_stream(output),
                 .show_all = choices.show_all && filter_chooses_threads(options->filter),
                 .live = inputs_are_live(inputs),
                 .catalog = catalog_new(),
                 .lines = g_new0(Line, WINDOW),
                 .pending = g_array_new(FALSE, TRUE, sizeof(Pending))};
    dump.selection =
        selection_new(dump.catalog, &(Query){.range = RANGE_ALL, .filter = options->filter});
    static char *tracers[] = {"lttngtop*", "lttng-relayd", "lttng-consumerd", NULL};
    if (choices.hide_tracers)
        dump.hidden = selection_new(
            dump.catalog, &(Query){.range = RANGE_ALL, .filter = &(Filter){.names = tracers}});
    Model *model = model_new(dump.catalog, (FactSink){0});
    bool read = read_all(&dump, inputs, reader, model, error);
    write_lines(&dump, TIME_MAX);
    Status status = read ? conclude(&dump, reader) : STATUS_FAILED;

    for (guint i = 0; i < WINDOW; i++) {
        if (dump.lines[i].text)
            g_string_free(dump.lines[i].text, TRUE);
    }
    for (guint i = 0; i < dump.pending->len; i++)
        g_free(pending_of(&dump, i)->text);
    g_array_unref(dump.pending);
    g_free(dump.lines);
    line_maker_clear(&dump.maker);
    selection_free(dump.selection);
    g_clear_pointer(&dump.hidden, selection_free);
    model_free(model);
    catalog_free(dump.catalog);
    reader_close(reader);
    return status;
}

Status dump_run(const ReportOptions *options, DumpOptions choices, Output *output, GError **error)
{
    Inputs *inputs = inputs_open(&options->analysis->source, error);
    Status status = inputs ? dump_inputs(options, choices, output, inputs, error) : STATUS_FAILED;
    g_clear_pointer(&inputs, inputs_close);
    return status;
}
