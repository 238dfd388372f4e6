/* A line that the user types on, at the bottom of the screen. */
#pragma once

#include "ui/terminal.h"
#include "ui/view.h"

typedef struct {
    const char *label;
    const char *hint;                         /* shown above it */
    void (*change)(Ui *ui, const char *text); /* on each key, and to undo on Esc; optional */
    bool (*accept)(Ui *ui, const char *text, GError **error); /* false keeps it open; optional */
} PromptType;

typedef struct {
    const PromptType *type; /* NULL while there is no prompt */
    GString *text;
    char *initial;
    size_t caret; /* in bytes */
} Prompt;

void prompt_open(Ui *ui, const PromptType *type, const char *initial);
void prompt_close(Prompt *prompt);
void prompt_take_key(Ui *ui, const Input *input);

/* Leaves the pen at the caret. */
void prompt_draw(const Prompt *prompt, Pen *pen);
