"""Every tracer's names and layouts, and every shape of recording, give the same answers."""
import shutil

import pytest

from harness import figures, one, total
from tracegen import IDLE, IDS, SLEEPING, Channel, Kernel, Task


def story(kernel, pause=lambda: None):
    """A little of everything. `pause` is called at quiet moments."""
    shell, child, logger = Task(10, "sh"), Task(20, "sh", ppid=10), Task(30, "logger")
    kernel.dump(0, {shell: {1: "/dev/tty1"}, logger: {}}).at(1000).switch(0, shell)
    kernel.at(2000).open(shell, "/etc/motd", 3).at(3000).clone(shell, child)
    kernel.at(4000).wake(shell, child, 1, ["sched_wakeup_new"]).at(5000).switch(1, child)
    kernel.at(6000).exec(child, "/bin/cat").at(7000).enter(child, "read", fd=3, count=1).at(7500)
    pause()
    kernel.at(8000).leave(child, 300).at(9000).put(child, 1, 300).at(10_000).put(child, 1, 300).at(10_500)
    pause()
    with kernel.at(11_000).softirq(0, 1):
        kernel.at(12_000).wake(0, logger).at(13_000)
    kernel.at(15_000).switch(0, logger, SLEEPING).at(16_000).exit(child, state=64 if kernel.tracer < (2, 11) else 16)
    return kernel.at(20_000).switch(0, IDLE, SLEEPING)


def assert_story(trace):
    report = trace.report("cputop,files,sched,syscalls,irq", "--threads")
    assert figures(report["cputop"], "tid", ("comm", "cpu_ns", "switches")) == {
        10: ("sh", 14_000, 1), 20: ("cat", 11_000, 1), 30: ("logger", 5000, 1)}
    assert figures(report["files"], ("tid", "path"), ("read_bytes", "write_bytes")) == {
        (20, "/etc/motd"): (300, 0), (20, "/dev/tty1"): (0, 600)}
    assert figures(report["sched"], "tid", "wait_ns") == {20: 1000, 30: 3000}
    assert figures(report["syscalls"], "name", "calls") == {"openat": 1, "clone": 1, "execve": 1, "read": 1, "write": 2}
    assert total(report["irq"], "total_ns") == 2000
    return report


@pytest.mark.parametrize("tracer", [(2, 1), (2, 2), (2, 5), (2, 6), (2, 7), (2, 11), (2, 12), (2, 13), (2, 15)], ids=str)
def test_every_version(traced, tracer):
    assert_story(traced(story(Kernel(cpus=2, tracer=tracer, release="3.10.0" if tracer < (2, 11) else "6.1.0"))))


@pytest.mark.parametrize("shortcuts", [{}, {"LTTNGTOP_SHORTCUTS": "none"}], ids=["fast", "plain"])
@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("big_endian", [False, True], ids=["little", "big"])
def test_every_machine(traced, monkeypatch, big_endian, bits, shortcuts):
    for name, value in shortcuts.items():
        monkeypatch.setenv(name, value)
    assert_story(traced(story(Kernel(cpus=2, contexts=IDS, big_endian=big_endian, bits=bits, release="6.1.0"))))


@pytest.mark.parametrize("contexts", [("pid",), ("tid",), ("vpid", "vtid"), ("procname", "prio"), IDS], ids="+".join)
def test_any_contexts(traced, monkeypatch, contexts):
    monkeypatch.setattr(Task, "prio", 20, raising=False)
    assert_story(traced(story(Kernel(cpus=2, contexts=contexts))))


def test_channels_with_different_events_and_contexts(traced):
    channels = [Channel(["syscall_*"], IDS), Channel(["sched_*"], ["perf_cpu_cycles"]), Channel(["lttng_*", "irq_*"])]
    assert_story(traced(story(Kernel(cpus=2, channels=channels))))


@pytest.mark.parametrize("repeated", ["*", "sched_switch", "syscall_*"])
@pytest.mark.parametrize("lag", [0, 3])
def test_an_event_in_two_channels_counts_once(traced, repeated, lag):
    once = story(Kernel(cpus=2))
    twice = story(Kernel(cpus=2, channels=[Channel(), Channel([repeated], IDS, lag)]))
    assert assert_story(traced(twice))["trace"]["events"] == once.events


def test_rotation_chunks_are_one_trace(traced):
    kernel = Kernel(cpus=2)
    assert not assert_story(traced(story(kernel, kernel.rotate)))["trace"]["incomplete"]


def test_size_limited_files_are_one_stream(traced):
    assert not assert_story(traced(story(Kernel(cpus=2, packet_size=256)), packets_per_file=1))["trace"]["incomplete"]


