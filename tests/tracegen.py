"""Scripts a machine's life, and writes the trace that lttng-modules would have recorded of it.

    kernel, editor = Kernel(contexts=IDS), Task(10, "editor")
    kernel.at(0).switch(0, editor)
    kernel.at(100).call(editor, "write", 512, fd=1)
    kernel.at(900).switch(0, IDLE, SLEEPING)
    kernel.write(folder)

Times are nanoseconds after ctfwriter.EPOCH. The methods give the kernel back, so that they chain.
"""
import collections
import contextlib
import dataclasses
import fnmatch
import functools
import ipaddress

from ctfwriter import Comm, Writer

IDS = ("pid", "tid", "ppid", "procname")
RUNNABLE, SLEEPING, DEAD, PREEMPTED = 0, 1, 16, 256  # prev_state, since Linux 4.14
ROOT_NAMESPACE = 4026531836

AT_FDCWD = -100
O_CLOEXEC = 0o2000000
CLONE_FS, CLONE_FILES, CLONE_THREAD = 0x200, 0x400, 0x10000
AS_THREAD = 0x100 | CLONE_FS | CLONE_FILES | 0x800 | CLONE_THREAD
AS_PROCESS = 17


@dataclasses.dataclass(eq=False)
class Task:
    """A thread. Its members are named after the contexts that show them."""

    tid: int
    procname: str
    pid: int = None
    ppid: int = 1
    vtid: int = None
    vpid: int = None
    pid_ns: int = ROOT_NAMESPACE
    call: str = None  # the system call that it is in

    def __post_init__(self):
        self.pid = self.tid if self.pid is None else self.pid
        self.vtid = self.tid if self.vtid is None else self.vtid
        self.vpid = self.vtid + self.pid - self.tid if self.vpid is None else self.vpid

    def vtids(self):
        return [self.tid] if self.pid_ns == ROOT_NAMESPACE else [self.tid, self.vtid]


IDLE = Task(0, "swapper", ppid=0)


@dataclasses.dataclass
class Channel:
    """Records the events that match one of its globs, `lag` nanoseconds after they happen."""

    events: tuple = ("*",)
    contexts: tuple = ()
    lag: int = 0


def peer(address, port, port_field):
    """The fields in which connect and accept give an address."""
    address = ipaddress.ip_address(address)
    if address.version == 4:
        return {"family": 2, port_field: port, "v4addr": list(address.packed), "v6addr": []}
    groups = [int(group, 16) for group in address.exploded.split(":")]
    return {"family": 10, port_field: port, "v4addr": [], "v6addr": groups}


