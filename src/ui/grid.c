#include "ui/grid.h"

#include "ui/rows.h"
#include "ui/screen.h"

enum {
    SPARKLINE = -1, /* in place of a column's index */
    MEASURED_ROWS = 100,
    MAX_TREE_DEPTH = 12,
    MIN_SPARKLINE_WIDTH = 8,
    USUAL_SPARKLINE_WIDTH = 16,
};

typedef struct {
    int column;
    int width, least_width;
} Slot;

typedef struct {
    Ui *ui;
    View *view;
    const Section *section;
    const Table *table;
    GArray *slots;
    GString *text; /* of the latest cell */
    int name_column;
    int gap;
    bool cut_left, cut_right;
    double highest_bin;
} Grid;

#define slot_at(grid, index) (&g_array_index((grid)->slots, Slot, index))

static const Row *row_at(const Grid *grid, int index)
{
    return view_item(grid->view, grid->section->first + index)->thing;
}

/* Whether a later row is at this depth before any is above it. */
static bool branch_goes_on(const Grid *grid, int index, unsigned depth)
{
    while (++index < grid->section->count)
        if (row_at(grid, index)->depth <= depth)
            return row_at(grid, index)->depth == depth;
    return false;
}

static void append_branches(const Grid *grid, int index)
{
    unsigned depth = row_at(grid, index)->depth;
    for (unsigned level = depth > MAX_TREE_DEPTH ? depth - MAX_TREE_DEPTH + 1 : 1; level <= depth;
         level++) {
        bool more = branch_goes_on(grid, index, level);
        const char *own = more ? glyph("├ ", "+ ") : glyph("└ ", "` ");
        g_string_append(grid->text, level == depth ? own : more ? glyph("│ ", "| ") : "  ");
    }
}

static const char *cell_text(const Grid *grid, int index, int column)
{
    g_string_truncate(grid->text, 0);
    if (column == grid->name_column && grid->table->query.tree)
        append_branches(grid, index);
    cell_append(grid->text, table_column(grid->table, column), row_at(grid, index)->cells[column]);
    return grid->text->str;
}

/* The first rows and those on screen decide the layout, so that it seldom shifts. */
static int next_measured(const Grid *grid, int index, int height)
{
    int top = grid->section->top;
    index = index + 1 == MEASURED_ROWS ? MAX(index + 1, top) : index + 1;
    return index < MIN(grid->section->count, MAX(MEASURED_ROWS, top + height)) ? index : -1;
}

static Slot measure_column(const Grid *grid, int index, int height)
{
    static const int usual_widths[] = {
        [COLUMN_ID] = 5,         [COLUMN_DURATION] = 7, [COLUMN_PERCENT] = 5, [COLUMN_BYTES] = 8,
        [COLUMN_BYTE_RATE] = 10, [COLUMN_TEXT] = 10,    [COLUMN_PATH] = 20,   [COLUMN_TALLY] = 10};
    const Column *column = table_column(grid->table, index);
    int title = text_width(column->title) + (index == grid->table->sort_column);
    int width = MAX(title, column_is_text(column) ? 0 : usual_widths[column->type]);
    for (int row = next_measured(grid, -1, height); row >= 0;
         row = next_measured(grid, row, height))
        width = MAX(width, text_width(cell_text(grid, row, index)));
    int least = MAX(title, usual_widths[column->type]) + (index == grid->name_column ? 5 : 0);
    if (index == grid->name_column && grid->table->query.tree)
        least += 10;
    return (Slot){index, width, column_is_text(column) ? MIN(width, least) : width};
}

static int least_total(const Grid *grid)
{
    int total = 0;
    for (unsigned i = 0; i < grid->slots->len; i++)
        total += slot_at(grid, i)->least_width + 1;
    return total;
}

static bool is_fixed(const Grid *grid, const Slot *slot)
{
    return table_column(grid->table, slot->column)->flags & COLUMN_IDENTITY;
}

/* Figures scroll sideways, while the columns that name a row stay. */
static void drop_what_does_not_fit(Grid *grid, int room)
{
    int shifted = 0;
    for (unsigned i = 0;
         i + 1 < grid->slots->len && shifted < grid->view->shift && least_total(grid) > room;) {
        if (is_fixed(grid, slot_at(grid, i))) {
            i++;
            continue;
        }
        g_array_remove_index(grid->slots, i);
        shifted++;
    }
    grid->cut_left = shifted > 0;
    if (grid->section == view_section(grid->view))
        grid->view->shift = shifted;
    for (int i = (int)grid->slots->len - 1; i > 0 && least_total(grid) > room; i--) {
        if (slot_at(grid, i)->column == grid->table->sort_column && !shifted)
            continue;
        g_array_remove_index(grid->slots, i);
        grid->cut_right = true;
    }
}