def test_chunks_named_one_by_one_in_any_order_and_twice(lttngtop, tmp_path):
    kernel = Kernel(cpus=2)
    chunks = story(kernel, kernel.rotate).write(tmp_path / "trace") / "archives"
    assert_story(lttngtop.on(chunks / "2", chunks / "0", chunks / "1", chunks / "0"))


@pytest.mark.parametrize("gone, expected", [("0", {10: 7000, 20: 8000, 30: 5000}), ("1", {10: 11_000, 20: 8000, 30: 5000})])
def test_a_missing_chunk_is_nobodys_time(lttngtop, tmp_path, gone, expected):
    kernel = Kernel(cpus=2)
    trace = story(kernel, kernel.rotate).write(tmp_path / "trace")
    shutil.rmtree(trace / "archives" / gone)
    report = lttngtop.report("cputop", "--threads", trace)
    assert figures(report["cputop"], "tid", "cpu_ns") == expected
    assert report["trace"]["incomplete"] == (gone == "1")


def test_only_system_calls(traced):
    report = traced(story(Kernel(cpus=2, channels=[Channel(["syscall_*"], IDS)]))).report("cputop,iotop")
    assert figures(report["iotop"], "pid", ("comm", "read_bytes", "write_bytes")) == {20: ("cat", 300, 600)}
    assert all(row["cpu_ns"] is None for row in report["cputop"])


def test_system_calls_of_nobody_known_still_count(traced):
    trace = traced(story(Kernel(cpus=2, channels=[Channel(["syscall_*"])])))
    assert one(trace.rows("syscalls"), name="write")["calls"] == 2


def test_only_switches(traced):
    trace = traced(story(Kernel(cpus=2, channels=[Channel(["sched_switch"])])))
    assert trace.threads("cputop", "cpu_ns") == {10: 14_000, 20: 11_000, 30: 5000}
    assert trace.rows("iotop") == []
    for panel, command in (("iotop", "lttng enable-event"), ("perftop", "lttng add-context")):
        done = trace.run("--report", panel)
        assert command in done.stdout + done.stderr


@pytest.mark.parametrize("tracer", [(2, 5), (2, 13)])
def test_compat_calls(traced, tracer):
    kernel, task = Kernel(tracer=tracer), Task(10, "old")
    kernel.switch(0, task).call(task, "compat_open", 3, filename="/a", flags=0).call(task, "compat_read", 9, fd=3)
    report = traced(kernel).report("files,syscalls")
    assert figures(report["files"], "path", "read_bytes") == {"/a": 9}
    assert figures(report["syscalls"], "name", "calls") == {"open": 1, "read": 1}


@pytest.mark.parametrize("machine", [{"release": "6.1.0-9-arm64"}, {"release": "6.1.0"}, {"release": "6.1.0-9-686", "bits": 32}], ids=str)
def test_call_numbers_are_used_only_where_they_are_certain(traced, machine):
    kernel, task = Kernel(**machine), Task(10, "cp")
    kernel.switch(0, task).numbered_call(task, 326, 60, 3, 0, 4).numbered_call(task, 436, 0, 3, 9, 0)
    report = traced(kernel).report("iotop,syscalls")
    assert total(report["iotop"], "read_bytes") == 0
    names = {row["name"] for row in report["syscalls"]}
    assert "close_range" in names and "copy_file_range" not in names


@pytest.mark.parametrize("release, tracer, runnable, blocked, dead", [
    ("3.2.0", (2, 0), [0, 512], [1, 2], [64]),
    ("3.16.0", (2, 5), [0, 1024], [1, 2, 130], [64]),
    ("4.4.0", (2, 8), [0, 2048], [1, 2, 130, 1026], [64]),
    ("4.9.0", (2, 9), [0, 4096], [1, 2, 130, 1026], [64]),
    ("4.19.0", (2, 10), [0, 4096], [1, 2, 258, 1026], [128]),
    ("5.4.0", (2, 11), [0, 256], [1, 2, 4, 8, 64, 128], [16, 32]),
])
def test_every_encoding_of_prev_state(traced, release, tracer, runnable, blocked, dead):
    """Each thread leaves in one state and is back 10 ns later: it waited, slept, or is a new thread."""
    kernel = Kernel(release=release, tracer=tracer).enable(["sched_wakeup"])
    for state in runnable + blocked + dead:
        task = Task(10_000 + state, "task")
        kernel.switch(0, task).after(1).switch(0, IDLE, state).after(10).switch(0, task).after(1).switch(0, IDLE, SLEEPING)
    report = traced(kernel).report("cputop,sched", "--threads")
    assert figures(report["sched"], "tid", "wait_ns") == {10_000 + state: 10 for state in runnable}
    assert {row["tid"] - 10_000 for row in report["cputop"] if row["switches"] == 1} == set(dead)
