"""From a slow moment to its cause: why, latencies, the timeline, events, and the flame graph."""
import csv
import json
import re

import pytest

from harness import SOURCE
from screen import duration, until
from tracegen import IDLE, IDS, SLEEPING, Kernel, Task
from ustgen import Application

MS = 1_000_000


@pytest.fixture
def chain(tmp_path):
    """In one second front waits for back, which waits for a disk and then behind hog for the CPU."""
    kernel = Kernel(contexts=IDS)
    front, back, hog = Task(10, "front"), Task(20, "back"), Task(30, "hog")
    kernel.at(0).switch(0, front).open(front, "/run/answers", 3)
    for _ in range(9):
        kernel.after(MS).get(front, 3, 1)
    kernel.at(100 * MS).enter(front, "read", fd=3, count=1).switch(0, back, SLEEPING)
    kernel.open(back, "/srv/table", 4)
    kernel.at(200 * MS).enter(back, "read", fd=4, count=1).switch(0, hog, SLEEPING)
    with kernel.at(500 * MS).irq(0, 11, "ahci"):
        kernel.wake(0, back)
    kernel.at(700 * MS).switch(0, back, SLEEPING).leave(back, 1)
    kernel.at(800 * MS).enter(back, "write", fd=5, count=1).wake(back, front)
    kernel.leave(back, 1).switch(0, front, SLEEPING).leave(front, 1)
    kernel.at(900 * MS).call(front, "close", -9, fd=77)
    return kernel.at(1000 * MS).switch(0, IDLE, SLEEPING).write(tmp_path / "chain")


def test_a_chain_of_waits_is_walked_to_its_cause_and_back(show, chain):
    screen = show(chain)
    screen.select("front").keys("w").expect(
        r"front \(10\) lived 1.00 s", "running 300 ms", "blocked 700 ms",
        r"700 ms +70.0% +blocked in read on /run/answers, woken by back \(20\) ›")
    screen.keys("Enter").expect(
        r"why front \(10\) ›\[why back \(20\)\]", "700 ms of 1.00 s",
        r"300 ms .* blocked in read on /srv/table, woken by .*ahci[^›]*$",
        r"200 ms .* runnable behind hog \(30\) ›", absent="woken by hog")
    screen.select("hog").keys("Enter").expect(r"\[why hog \(30\)\]", "200 ms +100.0% +running")
    screen.keys("Escape").expect("700 ms of 1.00 s")
    screen.expect_selected("behind hog")
    screen.keys("BSpace").expect(r"\[why front \(10\)\]", "whole")


def test_why_agrees_with_its_report(show, lttngtop, recording):
    screen = show(recording("full"), size=(200, 60)).select("rival-a").keys("w")
    rows = lttngtop.rows("why", "-p", 145, recording("full"))
    screen.expect(f"lived {duration(sum(row['ns'] for row in rows))}", f" 1/{len(rows)}$",
                  *(f"{duration(row['ns'])} .* {row['state']}" for row in rows[:10]))


def test_a_worst_case_leads_to_its_moment_and_its_cause(show, chain):
    screen = show(chain).keys("6")
    screen.expect(r"\[Syscalls\]", "read")
    screen.select("read").keys("Enter").expect(
        r"\[latency of read\]", "11 in all +median 10 ns .*max 700 ms", "█.*\n.*╵",
        r"front .*700 ms.*\n.*back .*500 ms")
    screen.keys("Down", "Enter").expect(
        r"\[timeline back \(20\)\]", "750 ms of",
        r"\+0.200 s back \(20\) is blocked in read on /srv/table, until .*ahci")
    screen.keys("Escape", "w").expect("500 ms of", r"back \(20\) lived 500 ms", absent="running")


def test_the_timeline_reads_without_colour(show, chain):
    screen = show(chain, env={"NO_COLOR": "1"}).keys("T")
    screen.expect(r"^ CPU 0 +▏front▏back ▏hog {26}▏back ▏front$",
                  r"^ front \(10\) +▇{6}.─{40}.▇{12}$", r"^ back \(20\) .{15}▇{5}.─{17}.▒{11}▇{6}")
    screen.enter("g", "0.6s").expect(r"\+0.600 s CPU 0 runs hog \(30\)", "whole")
    screen.keys("[", *"." * 9).expect(r"CPU 0 runs back \(20\)")
    screen.keys("]").expect("markers 1[35].* ms apart", "1[35]. ms of")
    screen.keys("a", "w").expect(r"\[why back \(20\)\]")


