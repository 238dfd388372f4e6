"""Panels, rows and time on the screen, held against the reports."""
import csv
import json
import re

import pytest

from harness import SOURCE
from screen import duration, until
from tracegen import IDLE, IDS, SLEEPING, Kernel, Task

MS = 1_000_000


def rows(*patterns):
    """Matches these in the first rows of a table, from the top down."""
    return r"\A(.*\n){6}" + "".join(f".*{pattern}.*\n" for pattern in patterns)


@pytest.fixture
def shifts(tmp_path):
    """In three seconds: early runs for the first, brief for 100 ms, and late for the last 1.5 s."""
    kernel = Kernel(contexts=IDS)
    early, brief, late = Task(30, "early"), Task(20, "brief"), Task(10, "late")
    kernel.at(0).switch(0, early).at(1000 * MS).switch(0, brief, SLEEPING)
    kernel.at(1100 * MS).switch(0, IDLE, SLEEPING).at(1500 * MS).switch(0, late)
    return kernel.at(3000 * MS).switch(0, IDLE, SLEEPING).write(tmp_path / "shifts")


def test_the_first_screen_says_who_was_busy(show, lttngtop, recording):
    report = lttngtop.report("cputop", recording("full"))
    busiest = report["cputop"][0]
    screen = show(recording("full"))
    screen.expect("lttngtop  lab", duration(report["trace"]["duration_ns"]) + "  whole",
                  r"^ CPU .*▇.* 0\[\|+ *\d+%\]", r"^ I/O .* 1\[\|+ *\d+%\]",
                  f"events {report['trace']['events']:,}")
    screen.expect(rows(f"{busiest['pid']} +spinner .*{duration(busiest['cpu_ns'])}"))


@pytest.mark.parametrize("size", [(80, 24), (200, 60)], ids=["80x24", "200x60"])
def test_each_panel_shows_its_report(show, lttngtop, recording, size):
    screen = show(recording("full"), size=size)
    for key, panel, name in zip("1234567890", [
        "cputop", "perftop", "iotop", "files", "sched", "syscalls", "disk", "irq", "net", "events"
    ], ["comm", "comm", "comm", "comm", "comm", "name", "device", "name", "interface", "name"]):
        report = lttngtop.rows(panel, recording("full"))
        screen.keys(key).expect(f" 1/{len(report)}$", rows(re.escape(report[0][name][:9])))


def test_function_keys_and_tab(show, recording):
    screen = show(recording("full"))
    for key, title in (("F3", "Perf"), ("F4", "I/O"), ("F2", "CPU"), ("Tab", "Perf"),
                       ("BTab", "CPU"), ("BTab", "List"), ("BTab", "Timeline")):
        screen.keys(key).expect(rf"\[{title}\]")


def test_a_panel_without_its_events_says_how_to_record_them(show, recording):
    show(recording("minimal")).keys("F4").expect("lttng enable-event")


def test_details(show, lttngtop, recording):
    screen = show(recording("full"), size=(120, 40))
    screen.select("name=pool").keys("Enter").expect(r"CPU ›\[pool \(148\)\]")
    for row in lttngtop.rows("cputop", "--threads", "-p", 148, recording("full")):
        screen.expect(f"{row['tid']} .*{duration(row['cpu_ns'])}")
    screen.keys("Escape").expect(r"\[CPU\]")
    screen.select("copier").keys("Enter").expect(r"/data/to\.bin .*107 KiB", "(?i)page.fault")


def test_stepping_and_zooming(show, shifts):
    screen = show(shifts)
    screen.keys("Right").expect("1.00 s of 3.00 s  paused", r"early +100\.0", absent="late")
    screen.keys("Right").expect(r"from \+1.000 s", r"late +50\.0", r"brief +10\.0")
    screen.keys("Left", "Left").expect("start of the trace")
    screen.keys("+").expect("500 ms of", r"from \+0.250 s")
    screen.keys(*"+" * 20).expect("1.00 us of", r"early +100\.0 .* 1.00 us")
    screen.keys("-").expect("2.00 us of")
    screen.keys("a").expect("whole", r"late +50\.0")


def test_playing_stops_at_the_end(show, shifts):
    screen = show("--interval", "2s", shifts)
    screen.keys("p").expect(r"from \+2.000 s", "paused")


def test_the_options_choose_the_first_screen(show, shifts):
    screen = show("--from", "0.9s", "--to", "1.6s", "--sort", "comm", "-n", "early,late", shifts)
    screen.expect("700 ms of", "only name=early,late")
    screen.expect(rows("early", "late"))


