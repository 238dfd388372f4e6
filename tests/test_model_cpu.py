"""CPU time and perf counters, on built traces."""
import pytest

from harness import between, figures, one
from tracegen import DEAD, IDLE, IDS, SLEEPING, Channel, Kernel, Task

ANY_CONTEXTS = pytest.mark.parametrize(
    "contexts", [(), IDS, ("tid",), ("procname",), ("vpid", "vtid")], ids=lambda names: "+".join(names) or "none")


def two_tasks(contexts=()):
    """10 runs in [0, 300) and [700, 900), 20 in [300, 600); the trace ends at 1000."""
    kernel, a, b = Kernel(contexts=contexts), Task(10, "a"), Task(20, "b")
    kernel.at(0).switch(0, a).at(300).switch(0, b).at(600).switch(0, IDLE, SLEEPING)
    return kernel.at(700).switch(0, a).at(900).switch(0, IDLE, SLEEPING).at(1000).mark()


def cpu_times(report):
    return figures(report["trace"]["cpus"], "cpu", ("busy_ns", "idle_ns", "unknown_ns"))


@ANY_CONTEXTS
def test_time_is_the_sum_of_slices_and_idle_has_no_row(traced, contexts):
    report = traced(two_tasks(contexts)).report("cputop", "--threads")
    assert figures(report["cputop"], "tid", ("comm", "cpu_ns", "switches")) == {
        10: ("a", 500, 2), 20: ("b", 300, 1)}
    assert cpu_times(report) == {0: (800, 200, 0)}


def test_the_summary_tells_the_span(traced):
    summary = traced(two_tasks()).report("cputop")["trace"]
    assert summary["begin"] == "2023-11-14T22:13:20.000000000Z"
    assert (summary["events"], summary["lost_events"], summary["duration_ns"]) == (6, 0, 1000)
    assert not summary["incomplete"]


@pytest.mark.parametrize("begin, end, expected", [
    (0, 1, {10: 1}), (299, 301, {10: 1, 20: 1}), (300, 600, {20: 300}), (600, 700, {}),
    (100, 200, {10: 100}), (250, 5000, {10: 250, 20: 300})])
def test_a_range_takes_the_part_of_a_slice_inside_it(traced, begin, end, expected):
    assert traced(two_tasks()).threads("cputop", "cpu_ns", *between(begin, end)) == expected


def test_ranges_are_half_open(traced):
    trace = traced(two_tasks())
    assert trace.threads("cputop", "switches", *between(0, 300)) == {10: 1}
    assert trace.threads("cputop", "switches", *between(300, 700)) == {20: 1}


def test_intervals_start_at_the_first_event(traced):
    kernel = Kernel().at(1234).switch(0, Task(10, "a")).after(250).switch(0, IDLE)
    reports = traced(kernel).reports("cputop", "--interval", "100ns")
    assert [one(report["cputop"])["cpu_ns"] for report in reports] == [100, 100, 50]
    assert [report["trace"]["begin"][-5:] for report in reports] == ["1234Z", "1334Z", "1434Z"]


def test_an_event_on_the_last_boundary_is_in_an_interval(traced):
    reports = traced(two_tasks()).reports("events", "--interval", "500ns")
    assert sum(report["trace"]["events"] for report in reports) == 6


def test_a_process_adds_up_its_threads_and_100_percent_is_one_cpu(traced):
    kernel = Kernel(cpus=2, contexts=IDS)
    kernel.switch(0, Task(10, "main")).switch(1, Task(11, "helper", pid=10))
    kernel.at(500).switch(1, IDLE).at(1000).switch(0, IDLE)
    row = one(traced(kernel).rows("cputop"))
    assert (row["pid"], row["comm"], row["cpu_ns"], row["cpu_percent"]) == (10, "main", 1500, 150)


def test_the_first_slice_is_of_the_thread_that_leaves_and_the_last_runs_to_the_end(traced):
    kernel = Kernel(cpus=2).running(1, Task(10, "early")).mark(0)
    kernel.at(400).switch(1, Task(20, "late")).at(1000).mark(0)
    assert traced(kernel).threads("cputop", "cpu_ns") == {10: 400, 20: 600}


@pytest.mark.parametrize("told_by", ["context", "state dump"])
def test_a_thread_that_never_switches_counts_when_the_trace_names_it(traced, told_by):
    kernel, hog = Kernel(cpus=2, contexts=IDS * (told_by == "context")), Task(10, "hog")
    kernel.running(1, hog).switch(0, Task(20, "other")).at(100)
    if told_by == "context":
        kernel.mark(hog)
    else:
        kernel.dump(0, {hog: {}})
    kernel.at(1000).switch(0, IDLE)
    assert traced(kernel).threads("cputop", "cpu_ns") == {10: 1000, 20: 1000}


def test_a_cpu_that_never_says_who_runs_is_unknown(traced):
    kernel = Kernel(cpus=2).running(1, Task(10, "hog")).switch(0, Task(20, "other"))
    report = traced(kernel.at(500).mark(1).at(1000).switch(0, IDLE)).report("cputop", "--threads")
    assert cpu_times(report) == {0: (1000, 0, 0), 1: (0, 0, 1000)}
    assert figures(report["cputop"], "tid", "cpu_ns") == {20: 1000}


