"""System calls, disks, interrupts, the network and event counts, on built traces."""
import math
import random

import pytest

from harness import between, figures, one, total
from tracegen import IDLE, IDS, SLEEPING, Kernel, Task

SDA, SDB = 8 << 20, 8 << 20 | 16


@pytest.fixture(params=[(), IDS], ids=["bare", "ids"])
def kernel(request, me, other):
    """`me` runs on CPU 0, and `other` on CPU 1."""
    return Kernel(cpus=2, contexts=request.param).dump(0, {me: {}, other: {}}).switch(0, me).switch(1, other)


def test_calls_errors_and_time(traced, kernel, me, other):
    for task, result, took in ((me, 0, 10), (me, -2, 70), (me, -2, 20), (other, -13, 5)):
        kernel.call(task, "access", result, took=took)
    trace = traced(kernel.call(me, "mmap", -(1 << 40)))
    rows = trace.rows("syscalls")
    assert figures(rows, "name", ("calls", "errors", "total_ns", "max_ns")) == {"access": (4, 3, 105, 70), "mmap": (1, 0, 10, 10)}
    assert one(rows, name="access")["errnos"] == {"ENOENT": 2, "EACCES": 1}
    assert figures(trace.rows("syscalls", "--by", "process"), ("pid", "name"), "calls") == {
        (10, "access"): 3, (20, "access"): 1, (10, "mmap"): 1}
    assert figures(trace.rows("syscalls", "-p", 20), "name", "calls") == {"access": 1}


def test_a_call_counts_whole_where_it_returns(traced, kernel, me):
    kernel.at(100).enter(me, "fsync", fd=3).switch(0, IDLE, SLEEPING).at(800).switch(1, me).at(900).leave(me, 0)
    trace = traced(kernel)
    assert trace.rows("syscalls", *between(0, 900)) == []
    assert figures(trace.rows("syscalls", *between(900, 901)), "name", ("calls", "total_ns")) == {"fsync": (1, 800)}


def test_a_call_that_never_returns_counts_at_its_entry_with_no_time(traced, kernel, me, other):
    kernel.at(100).enter(me, "exit_group").enter(other, "pause").at(200).exit(me).at(900).mark()
    rows = traced(kernel).rows("syscalls", *between(100, 101))
    assert figures(rows, "name", ("calls", "max_ns")) == {"exit_group": (1, None), "pause": (1, None)}