def test_typed_times_and_markers(show, shifts):
    screen = show(shifts)
    screen.enter("g", "later").expect("later.* is not", "Go to: later")
    screen.keys("Escape").expect("whole", absent="Go to:")
    screen.enter("g", "950ms+1ms").expect(r"early .* 1.00 ms")
    screen.keys("[").enter("g", "1s..1.025s").expect("25.0 ms of")
    screen.keys("]").expect(r"75.0 ms apart \(75,000,000 ns\)", "early .* 50.0 ms", "brief .* 25.0 ms")
    screen.keys("a").expect("whole")
    screen.keys("m").expect("75.0 ms of")
    screen.keys("M").expect("75.0 ms of", absent="apart")


def test_a_pinned_baseline(show, shifts):
    screen = show(shifts, size=(120, 24))
    screen.keys("Right", "b", "Right").expect("baseline 1.00 s", r"late .*\+50\.0", r"early .*-100\.0")
    screen.keys("b").expect("late", absent="baseline|early")


def test_a_second_trace_as_the_baseline(show, shifts, tmp_path):
    kernel = Kernel(contexts=IDS).at(0).switch(0, Task(77, "late"))
    before = kernel.at(3000 * MS).switch(0, IDLE, SLEEPING).write(tmp_path / "before")
    show("--baseline", before, shifts, size=(120, 24)).expect("second trace", r"late .*-50\.0")


def test_sorting(show, shifts):
    screen = show(shifts)
    screen.expect(rows("late", "early", "brief"))
    screen.keys("I").expect("CPU%▲")
    screen.expect(rows("brief", "early", "late"))
    screen.keys("<", "<").expect("PID▲")
    screen.expect(rows("late", "brief", "early"))
    screen.keys(">").expect("NAME▲")


def test_search_and_filter_as_you_type(show, shifts):
    screen = show(shifts)
    screen.keys("/").type("bri").expect_selected("brief")
    screen.keys("Escape").expect_selected("late")
    screen.enter("/", "l").keys("n").expect_selected("early")
    screen.keys("N").expect_selected("late")
    screen.keys("f").type("!late").expect("early", "brief", absent=r"10 +late")
    screen.type(" pid=30").keys("Enter").expect("filter !late pid=30", " 1/1$")
    screen.keys("Escape").expect("/3$")


def test_a_highlight_holds_across_panels(show, recording):
    screen = show(recording("full"))
    screen.select("copier").keys("Space").expect(r"^\* +153 +copier")
    screen.keys("F4").expect(r"\[I/O\]", r"^\* +153 +copier")
    screen.keys("T").expect(r"^ CPU 1 .*\n\*copier \(153\)")
    screen.keys("U").expect("Timeline", absent=r"^\*")


def test_threads_names_containers_and_the_tree(show, tmp_path):
    kernel = Kernel(contexts=(*IDS, "vtid", "vpid", "pid_ns"))
    shell, helper = Task(10, "shell"), Task(11, "helper", pid=10)
    first, second = (Task(tid, "job", ppid=10, vtid=tid - 19, pid_ns=4026532999) for tid in (20, 21))
    kernel.at(0).switch(0, shell).clone(shell, helper).clone(shell, first).clone(shell, second)
    for start, task in ((100, helper), (200, first), (500, second), (900, IDLE)):
        kernel.at(start * MS).switch(0, task, SLEEPING)
    screen = show(kernel.write(tmp_path))
    screen.expect(r"10 +shell .* 200 ms", absent="helper")
    screen.keys("t").expect(r"11 +helper .* 100 ms")
    screen.keys("G").expect(r"job .* 700 ms", "by name")
    screen.keys("c").expect(r"4026532999 .* 700 ms", "by container")
    screen.keys("O").expect("only container=4026532999", " 1/1$")
    screen.keys("O", "y").expect(r"10 +shell .*\n +21 +├ job .*\n +20 +└ job")
    screen.keys("v").expect(r"^ +2 +├ job", "VPID")


def test_several_hosts(show, tmp_path):
    for host, name in (("north", "polar"), ("south", "penguin")):
        kernel = Kernel(host=host).at(0).switch(0, Task(10, name))
        kernel.at(MS).switch(0, IDLE, SLEEPING).write(tmp_path / host)
    screen = show(tmp_path)
    screen.expect("north .* 10 +polar", "south .* 10 +penguin")
    screen.keys("H").expect("only host=north", "polar", absent="penguin")
    screen.keys("H").expect("only host=south", "penguin", absent="polar")
    screen.keys("H").expect("polar", "penguin", absent="only")


