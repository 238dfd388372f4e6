#!/usr/bin/env python3
"""Generates traces of shapes that a guest would take too long to record.

usage: shapes.py NAME OUTDIR [SCALE]
At SCALE 1, the default, NAME is one of:
  streams    256 CPUs, each with its stream
  processes  100,000 short-lived processes
  paths      a million distinct paths
  sparse     a day with a little work every second
  chunks     a thousand rotation chunks
SCALE multiplies that number, and with it the events. Prints how many events it wrote.
"""
import pathlib
import random
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
from tracegen import IDLE, SLEEPING, Kernel, Task  # noqa: E402

PACKET_SIZE = 256 * 1024


def burst(kernel, rng, cpu, task, writes):
    """A task wakes up, writes, and sleeps again."""
    kernel.after(rng.randrange(1, 2000)).wake(cpu, task, cpu)
    kernel.after(rng.randrange(1, 2000)).switch(cpu, task)
    for _ in range(writes):
        kernel.after(rng.randrange(1, 2000)).put(task, 1, rng.randrange(1, 4096))
    kernel.after(100).switch(cpu, IDLE, SLEEPING)


def workers(kernel, count):
    tasks = [Task(100 + number, f"worker-{number}") for number in range(count)]
    kernel.dump(0, {task: {1: f"/var/log/{task.procname}.log"} for task in tasks})
    return tasks


def streams(count, rng):
    kernel = Kernel(cpus=count, packet_size=PACKET_SIZE)
    tasks = workers(kernel, count)
    for _ in range(400):
        for cpu, task in enumerate(tasks):
            burst(kernel, rng, cpu, task, 3)
    return kernel


def processes(count, rng):
    kernel = Kernel(cpus=4, packet_size=PACKET_SIZE)
    (make,) = workers(kernel, 1)
    kernel.after(1).switch(0, make)
    for number in range(count):
        child, cpu = Task(1000 + number % 31_000, make.procname, ppid=make.pid), 1 + number % 3
        kernel.after(rng.randrange(1, 9000)).clone(make, child)
        kernel.wake(make, child, cpu, ["sched_wakeup_new"]).after(500).switch(cpu, child)
        kernel.after(500).exec(child, rng.choice(["/usr/bin/cc", "/usr/bin/as", "/bin/sh"]))
        kernel.put(child, 1, rng.randrange(1, 200)).after(rng.randrange(1, 90_000)).exit(child)
        kernel.after(100).about(0, "sched_process_free", child)
    return kernel


def paths(count, rng):
    kernel = Kernel(cpus=4, packet_size=PACKET_SIZE)
    tasks = workers(kernel, 4)
    for cpu, task in enumerate(tasks):
        kernel.after(1).switch(cpu, task)
    for number in range(count):
        task = tasks[number % 4]
        kernel.after(1000).open(task, f"/srv/store/{number % 997:03}/object-{number}.bin", 3)
        kernel.get(task, 3, rng.randrange(1, 65536)).close(task, 3)
    return kernel


def sparse(count, rng):
    kernel = Kernel(cpus=4, packet_size=PACKET_SIZE)
    tasks = workers(kernel, 20)
    for second in range(1, count + 1):
        burst(kernel.at(second * 10**9), rng, rng.randrange(4), rng.choice(tasks), 2)
    return kernel


def chunks(count, rng):
    kernel = Kernel(cpus=4, packet_size=PACKET_SIZE)
    tasks = workers(kernel, 20)
    for number in range(count):
        if number:
            kernel.after(10**6).rotate()
        for _ in range(100):
            burst(kernel, rng, rng.randrange(4), rng.choice(tasks), 3)
    return kernel


SHAPES = {shape.__name__: (shape, count) for shape, count in (
    (streams, 256), (processes, 100_000), (paths, 1_000_000), (sparse, 86_400), (chunks, 1000))}


def generate(name, folder, scale=1.0):
    shape, count = SHAPES[name]
    kernel = shape(max(1, round(count * scale)), random.Random(1))
    kernel.write(folder)
    return kernel.events


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in SHAPES:
        sys.exit(__doc__)
    print(generate(sys.argv[1], sys.argv[2], *map(float, sys.argv[3:])))
