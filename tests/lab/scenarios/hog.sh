# A real-time thread, whose id is in hog.pid, keeps CPU 1 without one switch.
# The tracer cannot start while it does, so the trace is the middle one of three rotation chunks.
. /common.sh
taskset -p 1 $$ >/dev/null
echo 0 >/proc/sys/kernel/watchdog
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
session --output /tmp/trace
lttng enable-event -k -c chan "$SCHED,x86_irq_vectors_local_timer_*"
add_ids
lttng start
taskset 2 workload hog &
echo $! >/out/hog.pid
sleep 1
lttng rotate
sleep 2
lttng rotate
kill $!
lttng destroy
mv /tmp/trace/archives/*-1 /out/trace
