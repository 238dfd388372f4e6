"""Run-queue waits, and `why`, on built traces."""
import pytest

from harness import between, figures, one, total
from tracegen import IDLE, IDS, PREEMPTED, RUNNABLE, SLEEPING, Kernel, Task

WAITS = ("wait_ns", "max_wait_ns")


@pytest.fixture(params=[(), IDS], ids=["bare", "ids"])
def bare(request, me, other):
    """`me` runs on CPU 0, and `other` on CPU 1."""
    return Kernel(cpus=2, contexts=request.param).dump(0, {me: {3: "/fifo"}, other: {}}).switch(0, me).switch(1, other)


@pytest.fixture
def kernel(bare):
    """The same, where wakeups and all interrupts are recorded."""
    return bare.enable()


def why(trace, tid, *options):
    rows = trace.rows("why", "-p", tid, *options)
    return figures(rows, ("state", "syscall", "target", "by_tid"), "ns")


@pytest.mark.parametrize("recorded, wait", [(["sched_waking", "sched_wakeup"], 270), (["sched_wakeup"], 270),
                                            (["sched_waking"], 300)])
def test_a_wait_starts_at_the_wakeup_or_else_at_the_waking(traced, bare, me, recorded, wait):
    kernel = bare.at(100).switch(0, IDLE, SLEEPING)
    for name in recorded:
        kernel.at(200 if name == "sched_waking" else 230).wake(1, me, events=[name])
    row = one(traced(kernel.at(500).switch(0, me)).rows("sched"), pid=10)
    assert (row["wait_ns"], row["max_wait_ns"], row["preemptions"]) == (wait, wait, 0)


@pytest.mark.parametrize("state", [RUNNABLE, PREEMPTED])
def test_a_wait_starts_at_preemption(traced, kernel, me, state):
    rival = Task(30, "rival")
    kernel.at(100).switch(0, rival, state).at(130).switch(0, me, SLEEPING)
    kernel.at(200).wake(0, rival).switch(0, rival, state).at(240).migrate(1, me, 0, 1).at(270).switch(1, me, SLEEPING)
    row = one(traced(kernel).rows("sched"), pid=10)
    assert [row[key] for key in (*WAITS, "preemptions", "migrations")] == [100, 70, 2, 1]


def test_a_new_thread_waits_from_its_first_wakeup(traced, kernel, me):
    child = Task(30, "child")
    kernel.at(100).fork(me, child).at(120).wake(me, child, 1, ["sched_wakeup_new"]).at(200).switch(1, child, SLEEPING)
    assert traced(kernel).threads("sched", "wait_ns") == {30: 80}


def test_waking_a_thread_that_still_runs_starts_no_wait(traced, kernel, me):
    kernel.at(100).wake(1, me).at(200).switch(0, IDLE, SLEEPING).at(300).wake(1, me).at(310).switch(0, me)
    assert traced(kernel).threads("sched", "wait_ns") == {10: 10}


def test_a_second_wakeup_is_counted_and_does_not_restart_the_wait(traced, kernel, me):
    kernel.at(100).switch(0, IDLE, SLEEPING).at(200).wake(1, me).at(250).wake(1, me).at(300).switch(0, me)
    report = traced(kernel).report("sched")
    assert one(report["sched"], pid=10)["wait_ns"] == 100
    assert report["trace"]["oddities"]["double_wakeup"] == 1


def test_waits_are_split_between_intervals(traced, kernel, me):
    kernel.at(50).switch(0, Task(30, "rival")).at(230).switch(0, me, SLEEPING).at(290).mark()
    reports = traced(kernel).reports("sched", "--interval", "100ns")
    assert [total(report["sched"], "wait_ns", pid=10) for report in reports] == [50, 100, 30]


def test_why_names_the_call_the_file_the_waker_and_who_held_the_cpu(traced, kernel, me, other):
    first, second = Task(30, "first"), Task(40, "second")
    kernel.at(90).enter(me, "read", fd=3).at(100).switch(0, first, SLEEPING).at(400).wake(other, me)
    kernel.at(450).switch(0, second, SLEEPING).at(520).switch(0, me, SLEEPING).at(530).leave(me, 1)
    trace = traced(kernel.at(1000).mark())
    assert why(trace, 10) == {
        ("running", None, None, None): 580, ("blocked", "read", "/fifo", 20): 300,
        ("runnable", None, None, 30): 50, ("runnable", None, None, 40): 70}
    assert why(trace, 10, *between(200, 420)) == {("blocked", "read", "/fifo", 20): 200, ("runnable", None, None, 30): 20}


