/*
 * A process that stands between us and our relay. A relay that dies under a running session can
 * leave LTTng's daemons hanging, so when we are killed the keeper ends the session first.
 */
#pragma once

#include "session/daemons.h"

typedef struct {
    GPid pid; /* 0 when there is none; it ends if the relay does */
    int line; /* whose closing it waits for */
} Keeper;

/* As relay_start(). `sessions` are those to destroy. No other thread may exist. */
bool keeper_start(Keeper *keeper, Relay *relay, const char *home, const char *output,
                  const char *const *sessions, GError **error);

/* Returns when the sessions, the relay and `home` have gone. */
void keeper_dismiss(Keeper *keeper);
