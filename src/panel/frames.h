/* What the panels about functions share: their names, and the time under each frame. */
#pragma once

#include "panel/filling.h"

#define RECORD_FUNCTIONS "cc -finstrument-functions ...\nlttngtop --ust=functions -- PROGRAM"

/* The symbol at a frame's address; NULL when no binary tells it for certain. */
const char *frame_symbol(Analysis *analysis, uint32_t frame);

/* Appends the symbol, else "libc.so.6+0x27280", else the address. */
void frame_append_name(GString *out, Analysis *analysis, uint32_t frame);

/* The same, as a text that lasts as long as the table. */
const char *frame_name(Filling *filling, uint32_t frame);

/* In its first three words, what is the same for a function wherever it is called from. */
Key frame_function(const Catalog *catalog, uint32_t frame);

/* By frame, a number that those of one name share: the first of them. The caller frees it. */
uint32_t *frames_by_name(Analysis *analysis);

/*
 * Visits each frame that a chosen thread was in during the range, with the time in the function
 * itself, and that with the time in all that it called.
 */
typedef void (*FrameVisitor)(Filling *filling, uint32_t thread, uint32_t frame, int64_t self_ns,
                             int64_t total_ns);
void frames_add_up(Filling *filling, FrameVisitor visit);
