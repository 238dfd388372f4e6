/* The tracepoints' code, which is compiled without -finstrument-functions. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "ust/probes.h"

void trace_begin(int id)
{
    lttng_ust_tracepoint(subject, begin, id);
}

void trace_end(int id)
{
    lttng_ust_tracepoint(subject, end, id);
}

void trace_fields(void)
{
    static const short numbers[] = {1, -2, 3};
    lttng_ust_tracepoint(subject, fields, numbers, "say \"hi\"\033[2J");
}
