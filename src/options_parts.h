/* What the files that read the command line share. */
#pragma once

#include "options.h"

#include <popt.h>

#define FLAG(name, letter, option, help)                                                           \
    {                                                                                              \
        name, letter, POPT_ARG_NONE, NULL, option, help, NULL                                      \
    }
#define VALUE(name, letter, option, value, help)                                                   \
    {                                                                                              \
        name, letter, POPT_ARG_STRING, NULL, option, help, value                                   \
    }
#define GROUP(table, title)                                                                        \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL                           \
    }

/* The lists are freed with the options. */
void append(Options *options, char ***list, const char *item);
bool append_all(Options *options, char ***list, const char *items, const char *separators,
                const char *option, GError **error);
bool append_numbers(Options *options, char ***list, const char *items, const char *option,
                    GError **error);

bool read_number(const char *text, guint64 least, guint64 most, const char *option, guint64 *number,
                 GError **error);

/* The place of the text among words such as "text|csv|json"; -1 with an error. */
int read_choice(const char *text, const char *choices, const char *option, GError **error);

bool set_mode(Options *options, Mode mode, GError **error);

/* The options for live sessions and recordings, which are numbered from here. */
enum { FIRST_LIVE_OPTION = 1000 };
extern const struct poptOption attach_options[], record_options[];

bool take_live(Options *options, int option, char *value, GError **error);

/* Decides whether to record, and what, once all options are known. */
bool check_live(Options *options, GError **error);