class Kernel:
    """`layout` is for ctfwriter.Writer: boot, big_endian, bits, packet_size."""

    def __init__(self, cpus=1, contexts=(), channels=None, host="box", tracer=(2, 13),
                 release="6.1.0-9-amd64", **layout):
        env = {"hostname": host, "domain": "kernel", "sysname": "Linux", "kernel_release": release,
               "tracer_name": "lttng-modules", "tracer_major": tracer[0],
               "tracer_minor": tracer[1], "tracer_patchlevel": 9}
        self.tracer = tracer
        self.writer = Writer(env, **layout)
        self.channels = [(channel, self.writer.add_channel(f"chan{number}", channel.contexts, cpus))
                         for number, channel in enumerate(channels or [Channel(contexts=contexts)])]
        self.takers = functools.cache(lambda name: [
            pair for pair in self.channels
            if any(fnmatch.fnmatchcase(name, glob) for glob in pair[0].events)])
        self.now = 0
        self.current = [IDLE] * cpus
        self.counters = [collections.Counter() for _ in range(cpus)]
        self.discarding = set()
        self.only_declaring = False
        self.events = self.lost = 0

    def at(self, time):
        self.now = time
        return self

    def after(self, duration):
        return self.at(self.now + duration)

    def cpu_of(self, where):
        """`where`, here and below, is a CPU's number or the task that runs on it."""
        return where if isinstance(where, int) else self.current.index(where)

    def event(self, where, name, /, **fields):
        cpu = self.cpu_of(where)
        task, counters = self.current[cpu], self.counters[cpu]
        for channel, output in self.takers(name):
            if cpu in self.discarding:
                output.streams[cpu].discarded += 1
                self.lost += 1
                continue
            context = [counters[key] if key.startswith("perf_") else getattr(task, key)
                       for key in channel.contexts]
            if self.only_declaring:
                output.encode(name, context, fields)
                continue
            output.streams[cpu].add(self.now + channel.lag, name, context, fields)
            self.events += 1
        return self

    def enable(self, wakeups=("sched_waking", "sched_wakeup"), irqs=True, timers=True):
        """Puts events in the metadata, so that their absence from the streams says something."""
        self.only_declaring = True
        self.wake(0, IDLE, events=wakeups)
        if irqs:
            with self.irq(0, 0, ""), self.softirq(0, 0):
                pass
        if timers:
            with self.timer(0):
                pass
        self.only_declaring = False
        return self

    def mark(self, where=0):
        """An event that means nothing to the model."""
        return self.event(where, "kmem_kfree")

    def count(self, cpu, **growth):
        """Lets a CPU's perf counters grow."""
        self.counters[cpu].update(growth)
        return self

    # The scheduler

    def running(self, cpu, task):
        """Puts a task on a CPU without an event."""
        self.current[cpu] = task
        return self

    def switch(self, where, task, state=RUNNABLE):
        """`state` is that of the task that leaves."""
        cpu = self.cpu_of(where)
        prev = self.current[cpu]
        self.event(cpu, "sched_switch", prev_comm=prev.procname, prev_tid=prev.tid, prev_prio=20,
                   prev_state=state, next_comm=task.procname, next_tid=task.tid, next_prio=20)
        return self.running(cpu, task)

    def about(self, where, name, task, **more):
        return self.event(where, name, comm=task.procname, tid=task.tid, prio=20, **more)

    def wake(self, where, task, cpu=0, events=("sched_waking", "sched_wakeup")):
        for name in events:
            self.about(where, name, task, target_cpu=cpu)
        return self

    def migrate(self, where, task, origin, destination):
        return self.about(where, "sched_migrate_task", task, orig_cpu=origin, dest_cpu=destination)

    # Lives

    def fork(self, parent, child):
        """Only the scheduler's event: clone() has the system call around it."""
        fields = dict(parent_comm=parent.procname, parent_tid=parent.tid,
                      child_comm=child.procname, child_tid=child.tid)
        if self.tracer >= (2, 2):
            fields.update(parent_pid=parent.pid, child_pid=child.pid, vtids=child.vtids(),
                          parent_ns_inum=parent.pid_ns, child_ns_inum=child.pid_ns)
        return self.event(parent, "sched_process_fork", **fields)

    def clone(self, parent, child, flags=None):
        flags = flags or (AS_PROCESS if child.tid == child.pid else AS_THREAD)
        self.enter(parent, "clone", **{"flags" if self.tracer >= (2, 13) else "clone_flags": flags})
        return self.fork(parent, child).leave(parent, child.vtid)

    def exec(self, task, path):
        """A thread that calls it takes its leader's id."""
        old_tid = task.tid
        self.enter(task, "execve", filename=path)
        task.tid, task.vtid, task.procname = task.pid, task.vpid, path.rpartition("/")[2][:15]
        key = "tid" if self.tracer >= (2, 2) else "pid"
        self.event(task, "sched_process_exec", filename=path, **{key: task.tid, f"old_{key}": old_tid})
        return self.leave(task, 0)

    def exit(self, task, successor=IDLE, state=DEAD):
        return self.about(task, "sched_process_exit", task).switch(task, successor, state)

    def dump(self, where, files):
        """The state dump. `files` has, for each task, its path or (path, flags) by descriptor."""
        self.event(where, "lttng_statedump_start")
        for task, descriptors in files.items():
            owner = {"file_table_address": 0x8000_0000 + 64 * task.pid}
            self.dump_task(where, task, owner)
            for fd, file in descriptors.items():
                path, flags = (file, 2) if isinstance(file, str) else file
                self.event(where, "lttng_statedump_file_descriptor",
                           **(owner if self.tracer >= (2, 12) else {"pid": task.pid}), fd=fd,
                           **({"flags": flags, "fmode": 3} if self.tracer >= (2, 5) else {}),
                           filename=path)
        return self.event(where, "lttng_statedump_end")

    def dump_task(self, where, task, table):
        running = task in self.current
        state = dict(tid=task.tid, pid=task.pid, ppid=task.ppid, name=Comm(task.procname), type=0,
                     mode=5, submode=1, status=2 if running else 5,
                     cpu=self.cpu_of(task) if running else 0)
        levels = [dict(vtid=task.tid, vpid=task.pid, vppid=task.ppid, ns_level=0, ns_inum=ROOT_NAMESPACE)]
        if task.pid_ns != ROOT_NAMESPACE:
            levels.insert(0, dict(vtid=task.vtid, vpid=task.vpid, vppid=0, ns_level=1, ns_inum=task.pid_ns))
        if self.tracer >= (2, 12):
            self.event(where, "lttng_statedump_process_state", **state, **table)
        for level in levels:
            if self.tracer >= (2, 12):
                self.event(where, "lttng_statedump_process_pid_ns", tid=task.tid, **level)
            else:
                self.event(where, "lttng_statedump_process_state", **state, **level)

    # System calls. A name may start with compat_.

    def call_event(self, side, call):
        compat = "compat_" * call.startswith("compat_")
        call = call.removeprefix("compat_")
        if self.tracer >= (2, 6):
            return f"{compat}syscall_{side}_{call}"
        return f"{compat}sys_{call}" if side == "entry" else "exit_syscall"

    def enter(self, task, call, /, **arguments):
        task.call = call
        return self.event(task, self.call_event("entry", call), **arguments)

    def leave(self, task, result, call=None, /, **outputs):
        call, task.call = call or task.call, None
        outputs = outputs if self.tracer >= (2, 6) else {}
        return self.event(task, self.call_event("exit", call), ret=result, **outputs)

    def call(self, task, call, result=0, /, took=10, out=None, **arguments):
        """A whole call, which moves the clock on."""
        return self.enter(task, call, **arguments).after(took).leave(task, result, **(out or {}))

    def numbered_call(self, task, number, result, *arguments):
        """One that the tracer has no name for."""
        fields = {"id": number, "args": [*arguments, *[0] * (6 - len(arguments))]}
        return self.call(task, "unknown", result, out=fields, **fields)

    def open(self, task, path, fd, flags=2, directory=AT_FDCWD):
        return self.call(task, "openat", fd, dfd=directory, filename=path, flags=flags, mode=0)

    def close(self, task, fd):
        return self.call(task, "close", fd=fd)

    def get(self, task, fd, result):
        return self.call(task, "read", result, fd=fd, count=1 << 20)

    def put(self, task, fd, result):
        return self.call(task, "write", result, fd=fd, count=1 << 20)

    # Devices

    @contextlib.contextmanager
    def irq(self, cpu, number, name):
        yield self.event(cpu, "irq_handler_entry", irq=number, name=name)
        self.event(cpu, "irq_handler_exit", irq=number, ret=1)

    @contextlib.contextmanager
    def softirq(self, cpu, vector):
        prefix = "irq_" * (self.tracer >= (2, 7))
        yield self.event(cpu, prefix + "softirq_entry", vec=vector)
        self.event(cpu, prefix + "softirq_exit", vec=vector)

    @contextlib.contextmanager
    def timer(self, cpu):
        yield self.event(cpu, "x86_irq_vectors_local_timer_entry", vector=236)
        self.event(cpu, "x86_irq_vectors_local_timer_exit", vector=236)

    def request(self, where, step, device, sector, sectors, write=False, task=None, error=0):
        """A step of a block request: insert, issue or complete."""
        fields = dict(dev=device, sector=sector, nr_sector=sectors, rwbs=1 if write else 4)
        task = task or self.current[self.cpu_of(where)]
        if step == "complete":
            fields.update(error=error)
        elif self.tracer >= (2, 5):
            fields.update(bytes=512 * sectors, tid=task.tid, comm=task.procname)
        return self.event(where, f"block_rq_{step}", **fields)

    # The recording

    def streams(self, cpu):
        return [output.streams[cpu] for _, output in self.channels]

    def flush(self, cpu, keep=True):
        for stream in self.streams(cpu):
            stream.flush(self.now, keep)
        return self

    def overwrite(self, cpu):
        """Drops what the CPU has recorded since its last flush, as a flight recorder does."""
        return self.flush(cpu, keep=False)

    def offline(self, cpu):
        for stream in self.streams(cpu):
            stream.stop(self.now)
        return self

    def rotate(self):
        self.writer.rotate(self.now)
        return self

    @contextlib.contextmanager
    def full_buffers(self, cpu):
        """The CPU's events are discarded and counted. Its packet ends when there is room again."""
        self.discarding.add(cpu)
        yield self
        self.discarding.remove(cpu)
        self.flush(cpu)

    def write(self, folder, packets_per_file=None):
        return self.writer.write(folder, self.now, packets_per_file)