def test_the_waker_is_who_began_the_wakeup_not_where_it_ended(traced, kernel, me, other):
    kernel.at(100).switch(0, Task(30, "bystander"), SLEEPING).at(200).wake(other, me, events=["sched_waking"])
    kernel.at(210).wake(0, me, events=["sched_wakeup"]).switch(0, me)
    assert why(traced(kernel), 10)[("blocked", None, None, 20)] == 110


@pytest.mark.parametrize("interrupt, name", [(lambda kernel: kernel.irq(1, 24, "eth0"), "eth0"),
                                             (lambda kernel: kernel.softirq(1, 3), "NET_RX"),
                                             (lambda kernel: kernel.timer(1), "timer")], ids=["hard", "soft", "timer"])
def test_a_wakeup_from_an_interrupt_is_not_blamed_on_the_interrupted(traced, kernel, me, interrupt, name):
    with interrupt(kernel.at(100).switch(0, IDLE, SLEEPING).at(190)):
        kernel.at(200).wake(1, me).at(205)
    row = one(traced(kernel.at(300).switch(0, me)).rows("why", "-p", 10), state="blocked")
    assert (row["ns"], row["by_tid"]) == (100, None) and name in row["by"]


def test_an_expired_sleep_is_not_blamed_on_the_interrupted_when_timers_are_not_traced(traced, bare, me):
    kernel = bare.enable(timers=False)
    kernel.at(90).enter(me, "clock_nanosleep").at(100).switch(0, Task(30, "hog"), SLEEPING)
    kernel.at(200).wake(0, me).at(210).switch(0, me).leave(me, 0)
    row = one(traced(kernel).rows("why", "-p", 10), state="blocked")
    assert (row["ns"], row["syscall"], row["by_tid"]) == (100, "clock_nanosleep", None)


def test_nobody_is_blamed_when_no_interrupt_is_traced(traced, bare, me, other):
    bare.at(100).switch(0, IDLE, SLEEPING).at(200).wake(other, me).at(210).switch(0, me)
    assert why(traced(bare), 10)["blocked", None, None, None] == 100


def test_a_thread_wakes_again_in_its_own_name_after_an_interrupt(traced, kernel, me, other):
    with kernel.at(100).switch(0, IDLE, SLEEPING).at(110).softirq(1, 3), kernel.irq(1, 24, "eth0"):
        kernel.at(120)
    assert why(traced(kernel.at(200).wake(other, me).at(201).switch(0, me)), 10)[("blocked", None, None, 20)] == 100


def test_the_holder_of_the_cpu_follows_a_migration(traced, kernel, me):
    kernel.at(100).switch(0, Task(30, "rival")).at(140).migrate(0, me, 0, 1).at(200).switch(1, me, SLEEPING)
    causes = why(traced(kernel), 10)
    assert (causes["runnable", None, None, 30], causes["runnable", None, None, 20]) == (40, 60)


def test_why_covers_a_lifetime_from_fork_to_death(traced, kernel, me):
    child = Task(30, "child")
    kernel.at(100).fork(me, child).at(110).wake(me, child, 1, ["sched_wakeup_new"]).at(200).switch(1, child)
    rows = traced(kernel.at(450).exit(child).at(1000).mark()).rows("why", "-p", 30)
    assert (total(rows, "ns"), total(rows, "ns", state="running")) == (350, 250)


def test_time_before_the_trace_tells_of_a_thread_is_unknown(traced, me):
    kernel = Kernel().mark().at(300).switch(0, me).at(400).switch(0, IDLE, SLEEPING).at(450).wake(0, me)
    rows = traced(kernel.at(1000).mark()).rows("why", "-p", 10)
    assert {state: total(rows, "ns", state=state) for state in ("unknown", "running", "blocked", "runnable")} == {
        "unknown": 300, "running": 100, "blocked": 50, "runnable": 550}


def test_without_wakeups_a_sleep_is_not_a_wait(traced, me):
    kernel = Kernel().switch(0, me).at(100).switch(0, IDLE, SLEEPING).at(900).switch(0, me).at(1000).mark()
    trace = traced(kernel)
    assert total(trace.rows("sched"), "wait_ns") == 0
    rows = trace.rows("why", "-p", 10)
    assert (total(rows, "ns"), total(rows, "ns", state="runnable")) == (1000, 0)
