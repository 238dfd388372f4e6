# A live session named lab on a relay daemon; run with -p PORT and attach to net://127.0.0.1:PORT.
. /common.sh
lttng-relayd --daemonize --live-port net://0.0.0.0:5344 --output /out/trace
session --live 200000 --set-url net://127.0.0.1
enable_usual
add_ids -t perf:cpu:page-fault
lttng start
echo "live session is up"
sleep "${LEAD:-10}"
work
sleep "${TAIL:-5}"
lttng stop
lttng destroy
