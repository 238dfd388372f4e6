"""Lost events and packets, and events that make no sense, on built traces."""
import csv

import pytest

from harness import between, figures, one, total
from tracegen import IDLE, IDS, SLEEPING, Kernel, Task


def lose_events(kernel, during):
    """The tracer notes a loss in the packet whose last events came before it."""
    for _ in range(8):
        kernel.mark()
    with kernel.full_buffers(0):
        during()


def lose_a_packet(kernel, during):
    kernel.flush(0)
    during()
    kernel.overwrite(0)


@pytest.fixture(params=[lose_events, lose_a_packet])
def lose(request):
    return request.param


@pytest.fixture(params=[(), IDS], ids=["bare", "ids"])
def kernel(request, me):
    kernel = Kernel(cpus=2, contexts=request.param).enable().dump(0, {me: {3: "/a", 4: "/b"}})
    return kernel.switch(0, me).switch(1, Task(99, "steady")).at(50).flush(0).flush(1)


@pytest.fixture
def gapped(kernel, me, lose):
    """CPU 0 is lost in [100, 400), where another thread runs on it for a while."""
    lose(kernel.at(100).mark(), lambda: kernel.at(200).switch(0, Task(20, "hidden")).at(300).switch(0, me).at(400))
    return kernel.mark().at(700).switch(0, IDLE, SLEEPING).at(1000).mark()


def test_time_in_a_gap_is_nobodys(traced, gapped):
    report = traced(gapped).report("cputop", "--threads")
    assert figures(report["cputop"], "tid", "cpu_ns") == {10: 400, 99: 1000}
    assert figures(report["trace"]["cpus"], "cpu", "unknown_ns") == {0: 300}


def test_losses_are_counted_and_warned_of(traced, gapped, lose):
    trace = traced(gapped)
    summary = trace.report("cputop")["trace"]
    assert (summary["lost_events"], summary["lost_packets"]) == ((2, 0) if lose is lose_events else (0, 1))
    assert "lost" in trace.run("--report", "cputop").stderr


def test_each_affected_range_is_flagged_in_every_format(traced, gapped):
    trace, options = traced(gapped), ("--interval", "250ns", *between(0, 1000))
    flags = [report["trace"]["incomplete"] for report in trace.reports("cputop", *options)]
    assert flags == [True, True, False, False]
    rows = csv.DictReader(trace.run("--report", "cputop", "--format", "csv", *options).stdout.splitlines())
    assert [row["incomplete"] in ("1", "true") for row in rows if row["comm"] == "steady"] == flags
    texts = [trace.run("--report", "cputop", *between(*span)).stdout for span in ((150, 160), (500, 1000))]
    assert ["lost" in text or "missing" in text for text in texts] == [True, False]


def test_a_call_is_not_paired_across_a_gap(traced, kernel, me, lose):
    kernel.at(60).get(me, 3, 1).enter(me, "read", fd=3, count=1)
    lose(kernel.at(100), lambda: kernel.leave(me, 5).enter(me, "read", fd=4, count=1).at(400))
    report = traced(kernel.at(500).leave(me, 700).switch(0, IDLE)).report("files,syscalls")
    assert total(report["files"], "read_bytes", path="/a") == 1
    assert one(report["syscalls"], name="read")["max_ns"] == 10


def test_a_descriptor_replaced_in_a_gap_does_not_keep_its_old_path(traced, kernel, me, lose):
    lose(kernel.at(100), lambda: kernel.close(me, 3).open(me, "/c", 3).at(400))
    rows = traced(kernel.switch(0, IDLE).after(1).switch(0, me).put(me, 3, 9)).rows("files")
    assert (total(rows, "write_bytes"), total(rows, "write_bytes", path="/a")) == (9, 0)


def test_a_thread_in_sight_doubts_what_a_sibling_in_a_gap_may_replace(traced, kernel, me, lose):
    sibling = Task(11, "sibling", pid=10)

    def meanwhile():
        kernel.at(150).put(sibling, 3, 1).open(sibling, "/c", 5)
        kernel.at(200).close(me, 5).open(me, "/d", 5).at(300).put(sibling, 5, 20).at(400)

    lose(kernel.at(60).clone(me, sibling).at(70).switch(1, sibling).at(100), meanwhile)
    rows = traced(kernel.at(500).mark()).rows("files")
    assert total(rows, "write_bytes") == 21
    assert [row["path"] for row in rows if not row["path"].endswith("(unconfirmed)")] == []


def test_a_wait_is_not_paired_across_a_gap(traced, kernel, me, lose):
    rival = Task(20, "rival")
    kernel.at(80).switch(0, rival)
    lose(kernel.at(100), lambda: kernel.switch(0, me).at(300).switch(0, rival).at(400))
    trace = traced(kernel.at(450).switch(0, me).at(1000).mark())
    row = one(trace.rows("sched"), pid=10)
    assert row["wait_ns"] <= 170 and (row["max_wait_ns"] or 0) <= 150
    causes = trace.rows("why", "-p", 10)
    assert total(causes, "ns") == 1000 and total(causes, "ns", state="unknown") >= 300


