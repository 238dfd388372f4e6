/* Pages of text: the help, and what the trace holds. */
#include "ui/actions.h"
#include "ui/screen.h"

enum { TERM_WIDTH = 20 };

typedef enum { LINE_HEADING, LINE_ENTRY } LineKind;

static void add_line(View *view, LineKind kind, char *text)
{
    g_ptr_array_add(view->lines, text);
    view_add(view, (Item){{.a = view->lines->len, .b = kind}, text, NULL});
}

static void add_heading(View *view, const char *heading)
{
    if (view->lines->len)
        add_line(view, LINE_HEADING, g_strdup(""));
    add_line(view, LINE_HEADING, g_strdup(heading));
}

/* A term, a tab, and raw text, which goes on over further lines. */
static void add_entry(const Ui *ui, View *view, const char *term, const char *text)
{
    g_autofree char *safe = text_safe(text && *text ? text : "-");
    g_autoptr(GPtrArray) lines = wrap_text(safe, ui->area.width - TERM_WIDTH - 4);
    for (unsigned i = 0; i < lines->len; i++)
        add_line(view, LINE_ENTRY, g_strconcat(i ? "" : term, "\t", lines->pdata[i], NULL));
}

static void list_help(Ui *ui, View *view)
{
    for (const Action *action = actions; action->help; action++) {
        if (action->keys)
            add_entry(ui, view, action->keys, action->help);
        else
            add_heading(view, action->help);
    }
    add_heading(view, "Mouse");
    add_entry(ui, view, "click", "Choose a tab, a key, a row, or a column to sort by");
    add_entry(ui, view, "click again", "Open the row");
    add_entry(ui, view, "click, drag", "On the overview or a lane: go to a time, choose a range");
    add_entry(ui, view, "wheel", "Scroll; on the overview, zoom");
}

static void add_count(const Ui *ui, View *view, const char *term, int64_t count)
{
    add_entry(ui, view, term, units_count(count).text);
}

static void list_info(Ui *ui, View *view)
{
    static const char *const oddities[ODDITIES] = {[ODD_EXIT_WITHOUT_ENTRY] = "exits with no entry",
                                                   [ODD_DOUBLE_WAKEUP] = "double wakeups",
                                                   [ODD_TIME_STEPPED_BACK] = "times stepping back",
                                                   [ODD_MISSING_SWITCH] = "missing switches",
                                                   [ODD_REPEATED_EVENT] = "repeated events"};
    const Answer *answer = view->answer ? view->answer : ui->latest;
    if (!answer)
        return;
    if (answer->damage->len)
        add_heading(view, "Damage: what came before it is shown");
    for (unsigned i = 0; i < answer->damage->len; i++)
        add_entry(ui, view, "unreadable", answer->damage->pdata[i]);

    const Summary *summary = answer->summary;
    add_heading(view, "This range");
    add_entry(ui, view, "from", time_rfc3339(answer->range.from).text);
    add_entry(ui, view, "to", time_rfc3339(answer->range.to).text);
    add_count(ui, view, "events", summary->events);
    add_count(ui, view, "lost events", summary->lost_events);
    add_count(ui, view, "lost packets", summary->lost_packets);
    for (int oddity = 0; oddity < ODDITIES; oddity++)
        if (summary->oddities[oddity] > 0)
            add_count(ui, view, oddities[oddity], summary->oddities[oddity]);

    for (unsigned i = 0; i < answer->hosts->len; i++) {
        const HostNote *host = &g_array_index(answer->hosts, HostNote, i);
        add_heading(view, "Host");
        add_entry(ui, view, "name", host->name);
        add_entry(ui, view, "kernel", host->kernel);
        add_entry(ui, view, "tracers", host->tracers);
        add_entry(ui, view, "contexts", host->contexts);
    }
}

static bool line_matches(const Item *item, const Match *match)
{
    return match_test(match, &(Field){"text", item->thing}, 1, NULL);
}

static void draw_line(Ui *ui G_GNUC_UNUSED, const View *view G_GNUC_UNUSED, const Item *item,
                      Pen *pen)
{
    const char *line = item->thing;
    if (item->key.b == LINE_HEADING) {
        pen_printf(pen, STYLE_BOLD, " %s", line);
        return;
    }
    int term = (int)strcspn(line, "\t");
    pen_printf(pen, STYLE_ACCENT, "  %-*.*s ", TERM_WIDTH, term, line);
    pen_text(pen, STYLE_PLAIN, line + term + 1);
}

static void draw_text(Ui *ui, View *view, Area area)
{
    view_draw_items(ui, view, area, draw_line);
}

static const Hint hints[] = {{"PgDn", "More"}, {"/", "Search"}, {0}};

const ViewType help_view = {
    .topic = TOPIC_NONE,
    .hints = hints,
    .is_aside = true,
    .list = list_help,
    .matches = line_matches,
    .draw = draw_text,
};

const ViewType info_view = {
    .topic = TOPIC_NONE,
    .hints = hints,
    .is_aside = true,
    .list = list_info,
    .matches = line_matches,
    .draw = draw_text,
};
