# Two channels with different contexts. Both record the switches, the wakeups, and the reads and writes.
. /common.sh
session --output /out/trace
enable_usual
lttng enable-channel -k --subbuf-size 1M --num-subbuf 16 second
lttng enable-event -k -c second sched_switch,sched_wakeup
lttng enable-event -k -c second --syscall read,write
add_ids -c second -t perf:cpu:page-fault
record