/* Gives what is left of `spare`. */
static int widen_texts(Grid *grid, int spare, int limit)
{
    for (bool grew = true; grew && spare > 0;) {
        grew = false;
        for (unsigned i = 0; i < grid->slots->len && spare > 0; i++) {
            Slot *slot = slot_at(grid, i);
            if (slot->least_width < MIN(slot->width, limit)) {
                slot->least_width++;
                spare--;
                grew = true;
            }
        }
    }
    return spare;
}

/* Figures with units hold a space, so one more between them makes them much easier to read. */
static int pad_figures(Grid *grid, int spare)
{
    for (unsigned i = 1; i < grid->slots->len && spare > 0; i++) {
        Slot *slot = slot_at(grid, i);
        ColumnType type = table_column(grid->table, slot->column)->type;
        if (type == COLUMN_DURATION || type == COLUMN_BYTES || type == COLUMN_BYTE_RATE) {
            slot->width = ++slot->least_width;
            spare--;
        }
    }
    return spare;
}

static int add_sparkline(Grid *grid, int spare, int height)
{
    int bins = (int)grid->table->query.bins;
    for (int row = next_measured(grid, -1, height); row >= 0;
         row = next_measured(grid, row, height))
        if (row_at(grid, row)->bins)
            grid->highest_bin = MAX(grid->highest_bin, greatest_of(row_at(grid, row)->bins, bins));
    int width =
        MIN(bins, MAX(spare - 1 - (int)grid->slots->len, MIN(spare - 1, USUAL_SPARKLINE_WIDTH)));
    if (grid->highest_bin <= 0 || width < MIN_SPARKLINE_WIDTH)
        return spare;
    Slot slot = {SPARKLINE, width, width};
    g_array_append_val(grid->slots, slot);
    return spare - width - 1;
}

static void lay_out(Grid *grid, int room, int height)
{
    for (unsigned i = 0; i < grid->table->columns->len; i++) {
        if (!column_is_shown(grid->ui, grid->section, table_column(grid->table, i)))
            continue;
        Slot slot = measure_column(grid, (int)i, height);
        g_array_append_val(grid->slots, slot);
    }
    drop_what_does_not_fit(grid, room);
    int spare = widen_texts(grid, pad_figures(grid, room - least_total(grid)), room / 3);
    spare = widen_texts(grid, add_sparkline(grid, spare, height), room);
    grid->gap = 1 + CLAMP(spare / (int)MAX(grid->slots->len, 1), 0, 2);
}

static Fit fit_of(const Column *column)
{
    return column->type == COLUMN_PATH ? FIT_PATH : column_is_text(column) ? FIT_LEFT : FIT_RIGHT;
}

static void draw_headings(const Grid *grid, Pen pen)
{
    if (grid->cut_right)
        pen_right(&pen, STYLE_HEADING, glyph("›", ">"));
    pen_text(&pen, STYLE_HEADING, grid->cut_left ? glyph("‹", "<") : " ");
    for (unsigned i = 0; i < grid->slots->len; i++) {
        const Slot *slot = slot_at(grid, i);
        pen_repeat(&pen, STYLE_HEADING, " ", i ? grid->gap : 0);
        if (slot->column == SPARKLINE) {
            pen_fitted(&pen, STYLE_HEADING, slot->width > 8 ? "OVER TIME" : "TREND", slot->width,
                       FIT_LEFT);
            continue;
        }
        const Column *column = table_column(grid->table, slot->column);
        bool sorts = slot->column == grid->table->sort_column;
        const char *arrow = grid->table->descending ? glyph("▼", "v") : glyph("▲", "^");
        g_autofree char *safe = text_safe(column->title);
        g_autofree char *title = g_strconcat(safe, sorts ? arrow : "", NULL);
        ui_add_spot(grid->ui, pen, slot->least_width,
                    (Spot){.kind = SPOT_COLUMN,
                           .index = slot->column,
                           .section = grid->section - grid->view->sections});
        pen_fitted(&pen, sorts ? STYLE_SORTED : STYLE_HEADING, title, slot->least_width,
                   column_is_text(column) ? FIT_LEFT : FIT_RIGHT);
    }
    pen_fill(&pen, STYLE_HEADING);
}

