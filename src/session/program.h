/* The program that a recording is of. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Program Program;

/* Whether there is such a program, and we may run it. */
bool program_check(const char *name, GError **error);

/*
 * Makes its process, which waits just short of exec. With `hidden` it is kept off the terminal.
 * No other thread may exist.
 */
Program *program_prepare(char **argv, char **environment, bool hidden, GError **error);
GPid program_pid(const Program *program);
void program_release(Program *program);

/* Whether it has ended, or does within the time. */
bool program_ends(Program *program, int milliseconds);

/* Ends it, if it still runs. */
void program_stop(Program *program);

/* Prints the last of what it wrote while hidden, and says so if it failed. */
void program_free(Program *program);
