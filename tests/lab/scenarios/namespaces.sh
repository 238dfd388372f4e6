# Two PID namespaces: one from before the trace, with a dd, and one made during it, with the workload.
# truth.json has the ids of the inside; early.ns and late.ns name the namespaces.
. /common.sh
session --output /out/trace
enable_usual
mkfifo /tmp/ready /tmp/go
unshare -pf --mount-proc sh -c 'readlink /proc/self/ns/pid >/out/early.ns; : >/tmp/ready; read -r _ </tmp/go
	exec /bin/dd if=/dev/zero of=/tmp/early bs=1000 count=7 2>/dev/null' &
cat /tmp/ready
lttng start
echo >/tmp/go
wait
unshare -pf --mount-proc sh -c "readlink /proc/self/ns/pid >/out/late.ns; workload $SEED >/out/truth.json; :"
lttng stop
lttng destroy