def test_the_mouse(show, shifts):
    screen = show(shifts, env={"TERM": "xterm-256color"})
    screen.click(*screen.find("NAME")).expect("NAME▲")
    screen.wheel(40, 10, down=True).expect_selected("late")
    screen.click(*screen.find("early")).expect_selected("early")
    screen.click(*screen.find("early")).expect(r"\[early \(30\)\]")
    screen.click(*screen.find("Back")).expect(r"\[CPU\]")
    left, ruler = screen.find("━")
    screen.drag(left + 15, left + 24, ruler).expect("1.20 s of", r"late +100\.0")
    screen.click(left, ruler).expect(r"from \+0.000 s", "early")
    screen.wheel(left, ruler, down=False).expect("500 ms of")
    screen.click(*screen.find("Sched")).expect(r"\[Sched\]")


def test_export(show, lttngtop, recording):
    screen = show(recording("full"))
    screen.enter("f", "rival").enter("g", "0s..1s").keys("I")
    screen.keys("x", "Enter").expect("wrote 2 rows to lttngtop-cputop.csv")
    wanted = [row for row in lttngtop.rows("cputop", "--to", "1s", recording("full"))
              if "rival" in row["comm"]][::-1]
    written = csv.DictReader(screen.read("lttngtop-cputop.csv").split("\n"))
    assert [int(row["cpu_ns"]) for row in written] == [row["cpu_ns"] for row in wanted]
    screen.enter("x", "out.json").expect("wrote 2 rows to out.json")
    assert json.loads(screen.read("out.json"))["cputop"] == wanted
    screen.enter("x", "out.json").expect("cannot create out.json: File exists")


def test_columns_and_order_persist(show, shifts, home):
    screen = show(shifts)
    screen.keys("r").select("key=pid").keys("Space").expect(r"\[ \] +PID")
    screen.select("key=comm").keys("s", "r").expect("NAME▲", absent="PID")
    assert screen.quit() == 0
    assert "version=1" in (home / "config/lttngtop/settings.ini").read_text()
    screen = show(shifts)
    screen.expect("NAME▲", absent="PID")
    screen.expect(rows("brief", "early", "late"))


def test_broken_settings_are_reported_and_kept(show, shifts, home):
    path = home / "config/lttngtop/settings.ini"
    path.parent.mkdir()
    path.write_text(text := "[settings]\nversion=1\n[cputop]\ndescending=perhaps\n")
    screen = show(shifts, size=(240, 24))
    screen.expect("settings.ini:4: descending must be true or false")
    screen.keys("I").expect("CPU%▲", "settings are not saved")
    assert screen.quit() == 0 and path.read_text() == text


def test_a_view_is_saved_and_reopened(show, shifts, tmp_path):
    screen = show(shifts, size=(120, 24))
    screen.keys("5", "t").enter("o", "name=*l*").enter("f", "ea").enter("g", "0.5s..2s").keys("[", "]")
    screen.enter("S", str(tmp_path / "view")).expect("saved")
    screen.keys("Home").expect("markers")
    again = show("--view", tmp_path / "view", size=(120, 24))
    again.expect(r"\[Sched\]", "markers")
    until(lambda: again.text() == screen.text(), again.text)


def test_a_broken_view_is_reported_and_kept(show, shifts, tmp_path):
    path = tmp_path / "view"
    path.write_text(text := f"[view]\nversion=1\ntraces={shifts}\nfrom=soon\n")
    screen = show("--view", path, size=(240, 24), wait=False)
    assert screen.status() == 1
    assert f"{path}:4: from must be a time" in screen.text()
    show(shifts, size=(240, 24)).enter("S", str(path)).expect("not overwriting .*view:4")
    assert path.read_text() == text


def test_the_manual_has_the_keys_of_the_help(show, shifts):
    screen = show(shifts, size=(160, 120))
    screen.keys("F1").expect("Quit$", "Mouse")
    shown = re.findall(r"^  (\S.{19}) (.+)$", screen.text().partition("[help]")[2].partition(" Mouse")[0],
                       re.MULTILINE)
    table = (SOURCE / "doc/screen.md").read_text().partition("## Keys")[2].partition("\n## ")[0]
    written = re.findall(r"^\| (`.*`) \| (.+) \|$", table, re.MULTILINE)
    assert len(shown) > 50
    assert [(keys.strip(), text) for keys, text in shown] == [
        (keys.replace("`", ""), text) for keys, text in written]
    page = (SOURCE / "doc/lttngtop.1").read_text().partition(".SH KEYS")[2].partition(".SH ")[0]
    page = page.replace("\\-", "-").replace("\\e", "\\")
    assert [(keys.strip(), text) for keys, text in shown] == re.findall(r"\.B (.*)\n(.*)", page)
