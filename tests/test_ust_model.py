"""The application panels, on scripted traces whose every figure is known."""
import json

import pytest

from harness import between, figures, one, one_line
from tracegen import IDLE, SLEEPING, Kernel, Task
from ustgen import Application

MAIN, OTHER, THIRD = Task(10, "app"), Task(11, "other", pid=10), Task(12, "third", pid=10)
STRANGER = Task(20, "stranger")
TIMES = ("calls", "self_ns", "total_ns")
HEAP = ("allocated_bytes", "live_bytes", "peak_bytes", "unfreed_bytes")


def nested():
    """1 calls 2, which calls itself and then 3."""
    app = Application().enter(0, MAIN, 1).enter(100, MAIN, 2).enter(150, MAIN, 2).enter(160, MAIN, 3, cpu=1)
    return app.leave(190, MAIN, 3).leave(250, MAIN, 2).leave(400, MAIN, 2).leave(1000, MAIN, 1)


def functions(program, *arguments):
    return figures(program.rows("functions", *arguments), "name", TIMES)


def heap(program, *arguments):
    row = one(program.rows("malloc", *arguments), pid=10)
    return tuple(row[key] for key in HEAP)


def test_recursion_counts_once(traced):
    program = traced(nested())
    assert functions(program) == {"0x1": (1, 700, 1000), "0x2": (2, 270, 300), "0x3": (1, 30, 30)}
    assert one(program.rows("functions"), name="0x2")["max_ns"] == 300


def test_a_range_takes_its_part_of_each_call(traced):
    assert functions(traced(nested()), *between(170, 200)) == {
        "0x1": (0, 0, 30), "0x2": (0, 10, 30), "0x3": (0, 20, 20)}


def test_stacks_are_a_tree_and_fold(traced):
    program = traced(nested())
    assert [(row["stack"], row["total_ns"]) for row in program.rows("stacks")] == [
        ("0x1", 1000), ("0x1;0x2", 300), ("0x1;0x2;0x2", 100), ("0x1;0x2;0x2;0x3", 30)]
    assert program.run("--format", "folded").stdout == (
        "0x1 700\n0x1;0x2 200\n0x1;0x2;0x2 70\n0x1;0x2;0x2;0x3 30\n")
    assert program.run("--format", "folded", "--threads", "--limit", 1).stdout == "app-10;0x1 700\n"


def test_a_deep_recursion_keeps_its_time_and_a_bounded_text(traced):
    app, depth = Application(), 5000
    for time in range(2 * depth):
        (app.enter if time < depth else app.leave)(time, MAIN, 1)
    program = traced(app)
    assert functions(program) == {"0x1": (depth, 2 * depth - 1, 2 * depth - 1)}
    rows = program.rows("stacks")
    assert len(rows) == 256 and sum(row["self_ns"] for row in rows) == 2 * depth - 1


def test_a_longjmp_unwinds_and_an_early_exit_is_ignored(traced):
    app = Application().leave(0, MAIN, 9).enter(10, MAIN, 1).enter(20, MAIN, 2).leave(50, MAIN, 1)
    program = traced(app.enter(60, MAIN, 3).leave(70, MAIN, 3))
    assert figures(program.rows("stacks"), "stack", "self_ns") == {"0x1": 10, "0x1;0x2": 30, "0x3": 10}
    assert one(program.rows("functions"), name="0x2")["max_ns"] is None


def test_nothing_is_paired_across_a_gap(traced):
    app = Application().enter(0, MAIN, 1).lock(5, MAIN).malloc(6, MAIN, 100, 0xa0).event(7, MAIN, "a:go")
    app.enter(10, MAIN, 2).lose(100, 200).enter(150, MAIN, 4).leave(160, MAIN, 4)
    app.leave(300, MAIN, 2).mutex(310, MAIN, "unlock").event(320, MAIN, "a:stop").leave(400, MAIN, 1)
    program = traced(app.enter(500, MAIN, 3).malloc(510, STRANGER, 8, 0xa0).leave(520, MAIN, 3))
    assert functions(program) == {
        "0x1": (1, 10, 10), "0x2": (1, 0, 0), "0x3": (1, 20, 20), "0x4": (1, None, None)}
    assert figures(program.rows("locks"), "locks", "hold_ns") == {1: None}
    assert figures(program.rows("spans", "--span", "a:go,a:stop"), "unended", "total_ns") == {1: None}
    assert heap(program) == (100, None, None, None)
    assert heap(program, *between(0, 50)) == (100, 100, 100, None)
    assert one(program.rows("malloc"), pid=20)["live_bytes"] == 8


