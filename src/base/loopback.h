/* TCP ports that only this machine can reach. */
#pragma once

#include <stdbool.h>

/* A socket bound to a free port of 127.0.0.1; -1 with errno when there is none. */
int loopback_bind(int *port);

/* Whether a process of this user listens on the port. */
bool loopback_is_ours(int port);
