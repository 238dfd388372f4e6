# Shared by the scenarios; the guest has it at /common.sh.
SEED=${SEED:-1}
SCHED=sched_switch,sched_waking,sched_wakeup,sched_wakeup_new,sched_migrate_task,sched_process_fork,sched_process_exec,sched_process_exit,sched_process_free
EVENTS="$SCHED,lttng_statedump_*,block_rq_*,irq_*,net_dev_xmit,net_if_receive_skb"

lttng() { command lttng --quiet "$@"; }

# session [CREATE-OPTIONS]: a kernel session with buffers large enough to lose nothing
session() {
	lttng-sessiond --daemonize 2>/dev/null
	lttng create lab "$@"
	lttng enable-channel -k --subbuf-size "${SUBBUF:-1M}" --num-subbuf "${SUBBUFS:-16}" ${FILE_SIZE:+--tracefile-size "$FILE_SIZE"} chan
}

enable_usual() {
	lttng enable-event -k -c chan "$EVENTS"
	lttng enable-event -k -c chan --syscall --all
}

# add_ids [OPTIONS]: the id contexts, and any others
add_ids() { lttng add-context -k -t pid -t tid -t ppid -t procname "$@"; }

work() { workload "$SEED" >/out/truth.json; }

record() {
	lttng start
	work
	lttng stop
	lttng destroy
}
