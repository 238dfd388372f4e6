/* The one table of keys. It feeds the keyboard and the help, and the manual is tested against it.
 */
#pragma once

#include "ui/terminal.h"
#include "ui/view.h"

enum {
    ASKS = 1 << 0,    /* it changes the question */
    ON_ROWS = 1 << 1, /* it would be lost on a view that has no figures yet */
};

typedef struct {
    const char *keys; /* their names, between spaces; NULL for a heading */
    const char *help;
    void (*run)(Ui *ui, int argument);
    int argument;
    unsigned flags;
} Action;

/* The last has no help. */
extern const Action actions[];

/* Whether it is for rows that are still on their way. */
bool input_must_wait(const Ui *ui, const Input *input);

/* Acts on a key or on the mouse. */
void take_input(Ui *ui, const Input *input);
