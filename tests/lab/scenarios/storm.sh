# A large trace for benchmarks, about 10 MB a second. SECONDS_OF_STORM sets its length; NO_CONTEXT=1 drops the contexts.
. /common.sh
SUBBUF=4M SUBBUFS=32
session --output /out/trace
enable_usual
[ -n "$NO_CONTEXT" ] || add_ids -t perf:cpu:page-fault
lttng start
workload storm "${SECONDS_OF_STORM:-60}"
lttng stop
lttng destroy
