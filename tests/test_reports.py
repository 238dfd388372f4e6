"""Formats, sorting, ranges and the other options of --report."""
import csv
import datetime
import io
import os
import pty
import subprocess

import pytest

from harness import HANG_SECONDS, figures, json_lines, one, one_line, truth
from tracegen import IDLE, IDS, Kernel, Task

KEYS = {
    "cputop": "host pid comm cpu_ns switches", "perftop": "host pid comm counters",
    "iotop": "host pid comm read_bytes write_bytes", "files": "host pid comm path kind read_bytes write_bytes",
    "sched": "host pid comm wait_ns max_wait_ns", "syscalls": "host name calls errors total_ns max_ns",
    "disk": "host device", "irq": "host cpu name", "net": "host interface", "events": "host name count"}


@pytest.fixture
def full(lttngtop, recording):
    return lttngtop.on(recording("full"))


def csv_rows(trace, panel, *options):
    return list(csv.DictReader(io.StringIO(trace.run("--report", panel, "--format", "csv", *options).stdout, newline="")))


def test_json_is_one_ascii_line_with_every_promised_key(full):
    text = full.run("--report", "all", "--format", "json").stdout
    assert text.isascii() and text.count("\n") == 1
    (report,) = json_lines(text)
    assert report["trace"].keys() >= {"events", "lost_events", "begin", "duration_ns"}
    for panel, keys in KEYS.items():
        assert report[panel] and all(row.keys() >= set(keys.split()) for row in report[panel]), panel
    assert all("tid" in row for row in full.rows("cputop", "--threads"))


@pytest.mark.parametrize("panel", KEYS)
def test_the_formats_hold_the_same_rows(full, panel):
    rows, lines = full.rows(panel), csv_rows(full, panel)
    assert len(rows) == len(lines)
    for row, line in zip(rows, lines):
        for key, value in {**row, **row.get("counters", {})}.items():
            if value is None or isinstance(value, int):
                assert line[key] == ("" if value is None else str(value)), key
    text, shorter = (full.run("--report", panel, "--limit", limit).stdout for limit in (len(rows), 1))
    assert text.count("\n") - shorter.count("\n") in (len(rows) - 1, len(rows) - 2)


def test_csv_with_intervals_is_one_table(full):
    lines = csv_rows(full, "cputop", "--interval", "1s")
    reports = full.reports("cputop", "--interval", "1s")
    assert [(line["begin"], int(line["cpu_ns"])) for line in lines] == [
        (report["trace"]["begin"], row["cpu_ns"]) for report in reports for row in report["cputop"]]


def test_rows_are_sorted_and_limited(full):
    rows = full.rows("cputop")
    assert rows[0]["comm"] == "spinner"
    assert [row["cpu_ns"] for row in rows] == sorted((row["cpu_ns"] for row in rows), reverse=True)
    assert full.rows("cputop", "--limit", 3) == rows[:3]
    assert [row["switches"] for row in full.rows("cputop", "--sort", "switches", "--limit", 5)] == sorted(
        (row["switches"] for row in rows), reverse=True)[:5]
    assert [row["pid"] for row in full.rows("cputop", "--sort", "pid")] == sorted(row["pid"] for row in rows)


def test_a_sort_column_applies_to_the_panels_that_have_it(full):
    report = full.report("cputop,iotop", "--sort", "read_bytes")
    assert report["cputop"] == full.rows("cputop")
    assert report["iotop"][0]["read_bytes"] == max(row["read_bytes"] for row in report["iotop"])


@pytest.fixture
def ten_seconds(traced):
    """From 22:13:20 UTC on 14 November 2023, with task N running in the Nth second."""
    kernel = Kernel()
    for second in range(10):
        kernel.at(second * 10**9).switch(0, Task(100 + second, "task"))
    return traced(kernel.at(10 * 10**9).switch(0, IDLE))


@pytest.mark.parametrize("zone, begin, end", [
    ("UTC", "1.5s", "2250ms"), ("UTC", "1.5", "2250000us"), ("UTC", "22:13:21.5", "22:13:22.25"),
    ("UTC", "2023-11-14T22:13:21.5", "2023-11-14 22:13:22.250000000"),
    ("EAST-3", "01:13:21.5", "2023-11-15 01:13:22.25"), ("EAST-3", "2023-11-14T22:13:21.5Z", "2023-11-14T17:13:22.25-05:00")])
def test_ways_to_write_a_time(ten_seconds, zone, begin, end):
    report = ten_seconds.report("cputop", "--threads", "--from", begin, "--to", end, env={"TZ": zone})
    assert figures(report["cputop"], "tid", "cpu_ns") == {101: 500_000_000, 102: 250_000_000}
    assert report["trace"]["duration_ns"] == 750_000_000
    assert datetime.datetime.fromisoformat(report["trace"]["begin"][:23]) == datetime.datetime(2023, 11, 14, 22, 13, 21, 500_000)


