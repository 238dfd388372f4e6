#include "report/dump_line.h"

#include "base/errnos.h"
#include "base/text.h"

enum { MAX_ERRNO = 4095, NAME_WIDTH = 15, ID_WIDTH = 6 };

/* What follows the times on the lines of one CPU, as long as the same thread has it. */
typedef struct {
    Thread thread;
    int32_t pid;
    GString *text;
} Label;

void line_maker_clear(LineMaker *maker)
{
    for (guint i = 0; maker->labels && i < maker->labels->len; i++) {
        if (g_array_index(maker->labels, Label, i).text)
            g_string_free(g_array_index(maker->labels, Label, i).text, TRUE);
    }
    g_clear_pointer(&maker->labels, g_array_unref);
}

static void append_seconds(GString *out, int64_t ns)
{
    text_append_number(out, ns / SECOND, 0, ' ');
    g_string_append_c(out, '.');
    text_append_number(out, ns % SECOND, 9, '0');
}

static void append_id(GString *out, int32_t id, int width)
{
    if (id < 0)
        text_append_fitted(out, "-", MAX(width, 1), FIT_RIGHT);
    else
        text_append_number(out, id, width, ' ');
}

static void make_label(GString *out, const Catalog *catalog, const Insight *insight, int32_t pid,
                       int32_t tid)
{
    const Cpu *cpu = catalog_cpu(catalog, insight->cpu);
    const char *name = catalog_thread_name(catalog, insight->thread, TIME_MAX);
    g_autofree char *safe = text_safe(name ? name : tid == 0 ? "swapper" : "-");
    text_append_safe(g_string_assign(out, " "),
                     catalog_text(catalog, catalog_host(catalog, cpu->host)->name));
    append_id(g_string_append(out, " ["), cpu->number, 0);
    text_append_fitted(g_string_append(out, "] "), safe, MAX(NAME_WIDTH, text_width(safe)),
                       FIT_LEFT);
    append_id(g_string_append_c(out, ' '), tid == 0 ? 0 : pid, ID_WIDTH);
    gsize end = g_string_append_c(out, '/')->len + ID_WIDTH;
    append_id(out, tid, 0);
    do
        g_string_append_c(out, ' ');
    while (out->len <= end);
}

void line_append_prefix(LineMaker *maker, GString *out, const Catalog *catalog,
                        const Insight *insight, Time time, bool inner_ids)
{
    if (!maker->labels) {
        maker->labels = g_array_new(FALSE, TRUE, sizeof(Label));
        maker->previous = time;
        maker->second = -1;
    }
    if (time / SECOND != maker->second) {
        maker->second = time / SECOND;
        maker->clock = time_of_day(time, 0);
    }
    text_append(out, maker->clock.text);
    g_string_append_c(out, '.');
    text_append_number(out, time % SECOND, 9, '0');
    text_append(out, " +");
    append_seconds(out, time - maker->previous);
    maker->previous = time;

    if (insight->cpu >= maker->labels->len)
        g_array_set_size(maker->labels, insight->cpu + 1);
    Label *label = &g_array_index(maker->labels, Label, insight->cpu);
    const Thread *thread = catalog_thread(catalog, insight->thread);
    const Process *process = catalog_process(catalog, thread->process);
    int32_t pid = inner_ids ? process->vpid : process->pid;
    if (!label->text || pid != label->pid || memcmp(thread, &label->thread, sizeof *thread) != 0) {
        *label = (Label){*thread, pid, label->text ? label->text : g_string_new(NULL)};
        make_label(label->text, catalog, insight, pid, inner_ids ? thread->vtid : thread->tid);
    }
    text_append_bytes(out, label->text->str, label->text->len);
}

void line_append_event(GString *out, const Event *event)
{
    const char *fields = record_fields(event->record);
    text_append_safe(out, event->type->name);
    if (*fields) {
        text_append(out, ": ");
        text_append(out, fields);
    }
}

static void append_target(GString *out, const Catalog *catalog, uint32_t id)
{
    const Target *target = catalog_target(catalog, catalog_real_target(catalog, id));
    if (!target->path || target->stand_in)
        return;
    g_string_append_c(out, '<');
    text_append_safe(out, catalog_text(catalog, target->path));
    g_string_append_c(out, '>');
}

/* Where the value of the first field that holds this descriptor ends; NULL if there is none. */
static const char *end_of_descriptor(const char *fields, int64_t fd)
{
    for (const char *name = fields, *equals; (equals = strstr(name, " = "));) {
        char *end;
        bool named = memmem(name, equals - name, "fd", 2) || g_str_has_prefix(name, "fildes");
        if (strtoll(equals + 3, &end, 0) == fd && named)
            return end;
        if (*end != ',') /* descriptors come before strings and arrays */
            return NULL;
        name = end + 2;
    }
    return NULL;
}

void line_append_call(GString *out, const Catalog *catalog, const Event *entry,
                      const Insight *insight)
{
    const char *fields = record_fields(entry->record);
    int64_t fds[] = {entry->record->entry.fd, entry->record->entry.other};
    const char *ends[2] = {NULL};
    bool has[2];
    for (int i = 0; i < 2; i++) {
        has[i] = insight->target[i] && entry->type->role != CALL_OPEN;
        ends[i] = has[i] ? end_of_descriptor(fields, fds[i]) : NULL;
    }
    text_append_safe(out, entry->type->call);
    g_string_append_c(out, '(');
    for (int turn = 0, i = ends[0] && ends[1] && ends[1] < ends[0]; turn < 2; turn++, i = !i) {
        if (!ends[i])
            continue;
        text_append_bytes(out, fields, ends[i] - fields);
        append_target(out, catalog, insight->target[i]);
        fields = ends[i];
    }
    text_append(out, fields);
    for (int i = 0; i < 2; i++) {
        if (has[i] && !ends[i]) { /* the tracer gave only numbered arguments */
            text_append_number(g_string_append(out, i ? ", to " : ", fd "), fds[i], 0, ' ');
            append_target(out, catalog, insight->target[i]);
        }
    }
    g_string_append_c(out, ')');
}

static bool returns_address(const char *call)
{
    return strstr(call, "mmap") || strcmp(call, "brk") == 0 || strcmp(call, "mremap") == 0 ||
           strcmp(call, "shmat") == 0;
}

void line_append_result(GString *out, const Catalog *catalog, const Event *exit,
                        const Insight *insight)
{
    int64_t result = exit->record->exit.result;
    text_append(out, " = ");
    if (result == UNKNOWN)
        g_string_append_c(out, '?');
    else if (result > 0 && returns_address(exit->type->call))
        g_string_append_printf(out, "0x%" G_GINT64_MODIFIER "x", result);
    else
        text_append_number(out, result, 0, ' ');
    if (result < 0 && result >= -MAX_ERRNO)
        text_append(g_string_append_c(out, ' '), errno_name((int)-result).text);
    append_target(out, catalog, insight->target[0]);

    const char *rest = record_fields(exit->record);
    if (g_str_has_prefix(rest, "ret = "))
        rest = strchr(rest, ',') ? strchr(rest, ',') + 2 : "";
    /* A call that the tracer cannot name only repeats its entry. */
    if (g_str_has_prefix(rest, "id = "))
        rest = "";
    if (*rest) {
        text_append(out, " {");
        text_append(out, rest);
        g_string_append_c(out, '}');
    }
    if (insight->call_began != UNKNOWN) {
        text_append(out, " <");
        append_seconds(out, exit->record->time - insight->call_began);
        g_string_append_c(out, '>');
    }
}
