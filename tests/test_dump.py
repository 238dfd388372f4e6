"""-t: the events as text."""
import re
import subprocess

import pytest

from harness import HANG_SECONDS, one_line, truth
from tracegen import IDS, SLEEPING, Kernel, Task

LINE = re.compile(r"(?P<mark>[* ] )?(?P<time>\d\d:\d\d:\d\d\.\d{9}) \+(?P<delta>\d+\.\d{9}) (?P<host>\S+) "
                  r"\[(?P<cpu>[\d-]+)\] (?P<name>.*?) +(?P<pid>[\d-]+)/(?P<tid>[\d-]+) +(?P<what>.*)")


def lines(program, *arguments):
    return [LINE.fullmatch(line) or pytest.fail(line)
            for line in program.run("-t", *arguments).stdout.split("\n")[:-1]]


def events(program, *arguments):
    return [line["what"] for line in lines(program, *arguments)]


@pytest.fixture(params=[(), IDS], ids=["bare", "ids"])
def kernel(request, me):
    return Kernel(cpus=2, contexts=request.param).dump(0, {me: {1: "/log"}}).switch(0, me).at(1000)


def test_a_line_says_when_where_and_who(traced, kernel, me):
    kernel.close(me, 7).at(3500).close(me, 8)
    first, second = lines(traced(kernel), "--event", "close")
    assert second.group("host", "cpu", "name", "pid", "tid") == ("box", "0", "me", "10", "10")
    assert (first["delta"], second["delta"]) == ("0.000000000", "0.000002500")
    assert int(second["time"][-9:]) - int(first["time"][-9:]) == 2500


def test_calls_are_joined_with_results_errors_and_paths(traced, kernel, me):
    kernel.open(me, "/a", 3).open(me, "/missing", -2).get(me, 3, 5).put(me, 1, 6)
    opened, missing, read, written = events(traced(kernel))[-4:]
    assert opened.startswith("openat(") and opened.endswith(") = 3</a> <0.000000010>")
    assert missing.endswith(") = -2 ENOENT <0.000000010>")
    assert read == "read(fd = 3</a>, count = 1048576) = 5 <0.000000010>"
    assert written.startswith("write(fd = 1</log>, ")


def test_results_are_shown_for_what_they_are(traced, kernel, me):
    kernel.call(me, "brk", 0x1000, brk=0).call(me, "time", 1 << 31).numbered_call(me, 999, 5)
    results = [line.split(") = ")[1].split(" <")[0] for line in events(traced(kernel))[-3:]]
    assert results == ["0x1000", "2147483648", "5"]


def test_a_call_keeps_its_place_while_others_run(traced, kernel, me):
    other = Task(20, "other")
    kernel.enter(me, "read", fd=1, count=9).switch(0, other, SLEEPING).close(other, 4)
    kernel.at(2000).switch(0, me).leave(me, 9)
    shown = events(traced(kernel), "--event", "read,close")
    assert shown == ["read(fd = 1</log>, count = 9) = 9 <0.000001000>", "close(fd = 4) = 0 <0.000000010>"]


def test_a_long_call_is_resumed_later(traced, kernel, me):
    kernel.enter(me, "read", fd=1, count=9)
    for _ in range(17000):
        kernel.after(1).mark(1)
    kernel.leave(me, 9).enter(me, "pause")
    assert [line for line in events(traced(kernel), "--from", "1000ns") if "kfree" not in line] == [
        "read(fd = 1</log>, count = 9) <unfinished ...>",
        "<resumed> read(fd = 1</log>, count = 9) = 9 <0.000017000>",
        "pause() <unfinished ...>"]


def test_filters(traced, kernel, me):
    child, other = Task(11, "child", ppid=10), Task(20, "other")
    kernel.clone(me, child).close(me, 1).switch(0, child).close(child, 2).switch(0, other).close(other, 3)
    program = traced(kernel)

    def closers(*arguments):
        return [(line["mark"] or "") + line["name"] for line in lines(program, "--event", "close", *arguments)]

    assert closers("-p", 10) == closers("-n", "m*") == ["me"]
    assert closers("-p", 10, "-f") == closers("-n", "me", "-f") == ["me", "child"]
    assert closers("-p", "11,20") == ["child", "other"]
    assert closers("-a", "-n", "child") == ["  me", "* child", "  other"]
    assert closers("-p", 99) == []


def test_the_range_is_half_open_and_knows_what_came_before(traced, kernel, me):
    kernel.open(me, "/a", 3)
    for time in (2000, 3000, 4000):
        kernel.at(time).get(me, 3, time)
    assert events(traced(kernel), "--from", "3000ns", "--to", "4000ns") == [
        "read(fd = 3</a>, count = 1048576) = 3000 <0.000000010>"]
    assert "--from" in one_line(traced(kernel).run("-t", "--from", "2us", "--to", "1us", status=2))


def test_text_from_a_trace_stays_text(traced, kernel, me):
    evil = Task(30, "\x1b[2Jx\n")
    kernel.switch(0, evil).open(evil, "/\x1b]0;t\x07\n", 3).get(evil, 3, 1)
    program = traced(kernel)
    assert not re.search("[\x00-\x09\x0b-\x1f]", program.run("-t").stdout)
    assert r"3</\x1b]0;t" in events(program)[-1]


def test_every_event_of_a_recording_is_there(lttngtop, recording):
    trace = recording("full") / "trace"
    shown = events(lttngtop.on(trace))
    joined = [line for line in shown if re.match(r"\w+(\(\d+\))?\(.* <\d+\.\d{9}>$", line)]
    assert len(shown) + len(joined) == lttngtop.report("events", trace)["trace"]["events"]


def test_the_results_add_up_to_the_workloads_bytes(lttngtop, recording):
    actor = truth(recording("full"))["pinger"]
    shown = events(lttngtop.on(recording("full") / "trace"), "-p", actor["pid"], "--event", "read")
    assert sum(int(re.search(r"\) = (\d+)", line)[1]) for line in shown) == sum(
        target["read"] for target in actor["io"].values())


def test_losses_are_marked(lttngtop, recording):
    done = lttngtop.run("-t", recording("lossy") / "trace")
    counts = re.findall(r"--- \D*([\d,]+) events", done.stdout)
    assert sum(int(count.replace(",", "")) for count in counts) == 22425
    assert "22,425" in done.stderr


def test_output_goes_to_a_file(lttngtop, tmp_path):
    assert lttngtop.run("-t", "--demo", "-o", tmp_path / "dump").stdout == ""
    assert (tmp_path / "dump").read_text() == lttngtop.run("-t", "--demo").stdout
    assert "No space" in one_line(lttngtop.run("-t", "--demo", "-o", "/dev/full", status=1))


def test_a_closed_pipe_ends_it_quietly(lttngtop):
    with subprocess.Popen(lttngtop.command("-t", "--demo"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(HANG_SECONDS), process.stderr.read()) == (0, b"")
