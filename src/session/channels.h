/* Fills a session with what the panels need: a channel for each domain, contexts and events. */
#pragma once

#include "session/control.h"

/* Buffers and contexts, which cannot be changed after the first start. */
bool channels_add(const char *session, const RecordOptions *options, const SessionOutput *output,
                  GError **error);

/* Leaves out the system calls of lttngtop, of LTTng's consumer, and of the relay, unless that is 0.
 */
bool channels_enable(const char *session, const RecordOptions *options, GPid relay, GError **error);
