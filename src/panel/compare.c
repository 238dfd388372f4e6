/* What has changed since a baseline. */
#include "panel/table.h"

static int twin_column(const Table *table, const Column *column)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *other = table_column(table, i);
        if (strcmp(other->key, column->key) == 0 && g_strcmp0(other->object, column->object) == 0)
            return (int)i;
    }
    return -1;
}

static char *identity_of(const Table *table, const Row *row, bool other_trace)
{
    if (!other_trace)
        return g_strdup_printf("%u %u %u %u %u", row->subject.host, row->subject.id, row->a, row->b,
                               row->c);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table_column(table, i);
        if ((column->flags & (COLUMN_IDENTITY | COLUMN_EXTRA | COLUMN_INNER_ID |
                              COLUMN_OUTER_ID)) == COLUMN_IDENTITY) {
            cell_append(text, column, row->cells[i]);
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, FALSE);
}

/* For each new column: its place in the old table and in the baseline, or -1. */
typedef struct {
    int own, baseline;
} Origin;

static GArray *add_columns(Table *table, const Table *baseline)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(Origin));
    g_autoptr(GArray) old = g_steal_pointer(&table->columns);
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    int sort_column = table->sort_column;
    for (guint i = 0; i < old->len; i++) {
        Column column = g_array_index(old, Column, i);
        Origin origin = {(int)i, twin_column(baseline, &column)};
        if ((int)i == sort_column)
            table->sort_column = (int)table->columns->len;
        g_array_append_val(table->columns, column);
        g_array_append_val(origins, origin);
        if (!(column.flags & COLUMN_MAIN))
            continue;
        g_autofree char *key = g_strconcat(column.key, "_change", NULL);
        g_autofree char *title = g_strconcat("+/-", column.title, NULL);
        column.key = g_string_chunk_insert(table->strings, key);
        column.title = g_string_chunk_insert(table->strings, title);
        column.flags = COLUMN_CHANGE | (column.flags & COLUMN_EXTRA);
        column.help = "the difference from the baseline";
        g_array_append_val(table->columns, column);
        g_array_append_val(origins, origin);
    }
    return origins;
}

/* What a figure is for a row that is not there. */
static int64_t of_nothing(const Column *column)
{
    return column->flags & (COLUMN_MEDIAN | COLUMN_P99 | COLUMN_MAX) ? UNKNOWN : 0;
}

/* Either row may be NULL. */
static Row *joined_row(Table *table, const GArray *origins, const Row *own, const Row *before)
{
    g_assert(own || before);
    Row *row = table_new_row(table);
    if (own)
        memcpy(row, own, sizeof(Row));
    for (guint i = 0; i < origins->len; i++) {
        const Column *column = table_column(table, i);
        Origin origin = g_array_index(origins, Origin, i);
        Cell *cell = &row->cells[i];
        if (own)
            *cell = own->cells[origin.own];
        else if (column_is_figure(column))
            cell->number = of_nothing(column);
        else if (origin.baseline >= 0 && column->type != COLUMN_TALLY)
            *cell = before->cells[origin.baseline];
        if (!own && column_is_text(column) && cell->text)
            cell->text = g_string_chunk_insert(table->strings, cell->text);
        if (column->flags & COLUMN_CHANGE) {
            int64_t was = origin.baseline < 0 ? UNKNOWN
                          : before            ? before->cells[origin.baseline].number
                                              : of_nothing(column - 1);
            int64_t is = cell[-1].number;
            cell->number = was == UNKNOWN || is == UNKNOWN ? UNKNOWN : is - was;
        }
    }
    return row;
}

/* Rows that share a name are paired in their present order: the busiest with the busiest. */
void table_compare(Table *table, const Table *baseline, bool other_trace)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < baseline->rows->len; i++) {
        g_autofree char *identity = identity_of(baseline, table_row(baseline, i), other_trace);
        GQueue *queue = g_hash_table_lookup(waiting, identity);
        if (!queue)
            g_hash_table_insert(waiting, g_steal_pointer(&identity), queue = g_queue_new());
        g_queue_push_tail(queue, table_row(baseline, i));
    }
    guint count = table->rows->len;
    g_autofree Row **twins = g_new(Row *, count + 1);
    for (guint i = 0; i < count; i++) {
        g_autofree char *identity = identity_of(table, table_row(table, i), other_trace);
        GQueue *queue = g_hash_table_lookup(waiting, identity);
        g_hash_table_add(paired, twins[i] = queue ? g_queue_pop_head(queue) : NULL);
    }

    g_autoptr(GArray) origins = add_columns(table, baseline);
    for (guint i = 0; i < origins->len && baseline->missing; i++)
        g_array_index(origins, Origin, i).baseline = -1;
    for (guint i = 0; i < count; i++) {
        g_autofree Row *old = table_row(table, i);
        table->rows->pdata[i] = joined_row(table, origins, old, twins[i]);
    }
    for (guint i = 0; i < baseline->rows->len && !table->missing; i++) {
        const Row *before = table_row(baseline, i);
        if (g_hash_table_contains(paired, before))
            continue;
        Row *row = joined_row(table, origins, NULL, before);
        row->subject = other_trace ? (Subject){0} : before->subject;
        row->a = other_trace ? UINT32_MAX - i : before->a;
        row->b = before->b;
        row->c = before->c;
        g_ptr_array_add(table->rows, row);
    }
    table_sort(table, table->sort_column, table->descending);
}