static Style cell_style(const Grid *grid, const Column *column, Cell cell)
{
    if (column_is_text(column))
        return cell.text ? STYLE_PLAIN : STYLE_DIM;
    if (cell.number == UNKNOWN || (cell.number == 0 && column_is_figure(column)))
        return STYLE_DIM;
    if (column->flags & COLUMN_CHANGE)
        return cell.number > 0 ? STYLE_RUNNABLE : STYLE_BLOCKED;
    bool sorts = column - table_column(grid->table, 0) == grid->table->sort_column;
    return sorts ? STYLE_BOLD : STYLE_PLAIN;
}

/* Squeezes the bins into the slot, each column the mean of those that it covers. */
static void draw_sparkline(const Grid *grid, const Row *row, int width, Pen *pen)
{
    int bins = (int)grid->table->query.bins;
    for (int x = 0; x < width; x++) {
        double sum = 0;
        for (int part = x * bins; row->bins && part < (x + 1) * bins; part++)
            sum += row->bins[part / width];
        pen_repeat(pen, STYLE_IO, glyph_of_share(sum / bins / grid->highest_bin), 1);
    }
}

static void draw_row(const Grid *grid, int index, Pen pen)
{
    const Row *row = row_at(grid, index);
    bool marked = ui_is_marked(grid->ui, row->subject, row->process);
    int item = grid->section->first + index;
    pen.selected = item == grid->view->cursor;
    ui_add_spot(grid->ui, pen, pen_room(&pen), (Spot){.kind = SPOT_ITEM, .index = item});
    pen_text(&pen, STYLE_MARKED, marked ? "*" : " ");
    for (unsigned i = 0; i < grid->slots->len; i++) {
        const Slot *slot = slot_at(grid, i);
        pen_repeat(&pen, STYLE_PLAIN, " ", i ? grid->gap : 0);
        if (slot->column == SPARKLINE) {
            draw_sparkline(grid, row, slot->width, &pen);
            continue;
        }
        const Column *column = table_column(grid->table, slot->column);
        Style style = marked ? STYLE_MARKED : cell_style(grid, column, row->cells[slot->column]);
        pen_fitted(&pen, style, cell_text(grid, index, slot->column), slot->least_width,
                   fit_of(column));
    }
    pen_fill(&pen, STYLE_PLAIN);
}

void grid_draw(Ui *ui, View *view, Section *section, Area area)
{
    if (section->table->missing && range_length(ui->state.read)) {
        draw_recipe(section->table->missing, area);
        return;
    }
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Slot));
    g_autoptr(GString) text = g_string_new(NULL);
    Grid grid = {.ui = ui,
                 .view = view,
                 .section = section,
                 .table = section->table,
                 .slots = slots,
                 .text = text,
                 .name_column = table_find_column(section->table, "comm")};
    Area headings = area_take_top(&area, 1);
    scroll_to(&section->top, view->cursor - section->first, section->count, MAX(area.height, 1));
    if (section == view_section(view))
        view->page = MAX(area.height, 1);
    lay_out(&grid, area.width - 1, area.height);
    draw_headings(&grid, pen_on(headings, 0));
    for (int line = 0; line < MIN(area.height, section->count - section->top); line++)
        draw_row(&grid, section->top + line, pen_on(area, line));
    if (!section->count)
        draw_emptiness(ui, view, area);
}

void draw_emptiness(const Ui *ui, const View *view, Area area)
{
    const char *reason = "Nothing in this range.";
    bool reading = ui->state.phase == ENGINE_READING && !ui->state.live;
    if (reading && ui_range(ui).from >= ui->state.read.to)
        reason = "This range has not been read yet.";
    else if (view->filter && *view->filter)
        reason = "Nothing in this range passes the filter; f changes it.";
    else if (*ui->scope)
        reason = "Nothing in this range is in the scope; o changes it.";
    else if (!range_length(ui->state.read))
        reason = ui->state.phase == ENGINE_DONE ? "The trace has no events." : "No events yet.";
    area_write(area, STYLE_DIM, reason);
}

void draw_recipe(const char *commands, Area area)
{
    area_take_top(&area, 1);
    area_take_top(
        &area,
        area_write(area, STYLE_PLAIN, "The trace lacks the events for this. To record them:") + 1);
    area.x += 2;
    area.width -= 2;
    area_write(area, STYLE_ACCENT, commands);
}
