/* Takes the terminal and gives it back; turns keys, clicks and signals into one kind of input. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    INPUT_NONE,
    INPUT_KEY,
    INPUT_PRESS,
    INPUT_RELEASE,
    INPUT_WHEEL,
    INPUT_REDRAW, /* the size changed, or the program is back from a stop */
    INPUT_QUIT,   /* a signal, or the terminal is gone */
} InputKind;

typedef struct {
    InputKind kind;
    char key[16];  /* as the help names it: "q", "Space", "F2", "Up", "Ctrl-C" */
    char typed[8]; /* the printable character, in UTF-8; else empty */
    int y, x;
    int turn; /* of the wheel: -1 up, 1 down */
} Input;

/* Between these two, the signals that would end or stop the program arrive as input. */
void terminal_catch_signals(void);
void terminal_release_signals(void);

bool terminal_start(GError **error);
void terminal_stop(void);

/* Waits for input, for `fd` to be readable, or for the time; -1 is no descriptor, and no limit. */
void terminal_wait(int fd, int milliseconds);

/* Never waits. */
Input terminal_read(void);

/* Stops the job as Ctrl-Z does, and returns when it is continued. */
void terminal_suspend(void);
