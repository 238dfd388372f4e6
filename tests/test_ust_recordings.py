"""The application panels, on the lab's recording and on other people's."""
import json

import pytest

from harness import one, total


def test_with_ust(lttngtop, recording):
    report = lttngtop.report("malloc", recording("with-ust"))
    assert report["trace"]["events"] == 71945
    calls = [row["calls"] for row in report["malloc"]]
    assert [total(calls, name) for name in ("malloc", "calloc", "realloc", "free")] == [244, 20, 26, 118]
    assert {row["comm"] for row in report["malloc"]} == {"tmux", "perf"}


def test_memory(lttngtop, recording):
    rows = lttngtop.rows("malloc", recording("memory"))
    assert total(rows, "allocations") == total(rows, "frees") == 164028


@pytest.mark.parametrize("variant, events", [("", 4977), ("-fast", 5161)])
def test_cyg_profile(lttngtop, recording, variant, events):
    report = lttngtop.report("functions,tracepoints", recording("cyg-profile") / f"glxgears-cyg-profile{variant}")
    assert report["trace"]["events"] == events
    entries = one(report["tracepoints"], name=f"lttng_ust_cyg_profile{variant.replace('-', '_')}:func_entry")
    assert total(report["functions"], "calls") == entries["count"]
    main = one(report["functions"], name="0x40472b")
    assert total(report["functions"], "self_ns") == main["total_ns"] == report["trace"]["duration_ns"]


def test_ros2(lttngtop, recording):
    program = lttngtop.on(recording("ros2"))
    report = program.report("tracepoints,spans", "--span", "ros2:callback_start,ros2:callback_end,callback")
    assert total(report["tracepoints"], "count") == 99338
    assert {row["provider"] for row in report["tracepoints"]} == {"ros2", "dds"}
    assert report["spans"][0]["count"] == total(report["tracepoints"], "count", name="ros2:callback_end")
    chosen = program.rows("tracepoints", "--event", "dds:*")
    assert total(chosen, "count") == total(report["tracepoints"], "count", provider="dds")


def test_exported_slices_nest_and_add_up(lttngtop, recording):
    program = lttngtop.on(recording("full") / "trace")
    events = json.loads(program.run("--format", "trace-event").stdout)["traceEvents"]
    slices = sorted((event["pid"], event["tid"], round(1000 * event["ts"]), round(1000 * event["dur"]),
                     event["name"]) for event in events if event["ph"] == "X")
    for before, after in zip(slices, slices[1:]):
        assert before[:2] != after[:2] or before[2] + before[3] <= after[2]
    running = sum(length for *_, length, name in slices if name == "running")
    assert running == total(program.rows("cputop"), "cpu_ns")
