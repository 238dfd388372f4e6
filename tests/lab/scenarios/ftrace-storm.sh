# A trace.dat for benchmarks: 2.4 million events, nearly all of system calls.
. /common.sh
trace-cmd record -q -b 100000 -o /out/trace.dat -e sched -e task -e syscalls -e irq \
	dd if=/dev/zero of=/dev/null bs=1 count=600000 >/dev/null
