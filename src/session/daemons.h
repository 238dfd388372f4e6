/* LTTng's daemons, started for us alone. Their own files go in `home`, a private folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPid pid;
    int control_port, data_port, live_port; /* on 127.0.0.1 */
} Relay;

/* Returns when it listens. With `lasting`, it outlives us. */
bool relay_start(Relay *relay, const char *home, const char *output, bool lasting, GError **error);

/* A session daemon for user space, which we and our children use from now on. Not for root. */
bool private_daemon_start(GPid *pid, const char *home, GError **error);
