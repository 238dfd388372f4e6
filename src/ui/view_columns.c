/* The column chooser, for the table under the cursor in the view below. */
#include "ui/rows.h"
#include "ui/screen.h"

static Section *chosen_section(const Ui *ui)
{
    return view_section(ui_main_view(ui));
}

static void list_columns(Ui *ui, View *view)
{
    const Section *section = chosen_section(ui);
    for (unsigned i = 0; section && i < section->table->columns->len; i++)
        view_add(view, (Item){{.a = i}, table_column(section->table, i), NULL});
}

static bool column_matches(const Item *item, const Match *match)
{
    const Column *column = item->thing;
    Field fields[] = {{"key", column->key}, {"name", column->title}};
    return match_test(match, fields, G_N_ELEMENTS(fields), NULL);
}

static void draw_column(Ui *ui, const View *view G_GNUC_UNUSED, const Item *item, Pen *pen)
{
    const Section *section = chosen_section(ui);
    const Column *column = item->thing;
    const char *arrow = section->table->descending ? glyph("▼", "v") : glyph("▲", "^");
    g_autofree char *title = text_safe(column->title);
    pen_printf(pen, STYLE_ACCENT, " [%c] %s ", column_is_shown(ui, section, column) ? 'x' : ' ',
               (int)item->key.a == section->table->sort_column ? arrow : " ");
    pen_fitted(pen, STYLE_BOLD, title, 14, FIT_LEFT);
    pen_printf(pen, STYLE_PLAIN, " %s", column->help ? column->help : "");
}

static void draw_columns(Ui *ui, View *view, Area area)
{
    const Item *item = view_current(view);
    if (item) {
        const Column *column = item->thing;
        g_autoptr(GString) text = g_string_new(NULL);
        text_append_safe(text, column->key);
        g_string_append_printf(text, ": %s", column->help ? column->help : "");
        area_write(area_take_bottom(&area, 2), STYLE_DIM, text->str);
    }
    view_draw_items(ui, view, area, draw_column);
}

static void toggle(Ui *ui, View *view G_GNUC_UNUSED, const Item *item)
{
    const Section *section = chosen_section(ui);
    settings_show(ui->settings, section->name, item->thing,
                  !column_is_shown(ui, section, item->thing));
    rows_keep_settings(ui);
}

static bool intercept(Ui *ui, View *view, const char *key)
{
    const Item *item = view_current(view);
    if (item && g_str_equal(key, "Space")) {
        toggle(ui, view, item);
    } else if (item && g_str_equal(key, "s")) {
        rows_sort_by(ui, ui_main_view(ui), chosen_section(ui), (int)item->key.a);
        view_relist(ui, view);
    } else {
        return false;
    }
    return true;
}

static const Hint hints[] = {{"Space", "Show or hide"}, {"s", "Sort by it"}, {0}};

const ViewType columns_view = {
    .topic = TOPIC_NONE,
    .hints = hints,
    .is_aside = true,
    .list = list_columns,
    .matches = column_matches,
    .draw = draw_columns,
    .open = toggle,
    .intercept = intercept,
};