def test_the_heap_in_each_range(traced):
    app = Application().malloc(0, MAIN, 100, 0xa0).malloc(10, MAIN, 50, 0xb0).free(20, OTHER, 0xa0)
    app.free(25, MAIN, 0).free(26, MAIN, 0xdead).malloc(27, STRANGER, 1, 0xb0).realloc(30, MAIN, 0xb0, 70, 0xc0)
    app.realloc(40, MAIN, 0xc0, 999, 0).malloc(50, MAIN, 2**63, 0).malloc(60, MAIN, 5, 0xd0)
    program = traced(app.realloc(70, MAIN, 0xd0, 0, 0))
    assert heap(program) == (225, 70, 150, 70)
    assert heap(program, *between(15, 28)) == (0, 50, 150, 0)
    assert heap(program, *between(28, 65)) == (75, 75, 75, 70)
    row = one(program.rows("malloc"), pid=10)
    assert (row["allocations"], row["frees"], row["failures"], row["unfreed_blocks"]) == (7, 3, 2, 1)
    assert figures(program.rows("malloc", "--threads", "-p", 10), "tid", ("frees", "live_bytes")) == {
        10: (2, 70), 11: (1, 0)}


def test_an_address_reused_before_realloc_is_traced(traced):
    app = Application().malloc(0, MAIN, 100, 0xa0).malloc(10, OTHER, 7, 0xa0)
    assert heap(traced(app.realloc(11, MAIN, 0xa0, 200, 0xb0))) == (307, 207, 207, 207)


def test_a_dump_by_a_new_thread_is_an_exec_and_by_the_same_is_not(traced):
    start = "lttng_ust_statedump:start"
    app = Application().event(0, OTHER, start).binary(1, OTHER, "/old", 0x1000, 0x100)
    app.malloc(10, MAIN, 100, 0xa0).enter(20, MAIN, 0x1010).event(30, OTHER, start).enter(40, MAIN, 0x1020)
    app.event(50, THIRD, start).enter(60, MAIN, 0x1010).binary(61, THIRD, "/new", 0x1000, 0x100, b"\3\4")
    program = traced(app.malloc(70, MAIN, 5, 0xb0).leave(80, MAIN, 0x1010))
    assert [row["stack"] for row in program.rows("stacks")] == ["new+0x10", "old+0x10", "old+0x10;old+0x20"]
    assert heap(program) == (105, 5, 100, 105)


def contended(**options):
    """OTHER waits for MAIN and then for THIRD, whose acquisition is traced before MAIN's unlock."""
    app = Application(**options).lock(0, MAIN).mutex(100, OTHER, "lock_req", cpu=1).mutex(200, THIRD, "lock_req")
    app.mutex(300, THIRD, "lock_acq").mutex(305, MAIN, "unlock").mutex(310, MAIN, "trylock", status=16)
    return app.mutex(700, THIRD, "unlock").mutex(710, OTHER, "lock_acq", cpu=1).mutex(800, OTHER, "unlock", cpu=1)


def test_waits_and_holds(traced):
    (row,) = traced(contended()).rows("locks")
    assert {"mutex": "0x50", "locks": 3, "contended": 2, "wait_ns": 710, "max_wait_ns": 610, "hold_ns": 790,
            "max_hold_ns": 400, "holder": "third", "holder_tid": 12}.items() <= row.items()


def test_a_recursive_mutex_is_held_once(traced):
    app = Application().lock(0, MAIN).lock(10, MAIN).mutex(20, MAIN, "unlock").mutex(50, MAIN, "unlock")
    assert figures(traced(app).rows("locks"), "locks", ("contended", "hold_ns")) == {2: (0, 50)}


def blocked(program, *arguments):
    rows = [row for row in program.rows("why", "--threads", *arguments) if row["state"] == "blocked"]
    return figures(rows, ("tid", "target", "by_tid"), "ns")


def test_why_names_each_holder_without_a_kernel_trace(traced):
    assert blocked(traced(contended()), "-p", 11) == {(11, "mutex 0x50", 10): 200, (11, "mutex 0x50", 12): 410}


def test_why_shows_both_sides_of_a_deadlock(traced):
    app = Application().lock(0, MAIN, 0x50).lock(1, OTHER, 0x60).mutex(10, MAIN, "lock_req", 0x60)
    program = traced(app.mutex(20, OTHER, "lock_req", 0x50).event(100, STRANGER, "a:tick"))
    assert blocked(program, "-p", 10) == {(10, "mutex 0x60", 11): 90, (11, "mutex 0x50", 10): 80}


def beside_a_kernel():
    """OTHER, in function 1 and a span, sleeps on MAIN's mutex. The application has no contexts."""
    kernel = Kernel(cpus=2).at(0).switch(0, MAIN).switch(1, OTHER).dump(0, {MAIN: {}, OTHER: {}})
    kernel.at(110).enter(OTHER, "futex").at(120).switch(1, IDLE, SLEEPING)
    kernel.at(500).wake(1, OTHER, 1).at(530).switch(1, OTHER).at(540).leave(OTHER, 0)
    app = Application(contexts=()).lock(10, MAIN).enter(50, OTHER, 1, cpu=1).event(60, OTHER, "a:go", cpu=1)
    app.mutex(100, OTHER, "lock_req", cpu=1).mutex(505, MAIN, "unlock").mutex(550, OTHER, "lock_acq", cpu=1)
    return kernel.at(900).exit(OTHER).at(1000).mark(), app.event(600, OTHER, "a:stop", cpu=1)


