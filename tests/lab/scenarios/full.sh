# Scheduler, system calls, state dump, block, IRQ and network events, with id and perf contexts.
. /common.sh
session --output /out/trace
enable_usual
add_ids -t perf:cpu:page-fault -t perf:cpu:major-faults
record