def test_a_cpu_counts_only_while_its_stream_lasts(traced):
    kernel = Kernel(cpus=3).switch(0, Task(10, "whole")).switch(1, Task(20, "unplugged"))
    kernel.switch(2, Task(30, "overwritten")).at(300).offline(1).at(600).overwrite(2)
    kernel.at(800).switch(2, IDLE).at(1000).switch(0, IDLE)
    report = traced(kernel).report("cputop", "--threads")
    assert figures(report["cputop"], "tid", "cpu_ns") == {10: 1000, 20: 300, 30: 200}
    assert cpu_times(report) == {0: (1000, 0, 0), 1: (300, 0, 700), 2: (200, 200, 600)}


def test_time_before_a_switch_from_the_wrong_thread_is_unknown(traced):
    kernel = Kernel().switch(0, Task(10, "a")).running(0, Task(20, "b"))
    kernel.at(400).switch(0, Task(30, "c")).at(1000).switch(0, IDLE)
    report = traced(kernel).report("cputop", "--threads")
    assert figures(report["cputop"], "tid", "cpu_ns") == {30: 600}
    assert cpu_times(report) == {0: (600, 0, 400)}
    assert report["trace"]["oddities"]["missing_switch"] == 1


def test_figures_stay_exact_over_days(traced):
    day = 86_400 * 10**9
    kernel = Kernel().switch(0, Task(10, "a")).at(200 * day + 1).switch(0, IDLE)
    assert traced(kernel).threads("cputop", "cpu_ns") == {10: 200 * day + 1}


def counters(trace, *options):
    return figures(trace.rows("perftop", "--threads", *options), "tid", "counters")


@pytest.mark.parametrize("ids", [(), IDS], ids=["bare", "ids"])
def test_a_counters_growth_goes_to_whoever_ran_on_that_cpu(traced, ids):
    kernel, a, b = Kernel(cpus=2, contexts=(*ids, "perf_cpu_cycles")), Task(10, "a"), Task(20, "b")
    kernel.count(0, perf_cpu_cycles=10**12).count(1, perf_cpu_cycles=5).switch(0, a).switch(1, b)
    kernel.at(100).count(0, perf_cpu_cycles=7).mark(a)
    kernel.at(200).count(0, perf_cpu_cycles=20).switch(0, IDLE)
    kernel.at(300).count(1, perf_cpu_cycles=300).switch(1, a)
    kernel.at(400).count(0, perf_cpu_cycles=9999).switch(0, b)
    kernel.at(500).count(1, perf_cpu_cycles=4000).switch(1, IDLE)
    trace = traced(kernel)
    assert counters(trace) == {10: {"cycles": 4027}, 20: {"cycles": 300}}
    assert counters(trace, *between(0, 150))[10] == {"cycles": 7}


@pytest.mark.parametrize("contexts, names", [
    (["perf_cpu_page_fault", "perf_thread_cycles", "perf_cache_misses", "perf_cpu_raw_r0013c_mine"],
     ["page_fault", "cycles", "cache_misses", "raw_r0013c_mine"]),
    (["perf_cpu_cycles", "perf_thread_cycles"], ["cpu_cycles", "thread_cycles"]),
])
def test_counter_names_drop_their_prefixes_unless_they_clash(traced, contexts, names):
    kernel = Kernel(contexts=contexts).switch(0, Task(10, "a")).at(10).mark()
    kernel.count(0, **{context: number for number, context in enumerate(contexts, 1)})
    expected = {name: number for number, name in enumerate(names, 1)}
    assert counters(traced(kernel.at(100).switch(0, IDLE))) == {10: expected}


@pytest.mark.parametrize("first", [(), ["perf_cpu_cycles"]], ids=["second", "both"])
def test_a_counter_in_a_second_channel_counts_once_and_to_a_threads_end(traced, first):
    kernel = Kernel(channels=[Channel(contexts=first), Channel(["sched_switch"], ["perf_cpu_cycles"], lag=1)])
    kernel.switch(0, Task(10, "a")).at(100).count(0, perf_cpu_cycles=7).switch(0, Task(20, "b"), DEAD)
    kernel.at(200).count(0, perf_cpu_cycles=30).switch(0, IDLE)
    assert counters(traced(kernel)) == {10: {"cycles": 7}, 20: {"cycles": 30}}


def test_a_counter_that_fails_for_a_while_invents_nothing(traced):
    kernel = Kernel(contexts=["perf_cpu_cycles"]).count(0, perf_cpu_cycles=10**9).switch(0, Task(10, "a"))
    kernel.at(10).count(0, perf_cpu_cycles=5).mark()
    kernel.at(20).count(0, perf_cpu_cycles=-10**9 - 5).mark()
    kernel.at(30).count(0, perf_cpu_cycles=10**9 + 8).mark()
    kernel.at(40).count(0, perf_cpu_cycles=2).switch(0, IDLE)
    assert 7 <= counters(traced(kernel))[10]["cycles"] <= 10
