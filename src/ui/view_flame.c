/* A flame graph, callers above callees, over the same calls as a tree. */
#include "ui/grid.h"
#include "ui/screen.h"

enum { MAX_INDENT = 60 };

/* The call that the view was zoomed into, else the root. */
static const Call *base_call(const View *view)
{
    const GPtrArray *calls = view->answer->flame->calls;
    for (unsigned i = 0; view->from_row && i < calls->len; i++)
        if (((const Call *)calls->pdata[i])->hash == view->origin.a)
            return calls->pdata[i];
    return calls->pdata[0];
}

static bool is_under(const Call *call, const Call *base)
{
    return call->depth >= base->depth && call->offset_ns >= base->offset_ns &&
           call->offset_ns < base->offset_ns + base->total_ns;
}

static void list_calls(Ui *ui G_GNUC_UNUSED, View *view)
{
    const GPtrArray *calls = view->answer->flame->calls;
    const Call *base = base_call(view);
    for (unsigned i = 0; i < calls->len; i++) {
        Call *call = calls->pdata[i];
        if (is_under(call, base))
            view_add(view, (Item){{.a = call->hash}, call, NULL});
    }
}

static bool call_matches(const Item *item, const Match *match)
{
    return match_test(match, &(Field){"name", ((const Call *)item->thing)->name}, 1, NULL);
}

static int column_of(const Call *base, int64_t offset_ns, int width)
{
    return (int)((double)(offset_ns - base->offset_ns) / (double)base->total_ns * width + 0.5);
}

/* Gives the lines used. The graph scrolls down to keep the selected call in sight. */
static int draw_graph(Ui *ui, const View *view, const Call *base, Area area)
{
    const Call *selected = view_current(view)->thing;
    int first_depth = MAX((int)base->depth, (int)selected->depth - area.height + 2), used = 0;
    for (int i = 0; view_item(view, i); i++) {
        const Call *call = view_item(view, i)->thing;
        int left = column_of(base, call->offset_ns, area.width);
        int width = column_of(base, call->offset_ns + call->total_ns, area.width) - left;
        int line = (int)call->depth - first_depth;
        if (line < 0 || line >= area.height || width < 1)
            continue;
        used = MAX(used, line + 1);
        Pen pen = pen_on(area, line);
        pen.x += left;
        pen.selected = call == selected;
        ui_add_spot(ui, pen, width, (Spot){.kind = SPOT_ITEM, .index = i});
        g_autofree char *name = text_safe(call->name);
        Style style = style_of_function(g_str_hash(call->name));
        pen_text(&pen, style, pen.selected ? glyph("▶", ">") : glyph("▏", "|"));
        pen_fitted(&pen, style, width > 2 ? name : "", width - 1, FIT_LEFT);
    }
    return used;
}

static void draw_call(Ui *ui G_GNUC_UNUSED, const View *view, const Item *item, Pen *pen)
{
    const Call *call = item->thing, *root = view->answer->flame->calls->pdata[0];
    const Call *first = view_item(view, 0)->thing;
    int depth = CLAMP((int)call->depth - (int)first->depth, 0, MAX_INDENT);
    g_autofree char *name = text_safe(call->name);
    pen_printf(pen, STYLE_BOLD, " %8s", units_duration(call->total_ns).text);
    pen_printf(pen, STYLE_PLAIN, " %5.1f%%",
               100.0 * (double)call->total_ns / (double)root->total_ns);
    pen_printf(pen, call->self_ns ? STYLE_PLAIN : STYLE_DIM, " %8s  ",
               units_duration(call->self_ns).text);
    pen_repeat(pen, STYLE_DIM, glyph("│", "|"), MIN(depth, pen_room(pen) / 2));
    pen_printf(pen, STYLE_PLAIN, "%s%s", depth ? " " : "", name);
}

static void draw_flame(Ui *ui, View *view, Area area)
{
    if (!view_current(view)) {
        draw_emptiness(ui, view, area);
        return;
    }
    Area graph = area;
    graph.height = area.height * 3 / 5;
    area_take_top(&area, draw_graph(ui, view, base_call(view), graph));
    Pen headings = pen_on(area_take_top(&area, 1), 0);
    pen_printf(&headings, STYLE_HEADING, " %8s %6s %8s  CALLER TO CALLEE", "TOTAL", "SHARE",
               "SELF");
    pen_fill(&headings, STYLE_HEADING);
    view_draw_items(ui, view, area, draw_call);
}

static void zoom_into(Ui *ui, View *view, const Item *item)
{
    if (item->thing == base_call(view))
        return;
    g_autofree char *title = text_safe(((const Call *)item->thing)->name);
    RowKey key = item->key;
    Task focus = view->focus;
    View *inner = ui_open(ui, &flame_view, view->panel, title, (Task){0});
    inner->focus = focus;
    inner->origin = key;
    inner->from_row = true;
}

static const Hint hints[] = {
    {"Enter", "Zoom into the call"}, {"/", "Search"}, {"Right", "Time"}, {"x", "Export"}, {0}};

const ViewType flame_view = {
    .topic = TOPIC_FLAME,
    .hints = hints,
    .list = list_calls,
    .matches = call_matches,
    .draw = draw_flame,
    .open = zoom_into,
};
