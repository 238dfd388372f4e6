# The least that the manual asks for: sched_switch, the id contexts and perf counters.
. /common.sh
session --output /out/trace
lttng enable-event -k -c chan sched_switch
add_ids -t perf:cpu:page-fault -t perf:cpu:major-faults -t perf:cpu:cpu-clock
record
