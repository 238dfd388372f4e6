/* Which perf counters this machine has. */
#pragma once

#include "session/settings.h"

/* Ask before adding one: lttng-modules 2.13 crashes the kernel on a counter that it cannot open. */
bool perf_counter_exists(const PerfCounter *counter);
