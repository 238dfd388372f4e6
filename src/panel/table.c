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

/* What a row is sorted by, copied out so that comparing does not chase pointers. */
typedef struct {
    Cell cell;
    int64_t next; /* the next column, if it is a figure: a share is followed by its exact amount */
    Key key;
    Row *row;
} Ranked;

/* Equal figures go in the order in which the trace first showed their rows. */
static int compare_numbers(gconstpointer first, gconstpointer second, gpointer table)
{
    const Ranked *a = first, *b = second;
    bool tie = a->cell.number == b->cell.number;
    int64_t x = tie ? a->next : a->cell.number, y = tie ? b->next : b->cell.number;
    if (x != y)
        return x == UNKNOWN || (y != UNKNOWN && (x < y) == ((Table *)table)->descending) ? 1 : -1;
    for (size_t i = 0; i < G_N_ELEMENTS(a->key.word); i++) {
        if (a->key.word[i] != b->key.word[i])
            return a->key.word[i] < b->key.word[i] ? -1 : 1;
    }
    return 0;
}

/* Equal texts stay in their order. */
static int compare_texts(gconstpointer first, gconstpointer second, gpointer table)
{
    const char *a = ((const Ranked *)first)->cell.text, *b = ((const Ranked *)second)->cell.text;
    if (!a || !b || a == b)
        return !a - !b;
    int order = g_ascii_strcasecmp(a, b);
    order = order ? order : strcmp(a, b);
    return ((Table *)table)->descending ? -order : order;
}

void table_sort(Table *table, int column, bool descending)
{
    table->sort_column = column;
    table->descending = descending;
    bool refined = (guint)column + 1 < table->columns->len &&
                   column_is_figure(table_column(table, column + 1));
    g_autoptr(GArray) ranked = g_array_sized_new(FALSE, FALSE, sizeof(Ranked), table->rows->len);
    for (guint i = 0; i < table->rows->len; i++) {
        Row *row = table_row(table, i);
        Ranked one = {row->cells[column],
                      refined ? row->cells[column + 1].number : 0,
                      {{row->subject.host, row->subject.id, row->a, row->b, row->c}},
                      row};
        row->depth = 0;
        g_array_append_val(ranked, one);
    }
    g_array_sort_with_data(
        ranked, column_is_text(table_column(table, column)) ? compare_texts : compare_numbers,
        table);
    for (guint i = 0; i < ranked->len; i++)
        table->rows->pdata[i] = g_array_index(ranked, Ranked, i).row;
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
    text_append(out, thousandths < 0 ? "-" : "");
    text_append(out, units_count(tenths / 10).text);
    text_append_number(g_string_append_c(out, '.'), tenths % 10, 0, ' ');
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
