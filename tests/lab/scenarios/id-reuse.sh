# Five processes, one after another, that all get the id 5000. The Nth writes N blocks of 1,000 bytes to /tmp/N.
. /common.sh
session --output /out/trace
enable_usual
[ -n "$NO_CONTEXT" ] || add_ids
lttng start
for n in 1 2 3 4 5; do
	echo 4999 >/proc/sys/kernel/ns_last_pid
	/bin/dd if=/dev/zero of="/tmp/$n" bs=1000 count=$n status=none
done
lttng stop
lttng destroy
