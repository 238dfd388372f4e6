# For bench/live.py: a live session that is idle, then names some processes, then storms.
. /common.sh
lttng-relayd --daemonize --live-port net://0.0.0.0:5344 --output /tmp/trace
lttng-sessiond --daemonize 2>/dev/null
lttng create lab --live 250000 --set-url net://127.0.0.1
lttng enable-channel -k --subbuf-size 1M --num-subbuf 32 --tracefile-size 64M --tracefile-count 8 chan
enable_usual
add_ids -t perf:cpu:page-fault
lttng start
echo "bench: up"
until babeltrace2 -i lttng-live net://127.0.0.1 | grep -q ' 1 client'; do sleep 1; done
sleep 3
echo "bench: idle"
sleep 20
echo "bench: marks"
for name in $MARKS; do
	usleep 2130000
	(printf %s "$name" >/proc/self/comm && echo "bench: $name" && usleep 1000 && :)
done
sleep 3
echo "bench: storm"
renice -n 19 -p $$ # or the storm would starve the relay, and little would reach the viewer
workload storm "$SECONDS_OF_STORM"
echo "bench: calm"
lttng destroy
