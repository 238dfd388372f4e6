# Runs the workload in a live session once a viewer from outside has attached.
. /common.sh
lttng-relayd --daemonize --live-port net://0.0.0.0:5344 --output /out/trace
session --live 200000 --set-url net://127.0.0.1
enable_usual
add_ids -t perf:cpu:page-fault
lttng start
echo "live session is up"
until babeltrace2 -i lttng-live net://127.0.0.1 | grep -q ' 1 client'; do sleep 1; done
work
lttng destroy
while netstat -tn | grep -q ':5344 .*ESTABLISHED'; do sleep 1; done
