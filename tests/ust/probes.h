/* The tracepoints of subject.c. lttng-ust includes this several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER subject
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "ust/probes.h"

#if !defined(SUBJECT_PROBES_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define SUBJECT_PROBES_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(subject, begin, LTTNG_UST_TP_ARGS(int, id),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, id, id)))
LTTNG_UST_TRACEPOINT_LOGLEVEL(subject, begin, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

LTTNG_UST_TRACEPOINT_EVENT(subject, end, LTTNG_UST_TP_ARGS(int, id),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, id, id)))
LTTNG_UST_TRACEPOINT_LOGLEVEL(subject, end, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

LTTNG_UST_TRACEPOINT_ENUM(subject, colour, LTTNG_UST_TP_ENUM_VALUES(
    lttng_ust_field_enum_value("red", 1)
    lttng_ust_field_enum_value("green", 2)))

LTTNG_UST_TRACEPOINT_EVENT(subject, fields,
    LTTNG_UST_TP_ARGS(const short *, numbers, const char *, text),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(int, negative, -5)
        lttng_ust_field_integer_hex(unsigned, mask, 0xbeef)
        lttng_ust_field_float(double, ratio, 0.25)
        lttng_ust_field_string(text, text)
        lttng_ust_field_array(short, array, numbers, 3)
        lttng_ust_field_sequence(short, sequence, numbers, unsigned, 2)
        lttng_ust_field_sequence_text(char, prefix, text, unsigned, 3)
        lttng_ust_field_enum(subject, colour, int, colour, 2)))
LTTNG_UST_TRACEPOINT_LOGLEVEL(subject, fields, LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
