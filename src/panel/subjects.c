/* The columns that say whose a row is. */
#include "panel/filling.h"

enum { HOST, PID, TID, VPID, VTID, COMM, PPID, CONTAINER, SUBJECT_COLUMNS };

#define BY(grouping) (1U << (grouping))
#define BY_TASK (BY(GROUP_PROCESS) | BY(GROUP_THREAD))

static const struct {
    Column column;
    unsigned groupings;
} columns[SUBJECT_COLUMNS] = {
    {{"host", "HOST", COLUMN_TEXT, COLUMN_IDENTITY, "the machine", 0}, ~0U},
    {{"pid", "PID", COLUMN_ID, COLUMN_IDENTITY | COLUMN_OUTER_ID, "the process id", 0}, BY_TASK},
    {{"tid", "TID", COLUMN_ID, COLUMN_IDENTITY | COLUMN_OUTER_ID, "the thread id", 0}, BY_TASK},
    {{"vpid", "VPID", COLUMN_ID, COLUMN_EXTRA | COLUMN_INNER_ID,
      "the process id inside its container", 0},
     BY_TASK},
    {{"vtid", "VTID", COLUMN_ID, COLUMN_EXTRA | COLUMN_INNER_ID,
      "the thread id inside its container", 0},
     BY(GROUP_THREAD)},
    {{"comm", "NAME", COLUMN_TEXT, COLUMN_IDENTITY, "its latest name in the range", 0},
     BY_TASK | BY(GROUP_NAME)},
    {{"ppid", "PPID", COLUMN_ID, COLUMN_EXTRA, "its parent's process id", 0}, BY_TASK},
    {{"container", "CONTAINER", COLUMN_ID, COLUMN_EXTRA, "the inode of its PID namespace", 0},
     BY_TASK | BY(GROUP_CONTAINER)},
};

static bool is_present(const Filling *filling, int column)
{
    return columns[column].groupings & BY(filling->grouping);
}

/* A process's row has a tid only where it stands for a thread whose process is unknown. */
void subject_add_columns(Filling *filling)
{
    for (int i = 0; i < SUBJECT_COLUMNS; i++) {
        Column column = columns[i].column;
        if (i == HOST && filling->catalog->hosts->len <= 2)
            column.flags |= COLUMN_EXTRA;
        if (i == TID && filling->grouping == GROUP_PROCESS)
            column.flags |= COLUMN_EXTRA | COLUMN_SPARSE;
        if (i == CONTAINER && filling->grouping == GROUP_CONTAINER)
            column.flags = COLUMN_IDENTITY;
        if (is_present(filling, i))
            filling_add_column(filling, column);
    }
}

static Cell id_cell(int64_t id)
{
    return (Cell){.number = id > 0 ? id : UNKNOWN};
}

void subject_describe(Filling *filling, Row *row, uint32_t id)
{
    const Catalog *catalog = filling->catalog;
    id = row->subject.id ? catalog_real_thread(catalog, id) : 0;
    const Thread *thread = catalog_thread(catalog, id);
    const Process *process = catalog_process(catalog, thread->process);
    bool by_thread = filling->grouping == GROUP_THREAD;
    Cell cells[SUBJECT_COLUMNS] = {
        {.text = filling_text(filling, catalog_host(catalog, row->subject.host)->name)},
        id_cell(process->pid),
        id_cell(by_thread          ? thread->tid
                : process->pid < 0 ? catalog_thread(catalog, process->leader)->tid
                                   : -1),
        id_cell(process->vpid),
        id_cell(thread->vtid),
        {.text = catalog_thread_name(catalog, by_thread ? id : process->leader, filling->range.to)},
        id_cell(catalog_process(catalog, process->parent)->pid),
        id_cell(process->pid_ns),
    };
    for (int i = 0, place = 0; i < SUBJECT_COLUMNS; i++) {
        if (is_present(filling, i))
            row->cells[place++] = cells[i];
    }
    if (id && BY(filling->grouping) & BY_TASK) {
        row->process = (Subject){GROUP_PROCESS, thread->host, thread->process};
        row->parent = (Subject){GROUP_PROCESS, thread->host, process->parent};
    }
}

static void add_ancestors(Filling *filling)
{
    const Table *table = filling->table;
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->rows->len; i++)
        g_hash_table_add(present, GUINT_TO_POINTER(table_row(table, i)->process.id));
    Selection *selection = g_steal_pointer(&filling->selection);
    for (guint i = 0; i < table->rows->len; i++) {
        uint32_t parent = table_row(table, i)->parent.id,
                 leader = catalog_process(filling->catalog, parent)->leader;
        if (leader && g_hash_table_add(present, GUINT_TO_POINTER(parent)))
            filling_row(filling, leader, 0, 0, 0);
    }
    filling->selection = selection;
}

void subject_finish(Filling *filling)
{
    Table *table = filling->table;
    if (table->query.tree && BY(filling->grouping) & BY_TASK)
        add_ancestors(filling);
    if (filling->grouping != GROUP_PROCESS)
        return;
    guint strangers = 0;
    for (guint i = 0; i < table->rows->len; i++)
        strangers += table_row(table, i)->cells[TID].number != UNKNOWN;
    if (strangers * 4 > table->rows->len)
        table_column(table, TID)->flags &= ~COLUMN_EXTRA;
}