def test_a_childs_return_from_clone_is_no_second_call(traced, kernel, me):
    child = Task(30, "child")
    report = traced(kernel.clone(me, child).after(5).switch(1, child).leave(child, 0, "clone")).report("syscalls")
    assert one(report["syscalls"])["calls"] == 1
    assert report["trace"]["oddities"]["exit_without_entry"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_percentiles_are_within_their_stated_error(traced, kernel, me, seed):
    rng = random.Random(seed)
    times = [round(math.exp(rng.uniform(0, 22))) for _ in range(rng.randrange(1, 900))]
    for took in times:
        kernel.call(me, "futex", took=took)
    row, times = one(traced(kernel).rows("syscalls")), sorted(times)
    assert (row["calls"], row["total_ns"], row["max_ns"]) == (len(times), sum(times), times[-1])
    for key, share in (("median_ns", 0.5), ("p99_ns", 0.99)):
        assert row[key] == pytest.approx(times[math.ceil(share * len(times)) - 1], rel=0.032)
        assert row[key] <= row["max_ns"]


def test_requests_match_by_device_and_sector(traced, kernel, me, other):
    kernel.event(0, "lttng_statedump_block_device", dev=SDA, diskname="sda")
    kernel.at(100).request(me, "issue", SDA, 64, 8).request(other, "issue", SDB, 64, 2, write=True)
    kernel.at(150).request(me, "issue", SDA, 900, 16, write=True).at(170).request(1, "complete", SDA, 900, 16, write=True)
    kernel.at(400).request(1, "complete", SDA, 64, 8).at(900).request(0, "complete", SDB, 64, 2, write=True, error=-5)
    trace, keys = traced(kernel), ("requests", "read_bytes", "write_bytes", "total_ns", "max_ns", "errors")
    assert figures(trace.rows("disk"), "device", keys) == {"sda": (2, 4096, 8192, 320, 300, 0), "8:16": (1, 0, 0, 800, 800, 1)}
    assert figures(trace.rows("disk", "--by", "process"), "pid", "requests") == {10: 2, 20: 1}


def test_a_request_is_of_who_queued_it_not_of_who_sent_it_on(traced, kernel, me, other):
    kernel.at(100).request(me, "insert", SDA, 64, 8).at(200).request(other, "issue", SDA, 64, 8)
    trace = traced(kernel.at(300).request(1, "complete", SDA, 64, 8))
    assert figures(trace.rows("disk", "--by", "process"), "pid", "read_bytes") == {10: 4096}


def test_an_old_tracers_request_is_of_the_running_thread(traced, me):
    kernel = Kernel(tracer=(2, 4)).switch(0, me).request(me, "issue", SDA, 64, 8).after(5).switch(0, IDLE, SLEEPING)
    assert traced(kernel.after(5).request(0, "complete", SDA, 64, 8)).threads("disk", "read_bytes") == {10: 4096}


def test_a_completion_alone_has_no_latency(traced, kernel):
    kernel.request(0, "issue", SDA, 1, 8).at(100).request(0, "complete", SDA, 64, 8)
    assert total(traced(kernel).rows("disk"), "total_ns") == 0


def test_interrupts_by_cpu(traced, kernel):
    for cpu, took in ((0, 10), (1, 30), (1, 5)):
        with kernel.after(100).irq(cpu, 24, "eth0"):
            kernel.after(took)
    with kernel.after(100).softirq(1, 3):
        with kernel.after(40).irq(1, 9, "acpi"):
            kernel.after(7)
        kernel.after(3)
    assert figures(traced(kernel).rows("irq"), ("cpu", "kind", "name"), ("count", "total_ns", "max_ns")) == {
        (0, "hard", "eth0"): (1, 10, 10), (1, "hard", "eth0"): (2, 35, 30), (1, "hard", "acpi"): (1, 7, 7),
        (1, "soft", "NET_RX"): (1, 50, 50)}


@pytest.mark.parametrize("receive", ["net_if_receive_skb", "netif_receive_skb"])
def test_packets_by_interface(traced, kernel, receive):
    for name, size, code in (("eth0", 1500, 0), ("eth0", 60, 0), ("eth0", 999, 16), ("lo", 7, 0)):
        kernel.after(1).event(0, "net_dev_xmit", rc=code, len=size, name=name)
    kernel.after(1).event(1, receive, len=90, name="eth0")
    assert figures(traced(kernel).rows("net"), "interface", ("tx_packets", "tx_bytes", "rx_packets", "rx_bytes")) == {
        "eth0": (2, 1560, 1, 90), "lo": (1, 7, 0, 0)}


def test_events_by_type(traced, me, other):
    kernel = Kernel().switch(0, me).mark().mark().after(1).switch(0, other).mark()
    trace = traced(kernel)
    assert figures(trace.rows("events"), "name", "count") == {"sched_switch": 2, "kmem_kfree": 3}
    assert one(trace.rows("events", "-p", 10), name="kmem_kfree")["count"] == 2


def test_kprobe_hits_by_process(traced, kernel, me, other):
    for task, probe in ((me, "on_sync"), (me, "on_sync"), (other, "on_sync"), (me, "on_open")):
        kernel.after(1).event(task, probe, ip=0xFFFF_FFFF_8100_0000)
    assert figures(traced(kernel.mark()).rows("kprobes"), ("pid", "name"), "hits") == {
        (10, "on_sync"): 2, (20, "on_sync"): 1, (10, "on_open"): 1}
