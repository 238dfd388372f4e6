"""A random machine, which keeps its own accounts while tracegen records it."""
import collections
import contextlib
import random

from tracegen import IDLE, IDS, PREEMPTED, SLEEPING, Kernel, Task


class Simulation:
    """
    `facts` has (key, tid, from, to, amount). A span's amount is None: it counts with its length.
    `lives` has each thread's birth and death. No id is used twice.
    """

    def __init__(self, seed, steps=3000, lossy=False):
        self.rng = rng = random.Random(seed)
        self.cpus = rng.randint(1, 6)
        ids = rng.choice([(), IDS])
        self.threaded = ids or not lossy  # nothing else would tell whose a thread is, once its fork is lost
        self.kernel = Kernel(cpus=self.cpus, contexts=(*ids, "perf_cpu_cycles"),
                             big_endian=rng.random() < 0.3, packet_size=rng.choice([512, 4096, 65536]))
        self.facts, self.lives = [], {}
        self.since = {}  # for each thread that runs or is queued: when it began to
        self.queue, self.asleep = [], [Task(100 + number, f"task-{number}") for number in range(8)]
        self.files = {task.pid: {1: "/dev/console"} for task in self.asleep}
        self.pending = {}  # for each thread that is inside a read: the path
        self.kernel.dump(0, {task: self.files[task.pid] for task in self.asleep})
        for task in self.asleep:
            self.lives[task.tid] = [0, None]
        for cpu in range(self.cpus):
            self.switch(cpu)
        for _ in range(steps):
            self.step()
            if lossy and rng.random() < 0.005:
                self.lose_events(rng.randrange(self.cpus))
        self.finish()

    def note(self, key, task, amount):
        self.facts.append((key, task.tid, self.kernel.now, self.kernel.now, amount))

    def end_span(self, key, task):
        self.facts.append((key, task.tid, self.since.pop(task), self.kernel.now, None))

    def enqueue(self, task):
        self.queue.append(task)
        self.since[task] = self.kernel.now

    def switch(self, cpu, state=SLEEPING, dies=False):
        kernel, prev = self.kernel, self.kernel.current[cpu]
        successor = self.queue.pop(0) if self.queue else IDLE
        if prev is not IDLE:
            cycles = self.rng.randrange(10**6)
            kernel.count(cpu, perf_cpu_cycles=cycles)
            self.note("cycles", prev, cycles)
            self.end_span("cpu_ns", prev)
            if dies:
                self.lives[prev.tid][1] = kernel.now
            elif state == SLEEPING:
                self.asleep.append(prev)
            else:
                self.enqueue(prev)
        if successor is not IDLE:
            self.end_span("wait_ns", successor)
            self.note("switches", successor, 1)
            self.since[successor] = kernel.now
        if dies:
            kernel.exit(prev, successor)
        else:
            kernel.switch(cpu, successor, state if prev is not IDLE else 0)

    def step(self, may_rotate=True):
        rng, kernel = self.rng, self.kernel
        kernel.after(rng.randrange(1, 10**rng.randrange(1, 8)))
        cpu = rng.randrange(self.cpus)
        task = kernel.current[cpu]
        if task is IDLE:
            self.switch(cpu) if self.queue else self.wake(cpu, task)
        elif task in self.pending:
            self.return_from_read(task)
        else:
            actions = {self.write: 30, self.read: 12, self.open: 8, self.wake: 25, self.preempt: 12,
                       self.spawn: 2, self.die: 2, self.rotate: 0.1 * may_rotate}
            rng.choices(list(actions), list(actions.values()))[0](cpu, task)

    def lose_events(self, cpu):
        with self.kernel.full_buffers(cpu):
            for _ in range(self.rng.randrange(1, 60)):
                self.step(may_rotate=False)
            self.kernel.after(1)

    def descriptor(self, task):
        return self.rng.choice(list(self.files[task.pid].items()))

    def write(self, cpu, task):
        (fd, path), size = self.descriptor(task), self.rng.randrange(1, 10**5)
        self.kernel.put(task, fd, size)
        self.note(("write_bytes", path), task, size)

    def read(self, cpu, task):
        fd, self.pending[task] = self.descriptor(task)
        self.kernel.enter(task, "read", fd=fd).after(5)
        self.switch(cpu)

    def return_from_read(self, task):
        size = self.rng.randrange(1, 10**5)
        self.kernel.leave(task, size)
        self.note(("read_bytes", self.pending.pop(task)), task, size)

    def open(self, cpu, task):
        fd, path = self.rng.randrange(3, 8), f"/data/{self.rng.randrange(20)}"
        if fd in self.files[task.pid]:
            self.kernel.close(task, fd)
        self.kernel.open(task, path, fd)
        self.files[task.pid][fd] = path

    def wake(self, cpu, task):
        if self.asleep:
            sleeper = self.asleep.pop(self.rng.randrange(len(self.asleep)))
            with self.kernel.irq(cpu, 24, "eth0") if task is IDLE else contextlib.nullcontext():
                self.kernel.wake(cpu, sleeper, self.rng.randrange(self.cpus))
            self.enqueue(sleeper)

    def preempt(self, cpu, task):
        if self.queue:
            self.switch(cpu, PREEMPTED)

    def spawn(self, cpu, task):
        tid = 100 + len(self.lives)
        child = Task(tid, task.procname, pid=self.rng.choice([tid, task.pid]) if self.threaded else tid)
        self.files.setdefault(child.pid, dict(self.files[task.pid]))
        self.lives[tid] = [self.kernel.now, None]
        self.kernel.clone(task, child).wake(task, child, cpu, ["sched_wakeup_new"])
        self.enqueue(child)

    def die(self, cpu, task):
        if task.tid > 103:
            self.switch(cpu, dies=True)

    def rotate(self, cpu, task):
        self.kernel.rotate()

    def finish(self):
        self.end = self.kernel.after(1).mark().now
        for task in list(self.since):
            self.end_span("wait_ns" if task in self.queue else "cpu_ns", task)

    def accounts(self, begin, end):
        """What each (key, tid) comes to in a range. Leaves out zeros."""
        sums = collections.Counter()
        for key, tid, start, stop, amount in self.facts:
            if amount is None:
                sums[key, tid] += max(0, min(stop, end) - max(start, begin))
            elif begin <= start < end:
                sums[key, tid] += amount
        return dict(+sums)

    def lifetimes(self, begin, end):
        spans = {tid: min(death or self.end, end) - max(birth, begin) for tid, (birth, death) in self.lives.items()}
        return {tid: span for tid, span in spans.items() if span > 0}
