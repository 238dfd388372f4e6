# Uses lttngtop's own recordings in every way, and leaves what happened for test_record.py.
set +e
cd /out || exit

# try NAME COMMAND...: keeps the command's output, messages and status
try() {
	name=$1
	echo "$(date +%T) $name"
	shift
	timeout -s KILL 90 "$@" >"$name.out" 2>"$name.err"
	echo $? >"$name.status"
}

await() {
	deadline=$(($(date +%s) + ${PATIENCE:-90}))
	while [ "$(date +%s)" -lt $deadline ]; do
		"$@" >/dev/null 2>&1 && return
		usleep 100000
	done
	echo "never happened: $*" | tee -a never
	tmux capture-pane -p 2>/dev/null
}

tracing() { lttng list | grep -q '\[active'; }
gone() { ! pidof "$@"; }
shows() { tmux capture-pane -p | grep -Eq "$1"; }
screen() { tmux -u new-session -d -x 120 -y 40 "$*; echo status \$?; exec cat"; }
end_screen() {
	tmux send-keys q
	await shows '^status'
	tmux capture-pane -p >"$1.end"
	tmux kill-server
	await gone 'tmux: server'
}

leftovers() {
	echo "$(date +%T) after $1"
	{
		lttng list | grep lttngtop
		pidof lttng-relayd lttngtop lttngtop-worker lttngtop-keeper sleep
		ls -d /tmp/lttngtop-*
	} >"$1.left" 2>/dev/null
}

echo 'guest:x:1000:1000::/tmp:/bin/sh' >>/etc/passwd
chmod 1777 /tmp /dev/shm

try no-daemon lttngtop --report cputop
lttng-sessiond --daemonize --no-kernel
try no-modules lttngtop --report cputop
leftovers no-modules
kill "$(cat /var/run/lttng/lttng-sessiond.pid)"
await gone lttng-sessiond
lttng-sessiond --daemonize 2>/dev/null
try no-right su guest -c 'lttngtop --report cputop'
lttng -q create bystander --output /tmp/bystander
lttng list bystander >bystander.before

try dd lttngtop --report files --format json -o dd.json --save dd-trace -- \
	dd if=/dev/zero of=/data/dd bs=4096 count=300
try family lttngtop --report iotop,perftop,kprobes,events --format json -k vfs_write -- \
	sh -c 'dd if=/dev/zero of=/dev/null bs=1000 count=7 2>/dev/null; exit 3'
try chosen lttngtop --report events,perftop --format json --groups sched --perf cpu-clock \
	--buffer-size 1M --tracepoints 'signal_*' -- sh -c 'kill -USR1 $$'
try both lttngtop --report events,iotop --format json --ust=malloc --groups all -o both.json -- tmux -V
try bad-probe lttngtop -k no_such_symbol --report kprobes -- true
try bad-counter lttngtop --perf cycles --report perftop -- true
ln -s lttngtop /bin/lttngtoptrace
try tracer lttngtoptrace -o tracer.txt cat -n /etc/hosts /missing
try piped sh -c 'lttngtoptrace | head -n 3'
try idle lttngtop -t --to 3s
leftovers programs

for signal in INT TERM HUP KILL; do
	lttngtop --report cputop --format json -- sleep 1000 >"$signal.out" 2>"$signal.err" &
	pid=$!
	await pidof sleep
	if [ $signal = INT ]; then
		netstat -ltn | grep ^tcp >ports
		ls -ld /tmp/lttngtop-* >folder
		try intruder lttngtop -r "127.0.0.1:$(tr '\0' '\n' <"/proc/$(pidof lttng-relayd)/cmdline" |
			sed -n '7s/.*://p')" -t
	fi
	kill -$signal $pid
	wait $pid
	echo $? >"$signal.status"
	await gone lttngtop-keeper
	[ $signal != KILL ] || try restart lttngtop --report cputop -- true
	leftovers $signal
done

screen lttngtop
yes >/dev/null &
await shows ' yes '
tmux capture-pane -p >screen.txt
tmux send-keys R
await shows 'tracing paused'
lttng list >paused.txt
kill $!
tmux send-keys R
await tracing
md5sum /dev/zero &
await shows ' md5sum '
kill $!
tmux send-keys a
await shows ' yes '
tmux capture-pane -p >resumed.txt
end_screen screen
leftovers screen

screen "lttngtop --flight-recorder watched --watch -- sh -c 'echo spoken; exec tail -f /dev/null'"
await shows ' tail '
tmux send-keys D
await shows 'snapshot saved'
end_screen program
pidof tail >>screen.left

lttngtop --flight-recorder flight 2>flight.err &
await grep -q USR1 flight.err
pidof lttng-relayd >flight.relay
dd if=/dev/zero of=/data/flight bs=1000 count=5 2>/dev/null
kill -USR1 $!
await grep -q saved flight.err
kill -INT $!
wait $!
leftovers flight

try local lttngtop --create-local-session --save local-trace
dd if=/dev/zero of=/data/local bs=1000 count=6 2>/dev/null
sed -n 's/^Stop it: *//p' local.out | sh >/dev/null

try live lttngtop --create-live-session
tracing && touch live.early
url=$(sed -n 's/^View it:.* //p' live.out)
for visit in first second; do
	lttngtop -b -r "$url" -t -o $visit.txt &
	await grep -q statedump_end $visit.txt
	kill -INT $!
	wait $!
	echo $? >$visit.status
done
tracing && touch live.late
sed -n 's/^Stop it: *//p' live.out | sh >/dev/null
await gone lttng-relayd
leftovers created

lttng list bystander >bystander.after