def test_the_event_list_filters_and_shares_the_cursor(show, chain):
    screen = show(chain).keys("e")
    screen.expect(r"10 front +syscall_entry_openat")
    screen.enter("f", "task=back event=syscall_entry_*").expect("fd = 4", absent="front")
    screen.enter("f", "ret<0").expect(r"syscall_exit_close +ret = -9", absent="syscall_exit_read")
    screen.enter("f", "cpu=1").expect("Nothing in this range passes the filter")
    screen.keys("Escape").expect("syscall_entry_openat")
    screen.enter("/", "ahci").expect(r"─ irq_handler_entry .*\+0.500000000 s", 'name = "ahci"')
    screen.keys("T").expect(r"\+0.500 s CPU 0 runs hog")
    screen.enter("g", "0.89s").keys("e").expect("─ syscall_entry_close")
    screen.enter("f", "fd=4").keys("x", "Enter").expect("wrote 1 row ")
    (row,) = csv.DictReader(screen.read("lttngtop-list.csv").split("\n"))
    assert (row["comm"], row["event"]) == ("back", "syscall_entry_read")


def test_the_event_list_scrolls_and_searches_beyond_what_it_holds(show, tmp_path):
    kernel, task = Kernel(contexts=IDS, packet_size=16384), Task(10, "counter")
    kernel.at(0).running(0, task)
    for number in range(20_000):
        kernel.at(number // 3 * 1000).enter(task, "close", fd=number)
    screen = show(kernel.write(tmp_path), size=(80, 112)).keys("e")
    screen.expect("^ fd = 0$")
    for page in range(1, 12):
        screen.keys("NPage").expect(f"^ fd = {100 * page}$")
    screen.keys("End").expect("^ fd = 19999$")
    for page in range(1, 12):
        screen.keys("PPage").expect(f"^ fd = {19999 - 100 * page}$")
    numbers = [int(number) for number in re.findall(r"close +fd = (\d+)", screen.text())]
    assert numbers == list(range(numbers[0], numbers[0] + 100))
    screen.keys("Home").expect("^ fd = 0$")
    screen.enter("/", "fd=7000,15001").expect("^ fd = 7000$")
    screen.keys("n").expect("^ fd = 15001$")
    screen.keys("n").expect("no later event")
    screen.keys("N").expect("^ fd = 7000$")


def test_a_row_of_the_events_panel_lists_its_events(show, chain):
    screen = show(chain).keys("0")
    screen.expect("irq_handler_entry")
    screen.select("irq_handler_entry").keys("Enter").expect("FIELDS", "ahci", absent="sched_")


def test_optional_tabs_come_with_their_events(show, recording):
    show(recording("full"), size=(200, 24)).expect("Timeline", absent="(?i)malloc")
    screen = show(recording("with-ust")).keys("BTab", "BTab", "BTab")
    screen.expect(r"\[Malloc\]", "tmux")
    screen.keys("Enter").expect(r"\[unfreed by tmux", "4.00 KiB")


def test_the_flame_graph(show, tmp_path):
    main, app = Task(10, "app"), Application()
    app.enter(0, main, 1).enter(0, main, 2).enter(100, main, 3).leave(300, main, 3)
    app.leave(500, main, 2).enter(500, main, 3).leave(750, main, 3).leave(1000, main, 1)
    screen = show(app.write(tmp_path / "app"))
    screen.expect(r"\[Functions\]", "0x2")
    screen.keys("Enter").expect(r"^▏0x1\n▏0x2 {36}▏0x3\n▏0x3$", r"500 ns +50.0% +300 ns +││ 0x2")
    screen.keys("x", "Enter").expect("wrote")
    assert screen.read("lttngtop-stacks.folded").split("\n") == [
        "0x1 250", "0x1;0x2 300", "0x1;0x2;0x3 200", "0x1;0x3 250"]
    screen.select("0x2").keys("Enter").expect(r"\[0x2\]", "^▶0x2\n▏0x3$", absent="0x1")


def test_the_timeline_is_exported_for_perfetto(show, chain):
    screen = show(chain).enter("g", "0.5s..0.7s").keys("T", "x", "Enter")
    screen.expect("wrote lttngtop-timeline.json")
    events = json.loads(screen.read("lttngtop-timeline.json"))["traceEvents"]
    assert {(event["pid"], event["name"], event["dur"]) for event in events
            if event.get("cat") == "state"} == {
        (10, "blocked", 200_000), (20, "runnable", 200_000), (30, "running", 200_000)}


def test_the_tutorial(show):
    """Each `keys` block of the tutorial is typed, and the screen then holds the block after it."""
    text = (SOURCE / "doc/tutorial.md").read_text()
    steps = re.findall(r"<!-- keys: (.*?) -->\s*```text\n(.*?)```", text, re.DOTALL)
    assert len(steps) >= 4
    screen = show("--demo")
    for keys, picture in steps:
        for key in keys.split():
            screen.keys(key).expect("lttngtop")
        wanted = [line.rstrip() for line in picture.splitlines()]
        until(lambda: all(line in screen.lines() for line in wanted), screen.text)
