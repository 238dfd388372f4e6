#include "panel/table.h"

#include "base/text.h"

static void row_free(gpointer data)
{
    Row *row = data;
    histogram_clear(&row->histogram);
    g_free(row->bins);
    g_free(row);
}

Table *table_new(const Panel *panel, const Query *query)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.panel = panel,
                     .query = *query,
                     .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
                     .rows = g_ptr_array_new_with_free_func(row_free),
                     .strings = g_string_chunk_new(1024)};
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_ptr_array_unref(table->rows);
    g_string_chunk_free(table->strings);
    g_free(table);
}

Row *table_new_row(const Table *table)
{
    Row *row = g_malloc0(sizeof(Row) + table->columns->len * sizeof(Cell));
    for (guint i = 0; i < table->columns->len; i++) {
        if (!column_is_text(table_column(table, i)))
            row->cells[i].number = UNKNOWN;
    }
    return row;
}

int table_find_column(const Table *table, const char *name)
{
    for (int by_title = 0; by_title <= 1; by_title++) {
        for (guint i = 0; i < table->columns->len; i++) {
            const Column *column = table_column(table, i);
            g_autofree char *nested =
                column->object ? g_strconcat(column->object, ".", column->key, NULL) : NULL;
            if (g_ascii_strcasecmp(by_title ? column->title : column->key, name) == 0 ||
                g_strcmp0(nested, name) == 0)
                return (int)i;
        }
    }
    return -1;
}

static int compare_cells(const Column *column, Cell a, Cell b, bool descending)
{
    bool text = column_is_text(column);
    bool a_unknown = text ? !a.text : a.number == UNKNOWN,
         b_unknown = text ? !b.text : b.number == UNKNOWN;
    if (a_unknown || b_unknown)
        return a_unknown - b_unknown;
    int order = !text              ? (a.number > b.number) - (a.number < b.number)
                : a.text == b.text ? 0
                                   : g_ascii_strcasecmp(a.text, b.text);
    if (text && !order && a.text != b.text)
        order = strcmp(a.text, b.text);
    return descending ? -order : order;
}

/* Ties go to the row with the greater figures, and then by what it is about. */
static int compare_rows(gconstpointer first, gconstpointer second, gpointer data)
{
    const Table *table = data;
    const Row *a = *(Row *const *)first, *b = *(Row *const *)second;
    int at = table->sort_column;
    int order =
        compare_cells(table_column(table, at), a->cells[at], b->cells[at], table->descending);
    for (int figures = 1; figures >= 0 && !order; figures--) {
        for (guint i = 0; i < table->columns->len && !order; i++) {
            if (column_is_figure(table_column(table, i)) == figures)
                order = compare_cells(table_column(table, i), a->cells[i], b->cells[i], figures);
        }
    }
    return order ? order : (a->subject.id > b->subject.id) - (a->subject.id < b->subject.id);
}

void table_sort(Table *table, int column, bool descending)
{
    table->sort_column = column;
    table->descending = descending;
    g_ptr_array_sort_with_data(table->rows, compare_rows, table);
    for (guint i = 0; i < table->rows->len; i++)
        table_row(table, i)->depth = 0;
}

/* Places in the table, plus one. */
typedef struct {
    guint parent, first_child, next_sibling;
    bool placed;
} Node;

/* A process is its first row; any other row of it hangs below that one. */
static Node *link_rows(const Table *table)
{
    guint count = table->rows->len;
    Node *nodes = g_new0(Node, count + 1);
    g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
    for (guint i = count; i--;) {
        if (table_row(table, i)->process.id)
            g_hash_table_insert(heads, GUINT_TO_POINTER(table_row(table, i)->process.id),
                                GUINT_TO_POINTER(i + 1));
    }
    for (guint place = count; place; place--) {
        const Row *row = table_row(table, place - 1);
        guint head =
            GPOINTER_TO_UINT(g_hash_table_lookup(heads, GUINT_TO_POINTER(row->process.id)));
        guint parent =
            head != place
                ? head
                : GPOINTER_TO_UINT(g_hash_table_lookup(heads, GUINT_TO_POINTER(row->parent.id)));
        nodes[place].parent = parent;
        nodes[place].next_sibling = nodes[parent].first_child;
        nodes[parent].first_child = place;
    }
    return nodes;
}

void table_sort_tree(Table *table)
{
    guint count = table->rows->len, placed = 0;
    g_autofree Node *nodes = link_rows(table);
    g_autofree Row **rows = g_memdup2(table->rows->pdata, count * sizeof(Row *));
    for (guint place = nodes[0].first_child, depth = 0; place;) {
        nodes[place].placed = true;
        rows[place - 1]->depth = depth;
        table->rows->pdata[placed++] = rows[place - 1];
        if (nodes[place].first_child) {
            place = nodes[place].first_child;
            depth++;
            continue;
        }
        for (; place && !nodes[place].next_sibling; depth--)
            place = nodes[place].parent;
        place = nodes[place].next_sibling;
    }
    for (guint place = 1; place <= count;
         place++) { /* a damaged trace can make a process its own ancestor */
        if (!nodes[place].placed)
            table->rows->pdata[placed++] = rows[place - 1];
    }
}

static void append_tenths(GString *out, int64_t thousandths)
{
    int64_t tenths = (ABS(thousandths) + 50) / 100;
    g_string_append_printf(out, "%s%s.%d", thousandths < 0 ? "-" : "",
                           units_count(tenths / 10).text, (int)(tenths % 10));
}

void cell_append(GString *out, const Column *column, Cell cell)
{
    if (column_is_text(column) ? !cell.text : cell.number == UNKNOWN) {
        g_string_append_c(out, '-');
        return;
    }
    if (column->flags & COLUMN_CHANGE && cell.number > 0)
        g_string_append_c(out, '+');
    switch (column->type) {
    case COLUMN_ID:
        text_append_number(out, cell.number, 0, ' ');
        break;
    case COLUMN_MOMENT:
        g_string_append(out, time_of_day(cell.number, 9).text);
        break;
    case COLUMN_COUNT:
        g_string_append(out, units_count(cell.number).text);
        break;
    case COLUMN_DURATION:
        g_string_append(out, units_duration(cell.number).text);
        break;
    case COLUMN_BYTES:
    case COLUMN_BYTE_RATE:
        g_string_append(out, units_bytes(cell.number).text);
        g_string_append(out, column->type == COLUMN_BYTE_RATE ? "/s" : "");
        break;
    case COLUMN_RATE:
    case COLUMN_PERCENT:
        append_tenths(out, cell.number);
        break;
    default:
        text_append_safe(out, cell.text);
    }
}
