/* The state of the screen, which belongs to the curses thread. */
#pragma once

#include "ui/engine.h"
#include "ui/prompt.h"
#include "ui/settings.h"

#include <stdatomic.h>

typedef enum { SPOT_ITEM, SPOT_COLUMN, SPOT_TAB, SPOT_CRUMB, SPOT_KEY, SPOT_TIME } SpotKind;

/* A part of a line that the mouse can click. */
typedef struct {
    SpotKind kind;
    int index;        /* of the item, the column, the tab, or the view in the stack */
    unsigned section; /* of a column */
    const char *key;
    Range range;      /* that the spot spans */
    bool is_overview; /* of the whole trace, rather than of the range */
    int y, x, width;
} Spot;

struct Ui {
    const UiOptions *options;
    Engine *engine;
    EngineState state;
    Settings *settings;
    Area area;

    /* What every view obeys. */
    Period period;
    Time markers[2]; /* UNKNOWN when not set */
    Range baseline;
    Grouping grouping;
    bool tree, inner_ids;
    const char *first_sort; /* from the command line, until there is a table to apply it to */
    char *scope;
    GArray *marked; /* of Task: highlighted */

    GPtrArray *tabs;  /* of View: one for each of panels[] that can be a tab, and two more */
    GPtrArray *stack; /* of View: a tab, then the views opened from it, which it owns */

    Answer *latest; /* for the header */
    unsigned asked, answered;
    bool stale;   /* the question has changed */
    bool settled; /* the opening range and tab have been chosen */

    gint64 play_due;            /* of the next step; 0 when not playing */
    atomic_bool tracing_paused; /* set by the engine's thread */
    bool quit;

    GQueue typed_ahead; /* of Input */
    Prompt prompt;
    char *search;
    int search_origin;
    char *message; /* safe text, until the next key */
    bool message_is_warning;
    GArray *spots;
    Spot pressed; /* where a drag began, if its width is not 0 */
    int pressed_x;
};

static inline View *ui_view(const Ui *ui)
{
    return ui->stack->pdata[ui->stack->len - 1];
}

/* The topmost view that is not an aside. */
View *ui_main_view(const Ui *ui);

static inline Range ui_range(const Ui *ui)
{
    return period_range(&ui->period, ui->state.read);
}

/* The step of the arrow keys, and the length of a live screen's range. */
int64_t ui_interval(const Ui *ui);

/* Messages are made safe here. */
void ui_say(Ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ui_warn(Ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The spot lies at the pen, and is `width` wide. Later spots cover earlier ones. */
void ui_add_spot(Ui *ui, Pen at, int width, Spot spot);

void ui_make_tabs(Ui *ui);
bool ui_tab_is_offered(const Ui *ui, const View *tab);
bool ui_panel_is_fed(const Ui *ui, const Panel *panel);

/* A panel's name, "timeline" or "list". */
const char *ui_tab_name(const View *tab);
View *ui_tab_named(const Ui *ui, const char *name);
void ui_show_tab(Ui *ui, View *tab);

/* Opens a view above the present one, about a task if one exists. */
View *ui_open(Ui *ui, const ViewType *type, const Panel *panel, const char *title, Task focus);

/* Has going back from the top view restore the period. Call it before changing that. */
void ui_remember_period(Ui *ui);

/* Closes views until `depth` are left. */
void ui_close_to(Ui *ui, unsigned depth);

bool ui_is_marked(const Ui *ui, Subject subject, Subject process);

/* Its texts are the screen's own. */
Question ui_question(Ui *ui, View *view);

/* A time as an offset from the first event, "+1.250 s", precise enough for a `resolution`. */
TimeText ui_offset(const Ui *ui, Time time, int64_t resolution);
