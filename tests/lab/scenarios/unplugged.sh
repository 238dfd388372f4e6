# CPU 1 is offline for the middle one of three seconds.
. /common.sh
session --output /out/trace
enable_usual
lttng start
sleep 1
echo 0 >/sys/devices/system/cpu/cpu1/online
sleep 1
echo 1 >/sys/devices/system/cpu/cpu1/online
taskset 2 sleep 1
lttng stop
lttng destroy
