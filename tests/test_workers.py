"""Workers that die, signals while loading, and traces of awkward shapes."""
import contextlib
import os
import pathlib
import re
import signal
import subprocess
import time

import pytest

from bench import shapes
from harness import HANG_SECONDS, json_lines, total


def until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def proc(pid, name):
    try:
        return pathlib.Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def decoders_of(process):
    assert process.poll() is None, "it ended before a worker was seen"
    children = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True).stdout.split()
    return [int(pid) for pid in children if "babeltrace-plugin" in proc(pid, "maps")]


@contextlib.contextmanager
def loading(program):
    """Gives a report's process, stopped in the middle of its trace, and its workers' ids."""
    command = program.command("--report", "all", "--threads", "--format", "json", "--jobs", 2)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        def step():
            process.send_signal(signal.SIGCONT)
            time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            return decoders_of(process)

        try:
            yield process, until(step)
        finally:
            process.kill()


def finish(process):
    process.send_signal(signal.SIGCONT)
    return process.communicate(timeout=HANG_SECONDS)


def gone(pid):
    return "State:\tZ" in (proc(pid, "status") or "State:\tZ")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGABRT], ids=lambda number: number.name)
def test_a_killed_worker_gives_the_right_answer_or_an_honest_one(lttngtop, large, number):
    trace = lttngtop.on(large)
    expected = trace.everything("--no-cache")
    with loading(trace) as (process, workers):
        os.kill(workers[0], number)
        output, messages = finish(process)
    (report,) = json_lines(output)
    if process.returncode == 0:
        assert report == expected
    else:
        assert process.returncode == 3 and report["trace"]["damaged"] and "chan0_" in messages
    assert trace.everything() == expected, "the accident is not in the cache"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_while_loading_leaves_no_worker_and_no_half_cache(lttngtop, large, home, number):
    trace = lttngtop.on(large)
    with loading(trace) as (process, workers):
        process.send_signal(number)
        output, _ = finish(process)
    assert process.returncode != 0 and output == ""
    until(lambda: all(map(gone, workers)))
    assert number == signal.SIGKILL or list((home / "tmp").iterdir()) == []
    assert trace.everything() == trace.everything("--no-cache")


@pytest.mark.parametrize("shape, scale, panel, rows", [
    ("streams", 0.25, "cputop", 64), ("processes", 0.4, "cputop", 40_001), ("paths", 0.03, "files", 30_000),
    ("sparse", 0.1, "cputop", 20), ("chunks", 0.1, "cputop", 20)])
def test_awkward_shapes_with_few_descriptors(lttngtop, tmp_path, shape, scale, panel, rows):
    events = shapes.generate(shape, tmp_path, scale)
    report = lttngtop.under("prlimit", "--nofile=100").report(f"{panel},events", tmp_path)
    assert (len(report[panel]), total(report["events"], "count"), report["trace"]["incomplete"]) == (rows, events, False)


def test_more_streams_than_a_process_may_have_files(lttngtop, tmp_path):
    events = shapes.generate("streams", tmp_path, 0.2)
    report = lttngtop.under("prlimit", "--nofile=40").report("events", "--jobs", 1, tmp_path)
    assert report["trace"]["events"] == events


def test_the_screen_outlives_its_decoders(lttngtop, large, show):
    """The trace may be read before a decoder can be caught, so it is opened until one is."""
    def catch():
        screen = show("--no-cache", "--jobs", 2, large, size=(120, 30), wait=False)
        kill = ["pkill", "-KILL", "-P", str(screen.pid()), "lttngtop-worker"]
        while not re.search(done, screen.text()):
            if subprocess.run(kill).returncode == 0:
                return screen
        return None

    done = f"events {lttngtop.report('events', large)['trace']['events']:,}"
    screen = until(catch)
    screen.expect(done)
    screen.keys("F1").expect("Looking closer")
    assert screen.quit() == 0 and screen.is_restored()