def test_a_counter_is_not_charged_across_a_gap(traced, me, lose):
    kernel = Kernel(contexts=(*IDS, "perf_cpu_cycles")).switch(0, me).flush(0)
    kernel.at(100).count(0, perf_cpu_cycles=1).mark()
    lose(kernel, lambda: kernel.switch(0, IDLE).count(0, perf_cpu_cycles=1000).switch(0, me).at(400))
    kernel.mark().at(500).count(0, perf_cpu_cycles=2).switch(0, IDLE)
    assert one(traced(kernel).rows("perftop"), pid=10)["counters"] == {"cycles": 3}


def test_an_interrupt_is_not_paired_across_a_gap(traced, kernel, lose):
    with kernel.at(60).irq(0, 24, "eth0"):
        kernel.at(65)
    kernel.at(90).event(0, "irq_handler_entry", irq=24, name="eth0")
    lose(kernel.at(100), lambda: kernel.mark().at(400))
    rows = traced(kernel.event(0, "irq_handler_exit", irq=24, ret=1)).rows("irq")
    assert total(rows, "total_ns") == 5


def test_an_exit_without_its_entry_is_counted(traced, kernel, me):
    report = traced(kernel.get(me, 3, 1).after(1).leave(me, 700, "read").get(me, 3, 2)).report("files")
    assert total(report["files"], "read_bytes", path="/a") == 3
    assert report["trace"]["oddities"]["exit_without_entry"] == 1


def test_an_exit_of_another_call_does_not_end_a_read(traced, kernel, me):
    kernel.enter(me, "read", fd=3).after(5).leave(me, 4096, "lseek")
    assert total(traced(kernel).rows("files"), "read_bytes") == 0


def test_a_timestamp_that_steps_back_is_counted_and_the_rest_is_read(traced, kernel, me):
    kernel.at(500).mark().at(490).mark().at(600).put(me, 3, 9).at(1000).switch(0, IDLE)
    report = traced(kernel).report("cputop,iotop")
    assert report["trace"]["events"] == kernel.events
    assert report["trace"]["oddities"]["time_stepped_back"] == 1
    assert (one(report["cputop"], pid=10)["cpu_ns"], one(report["iotop"], pid=10)["write_bytes"]) == (1000, 9)


@pytest.mark.parametrize("restarted", [True, False], ids=["stop and start", "a quiet spell"])
def test_time_while_tracing_was_stopped_is_nobodys(traced, kernel, me, restarted):
    """Both leave a hole between packets. Only a restart is followed by a state dump that nobody asked for."""
    stop, start, end = 100, 10**9, 10**9 + 500
    kernel.at(60).enter(me, "read", fd=3, count=9).at(stop).mark().flush(0).flush(1)
    for stream in kernel.streams(0) + kernel.streams(1):
        stream.begin = stream.last = start
    kernel.at(start).mark()
    if restarted:
        kernel.dump(0, {me: {3: "/c"}})
    kernel.at(start + 200).leave(me, 9).at(start + 300).switch(0, IDLE, SLEEPING).switch(1, IDLE, SLEEPING)
    report = traced(kernel.at(end).mark()).report("cputop,files")
    ran = stop + 300 if restarted else start + 300
    assert figures(report["cputop"], "comm", "cpu_ns") == {"me": ran, "steady": ran}
    assert figures(report["files"], "path", "read_bytes") == {"(descriptor unknown)" if restarted else "/a": 9}
    assert report["trace"]["incomplete"] == restarted


@pytest.mark.parametrize("busy", [True, False], ids=["ended busy", "ended idle"])
def test_a_second_session_of_the_same_boot_is_whole(traced, me, busy):
    """Nothing is paired across the time between the two, and the second is as exact as it is alone."""
    first, second = (Kernel(tracer=(2, minor)).enable() for minor in (12, 13))
    first.switch(0, me).enter(me, "read", fd=3, count=1).at(100).switch(0, Task(20, "stopper") if busy else IDLE, SLEEPING)
    for stream in second.streams(0):
        stream.begin = stream.last = 5000
    second.at(9000).wake(0, me).at(9010).switch(0, me).leave(me, 1, "read").enter(me, "write", fd=4, count=5)
    second.at(9020).switch(0, IDLE, SLEEPING).at(9100).wake(0, me).at(9130).switch(0, me).leave(me, 5)
    trace = traced(first, second)
    (cpu,) = trace.report("cputop")["trace"]["cpus"]
    assert (cpu["busy_ns"], cpu["idle_ns"], cpu["unknown_ns"]) == (110, 120, 8900)
    report = trace.report("sched,syscalls", "-p", me.pid)
    assert one(report["sched"])["wait_ns"] == 40
    assert figures(report["syscalls"], "name", "total_ns") == {"read": None, "write": 120}