def test_an_interval_without_events_is_still_reported(ten_seconds):
    reports = ten_seconds.reports("cputop", "--threads", "--interval", "250ms", "--from", "3s", "--to", "4s")
    assert [figures(report["cputop"], "tid", "cpu_ns") for report in reports] == [{103: 250_000_000}] * 4


def test_a_range_that_ends_before_it_begins_is_refused(ten_seconds):
    one_line(ten_seconds.run("--report", "cputop", "--from", "2s", "--to", "1s", status=2))


def test_what_the_trace_cannot_tell_is_not_zero(ten_seconds):
    assert {row["pid"] for row in ten_seconds.rows("cputop")} == {None}
    assert {line["pid"] for line in csv_rows(ten_seconds, "cputop")} == {""}
    lines = [line.split() for line in ten_seconds.run("--report", "cputop").stdout.splitlines() if " task " in line]
    assert [words[0] for words in lines] == ["-"] * 10


def test_odd_names_are_exact_in_json(full, recording):
    report = full.report("cputop,files", "-p", truth(recording("full"))["odd"]["pid"])
    assert one(report["cputop"])["comm"] == '=é\033[31m,"日\ufffd'
    assert one(report["files"], write_bytes=10)["path"] == '/data/naïve \033[2J,"x"\n.txt'


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
@pytest.mark.parametrize("form", ["text", "csv"])
def test_odd_names_are_harmless(full, form, locale):
    text = full.run("--report", "files", "--format", form, "--limit", 1000, env={"LC_ALL": locale}).stdout
    assert "[31m" in text and "[2J" in text
    assert all(character.isprintable() or character in "\r\n" for character in text)
    assert not any(line.startswith(".txt") for line in text.splitlines())
    if form == "text":
        assert text.isascii() == (locale == "C")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)"])
def test_a_spreadsheet_takes_no_name_for_a_formula(traced, name):
    kernel = Kernel(contexts=IDS).switch(0, Task(10, name)).at(5).switch(0, Task(20, 'a,"b"')).at(6).switch(0, IDLE)
    assert [line["comm"] for line in csv_rows(traced(kernel), "cputop")] == ["'" + name, 'a,"b"']


def test_output_goes_to_a_file(full, tmp_path):
    assert full.run("--report", "cputop", "-o", tmp_path / "report").stdout == ""
    assert (tmp_path / "report").read_text() == full.run("--report", "cputop").stdout


@pytest.mark.parametrize("path", ["/dev/full", "/nonexistent/report"])
def test_output_that_cannot_be_written_is_an_error(full, path):
    assert path in one_line(full.run("--report", "all", "-o", path, status=1))


def test_a_closed_pipe_ends_a_report_quietly_and_leaves_nothing(lttngtop, home):
    command = lttngtop.command("--demo", "--no-cache", "--report", "all", "--interval", "1ms")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert list((home / "tmp").iterdir()) == []


def test_progress_on_a_terminal_stays_out_of_the_report(full):
    terminal, end = pty.openpty()
    done = subprocess.run(full.command("--report", "cputop", "--no-cache"), stdout=subprocess.PIPE, stderr=end,
                          timeout=HANG_SECONDS, text=True)
    os.close(end)
    os.close(terminal)
    assert done.stdout == full.run("--report", "cputop").stdout


def test_info_says_what_a_trace_holds(full):
    text = full.run("--info").stdout
    for fact in ("lab", "lttng-modules 2.13.9", "Linux 6.1", "28,157", "procname", "perf_cpu_page_fault", *KEYS):
        assert fact in text


def test_info_tells_losses_and_what_is_missing(lttngtop, recording):
    assert "22,425" in lttngtop.run("--info", recording("lossy")).stdout
    assert "lttng enable-event" in lttngtop.run("--info", recording("minimal")).stdout


def test_a_baseline_adds_what_changed_and_matches_rows_by_name(traced, tmp_path):
    def run_of(first_tid, **durations):
        kernel = Kernel(contexts=IDS)
        for tid, (name, duration) in enumerate(durations.items(), first_tid):
            kernel.switch(0, Task(tid, name)).after(duration)
        return kernel.switch(0, IDLE)

    before = run_of(10, faster=500, gone=70).write(tmp_path / "before")
    rows = traced(run_of(50, new=9, faster=200)).rows("cputop", "--baseline", before)
    assert figures(rows, "comm", ("cpu_ns", "cpu_ns_change")) == {"faster": (200, -300), "new": (9, 9), "gone": (0, -70)}