def test_the_kernel_trace_gives_the_thread_and_its_end(traced):
    program = traced(*beside_a_kernel())
    assert program.threads("functions", "self_ns") == {11: 850}
    assert one(program.rows("locks"), pid=10)["holder_tid"] == 10
    assert blocked(program, "-p", 11) == {(11, "mutex 0x50", 10): 380}


def test_why_explains_the_worst_span(traced):
    program = traced(*beside_a_kernel())
    (span,) = program.rows("spans", "--span", "a:go,a:stop")
    rows = program.rows("why", "-p", span["worst_tid"], "--from", span["worst_began"], "--to", span["worst_ended"])
    assert figures(rows, "state", "ns") == {"running": 130, "runnable": 30, "blocked": 380}


def test_an_exec_in_the_kernel_trace_ends_the_program(traced):
    task = Task(10, "app")
    kernel = Kernel().at(0).switch(0, task).dump(0, {task: {}}).at(100).exec(task, "/bin/next").at(500).mark()
    program = traced(kernel, Application(contexts=(), cpus=1).enter(10, task, 1).malloc(20, task, 64, 0xa0))
    assert functions(program) == {"0x1": (1, 90, 90)}
    assert heap(program) == (64, 0, 64, 64)


@pytest.mark.parametrize("options, pid", [({}, None), ({"vpid": 10}, 10)])
def test_without_threads_calls_are_counted_and_not_timed(traced, options, pid):
    app = Application(contexts=(), **options).enter(0, MAIN, 1).malloc(5, MAIN, 9, 0xa0).leave(10, MAIN, 1)
    program = traced(app)
    assert functions(program) == {"0x1": (1, None, None)}
    assert figures(program.rows("malloc"), "pid", "live_bytes") == {pid: 9}


@pytest.mark.parametrize("span, expected", [
    ("a:go,a:stop", (1, 2, 20)), ("a:go,a:stop,id", (2, 1, 80)), ("a:go,a:stop,text", (2, 1, 80)),
    ("a:go,a:go", (1, 2, 10))])
def test_spans_pair_by_thread_or_by_key(traced, span, expected):
    app = Application()
    for time, task, name, key in [(0, MAIN, "go", 1), (10, MAIN, "go", 2), (20, STRANGER, "go", 1),
                                  (30, MAIN, "stop", 1), (60, OTHER, "stop", 2), (70, OTHER, "stop", 3)]:
        app.event(time, task, f"a:{name}", id=key, text=f"key {key}")
    (row,) = traced(app).rows("spans", "--span", span)
    assert (row["count"], row["unended"], row["total_ns"]) == expected


def test_a_kernel_span_reads_a_key_that_nothing_else_does(traced):
    kernel = Kernel().at(0).switch(0, MAIN).event(0, "take", slot=1).at(5).event(0, "take", slot=2)
    program = traced(kernel.at(30).switch(0, STRANGER).event(0, "give", slot=1))
    assert figures(program.rows("spans", "--span", "take,give,slot"), "count", "total_ns") == {1: 30}
    assert "spans" in program.report("spans", "--span", "no,such")["trace"]["missing"]
    assert "take has no" in one_line(program.run("--span", "take,give,missing", status=1))


def test_trace_events_hold_states_calls_and_spans_cut_to_the_range(traced):
    done = traced(*beside_a_kernel()).run(
        "--format", "trace-event", "--span", "a:go,a:stop", "-p", 11, *between(80, 535))
    events = json.loads(done.stdout)["traceEvents"]
    slices = {(event["cat"], event["name"], round(1000 * event["ts"]), round(1000 * event["dur"]))
              for event in events if event["ph"] == "X"}
    assert slices == {("state", "running", 80, 40), ("state", "blocked", 120, 380),
                      ("state", "runnable", 500, 30), ("state", "running", 530, 5),
                      ("function", "0x1", 80, 455), ("lock", "lock 0x50", 100, 435),
                      ("syscall", "futex", 110, 425)}
    assert one(events, name="blocked")["args"] == {
        "syscall": "futex", "target": "mutex 0x50", "by": "app", "by_tid": 10}
    begin, end = one(events, ph="b"), one(events, ph="e")
    assert (begin["ts"], end["ts"], begin["id2"]) == (0.08, 0.535, end["id2"])
    assert one(events, name="thread_name", tid=11, pid=10)["args"] == {"name": "other"}


def test_optional_panels_are_in_all_only_when_fed(traced):
    assert {"functions", "tracepoints"} == {"functions", "tracepoints", "malloc", "locks", "spans", "stacks",
                                            "unfreed"} & set(traced(nested()).report("all"))


@pytest.mark.parametrize("arguments", [
    ("--span", "one"), ("--span", "a,,b"), ("--span", "a,b,c,d"), ("--log-level", "15"),
    ("--log-level", "loud"), ("--sysroot", "/nonexistent"), ("--format", "folded", "--report", "cputop"),
    ("--format", "trace-event", "--interval", "1s"), ("--format", "trace-event", "-t")])
def test_wrong_usage(lttngtop, arguments):
    one_line(lttngtop.run(*arguments, "--demo", status=2))
