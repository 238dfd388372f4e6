/*
 * A view is what fills the screen below the tabs: a list of items with a cursor.
 * Common code moves, searches and filters; a ViewType supplies the items and draws them.
 */
#pragma once

#include "ui/answer.h"
#include "ui/canvas.h"

typedef struct Ui Ui;
typedef struct View View;

/* A thread, a process or a group of them. */
typedef struct {
    Subject subject; /* of kind GROUP_DEFAULT when there is none */
    Subject process;
    char label[96]; /* safe text: "client (151)" */
} Task;

/* A table, and the run of items that are its rows. */
typedef struct {
    Table *table;
    const char *name; /* in the settings */
    int first, count, top;
} Section;

typedef struct {
    RowKey key;       /* finds it again in the next answer */
    void *thing;      /* a Row, a Lane, an Entry and so on */
    Section *section; /* of a Row */
} Item;

typedef struct {
    const char *key, *label;
} Hint;

typedef struct {
    Topic topic;
    const Hint *hints; /* for the last line, the most useful first, then an empty one */
    bool is_aside;     /* about the view below it: leaves with any key that opens another */

    void (*list)(Ui *ui, View *view); /* calls view_add() for each item */
    bool (*matches)(const Item *item, const Match *match);
    void (*draw)(Ui *ui, View *view, Area area);

    /* The rest are optional. */
    void (*ask)(Ui *ui, View *view, Question *question);             /* adds to the question */
    bool (*screen_answer)(Ui *ui, View *view, const Answer *answer); /* false to pass it over */
    void (*listed)(Ui *ui, View *view, int previous_cursor);
    void (*moved)(Ui *ui, View *view, int wanted_cursor);
    bool (*search_further)(Ui *ui, View *view, int direction); /* than the items at hand */
    Task (*task)(const Ui *ui, const View *view, const Item *item);
    void (*open)(Ui *ui, View *view, const Item *item);
    bool (*intercept)(Ui *ui, View *view, const char *key);
} ViewType;

struct View {
    const ViewType *type;
    const Panel *panel;
    char *title; /* safe text */
    char *filter;
    unsigned id;
    Task focus;
    RowKey origin;        /* the row that it was opened from, if `from_row` */
    Period period_before; /* what going back restores, if `narrowed` */
    bool from_row, narrowed;

    unsigned section_count;
    Section sections[MAX_TABLES];
    Answer *answer;    /* NULL until the first one */
    GArray *items;     /* of Item */
    GPtrArray *lines;  /* texts that items point to */
    Match *row_filter; /* while `list` runs */

    int cursor, top;
    int page;             /* the lines that the items had when last drawn */
    int shift;            /* to the right, in table columns or in steps of text */
    int search_direction; /* while the engine searches for it */
    RowKey selected;
    bool follows_selected; /* the cursor keeps to its item, once the user has moved it */
    bool found;            /* the time cursor is at a match that is not listed yet */
};

extern const ViewType panel_view, details_view, latency_view, why_view, timeline_view, events_view,
    flame_view, columns_view, help_view, info_view;

View *view_new(const ViewType *type, const Panel *panel, const char *title);
void view_free(View *view);

/* Keeps a reference to the answer; NULL drops the one it has. */
void view_receive(Ui *ui, View *view, Answer *answer);

/* Makes the items anew, after the filter or the order has changed. */
void view_relist(Ui *ui, View *view);

/* Adds an item, unless the filter leaves it out. */
void view_add(View *view, Item item);

/* NULL when there is none. */
Item *view_item(const View *view, int index);
#define view_current(view) view_item(view, (view)->cursor)

/* The task of the item under the cursor, else the view's own. */
Task view_task(const Ui *ui, const View *view);

void view_move(Ui *ui, View *view, int cursor);

/* Moves to the next match from an item on, and wraps around. False when there is none. */
bool view_search(Ui *ui, View *view, const char *text, int from, int direction);

/* Adjusts *top so that the cursor, if it is among `count` items, shows in `height` lines. */
void scroll_to(int *top, int cursor, int count, int height);

/* Draws the items that fit, a line each, and lets the mouse choose them. */
void view_draw_items(Ui *ui, View *view, Area area,
                     void (*draw)(Ui *ui, const View *view, const Item *item, Pen *pen));

Task task_of_actor(const Ui *ui, Actor actor);

/* `id` may be UNKNOWN, and `name` NULL. */
Task task_named(Subject subject, Subject process, const char *name, int64_t id);

static inline bool task_exists(Task task)
{
    return task.subject.kind != GROUP_DEFAULT;
}
