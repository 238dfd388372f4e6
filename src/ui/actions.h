/* The one table of keys. It feeds the keyboard and the help, and the manual is tested against it.
 */
#pragma once

#include "ui/terminal.h"
#include "ui/view.h"

typedef struct {
    const char *keys; /* their names, between spaces; NULL for a heading */
    const char *help;
    void (*run)(Ui *ui, int argument);
    int argument;
    bool is_local; /* needs no new figures */
} Action;

/* The last has no help. */
extern const Action actions[];

/* Acts on a key or on the mouse. */
void take_input(Ui *ui, const Input *input);
