#include "ui/view.h"

#include "ui/screen.h"

enum { LABEL_NAME_WIDTH = 24 };

View *view_new(const ViewType *type, const Panel *panel, const char *title)
{
    static unsigned count;
    View *view = g_new0(View, 1);
    view->type = type;
    view->id = ++count;
    view->panel = panel;
    view->title = g_strdup(title);
    view->items = g_array_new(false, false, sizeof(Item));
    view->lines = g_ptr_array_new_with_free_func(g_free);
    view->page = 1;
    return view;
}

void view_free(View *view)
{
    g_clear_pointer(&view->answer, answer_unref);
    g_array_unref(view->items);
    g_ptr_array_unref(view->lines);
    g_free(view->title);
    g_free(view->filter);
    g_free(view);
}

void view_receive(Ui *ui, View *view, Answer *answer)
{
    if (answer && view->type->screen_answer && !view->type->screen_answer(ui, view, answer))
        return;
    g_clear_pointer(&view->answer, answer_unref);
    view->answer = answer ? answer_ref(answer) : NULL;
    view_relist(ui, view);
}

void view_relist(Ui *ui, View *view)
{
    g_array_set_size(view->items, 0);
    g_ptr_array_set_size(view->lines, 0);
    view->section_count = 0;
    if (!view->answer && view->type->topic != TOPIC_NONE)
        return;
    g_autoptr(Match) match = match_new(view->filter);
    view->row_filter = match;
    view->type->list(ui, view);
    view->row_filter = NULL;

    int previous = view->cursor, count = (int)view->items->len;
    view->cursor = MAX(MIN(previous, count - 1), 0);
    for (int i = 0; view->follows_selected && i < count; i++) {
        if (row_key_equal(view_item(view, i)->key, view->selected)) {
            view->cursor = i;
            break;
        }
    }
    if (view->type->listed)
        view->type->listed(ui, view, previous);
}

void view_add(View *view, Item item)
{
    if (match_is_empty(view->row_filter) || view->type->matches(&item, view->row_filter))
        g_array_append_val(view->items, item);
}

Item *view_item(const View *view, int index)
{
    bool exists = index >= 0 && index < (int)view->items->len;
    return exists ? &g_array_index(view->items, Item, index) : NULL;
}

Task view_task(const Ui *ui, const View *view)
{
    const Item *item = view_current(view);
    Task task = item && view->type->task ? view->type->task(ui, view, item) : view->focus;
    return task_exists(task) ? task : view->focus;
}

void view_move(Ui *ui, View *view, int cursor)
{
    view->cursor = MAX(MIN(cursor, (int)view->items->len - 1), 0);
    const Item *item = view_current(view);
    view->follows_selected = item && cursor >= 0;
    if (item)
        view->selected = item->key;
    if (view->type->moved)
        view->type->moved(ui, view, cursor);
}

bool view_search(Ui *ui, View *view, const char *text, int from, int direction)
{
    g_autoptr(Match) match = match_new(text);
    int count = (int)view->items->len;
    for (int tried = 0; tried < count; tried++) {
        int index = from + tried * direction;
        if (view->type->search_further && !view_item(view, index))
            break;
        index = (index % count + count) % count;
        if (view->type->matches(view_item(view, index), match)) {
            view_move(ui, view, index);
            return true;
        }
    }
    return view->type->search_further && view->type->search_further(ui, view, direction);
}

void scroll_to(int *top, int cursor, int count, int height)
{
    if (cursor >= 0 && cursor < count)
        *top = MIN(MAX(*top, cursor - height + 1), cursor);
    *top = MAX(MIN(*top, count - height), 0);
}

void view_draw_items(Ui *ui, View *view, Area area,
                     void (*draw)(Ui *ui, const View *view, const Item *item, Pen *pen))
{
    view->page = MAX(area.height, 1);
    scroll_to(&view->top, view->cursor, (int)view->items->len, view->page);
    for (int line = 0; line < area.height && view_item(view, view->top + line); line++) {
        Pen pen = pen_on(area, line);
        pen.selected = view->top + line == view->cursor;
        ui_add_spot(ui, pen, area.width, (Spot){.kind = SPOT_ITEM, .index = view->top + line});
        draw(ui, view, view_item(view, view->top + line), &pen);
        pen_fill(&pen, STYLE_PLAIN);
    }
}

Task task_named(Subject subject, Subject process, const char *name, int64_t id)
{
    Task task = {subject, process, ""};
    g_autofree char *safe = text_safe(name ? name : "-");
    g_autoptr(GString) label = g_string_new(NULL);
    text_append_fitted(label, safe, MIN(text_width(safe), LABEL_NAME_WIDTH), FIT_LEFT);
    if (id >= 0)
        g_string_append_printf(label, " (%" G_GINT64_FORMAT ")", (gint64)id);
    g_strlcpy(task.label, label->str, sizeof task.label);
    const char *end;
    g_utf8_validate(task.label, -1, &end);
    task.label[end - task.label] = '\0';
    return task;
}

Task task_of_actor(const Ui *ui, Actor actor)
{
    return task_named(actor.thread, actor.process, actor.name,
                      ui->inner_ids ? actor.vtid : actor.tid);
}
