"""Other tracers: trace-cmd's files, perf's CTF, and Babeltrace's plugins."""
import shutil
import subprocess

import pytest

from datwriter import Dat
from harness import between, figures, lab_check, one, one_line, total

T = 5 * 10**9


@pytest.fixture
def ftrace(lttngtop, recording):
    """The lab's trace.dat: version 7, compressed."""
    path = recording("ftrace") / "trace.dat"
    done = lttngtop.run("--info", "--no-cache", path, status=None)
    if "built without libtracecmd" in done.stderr:
        assert done.returncode == 1 and one_line(done)
        pytest.skip("built without libtracecmd")
    return path


@pytest.fixture
def opened(lttngtop, ftrace, tmp_path):
    return lambda dat: lttngtop.on(dat.write(tmp_path / "built.dat"))


def test_the_lab_recording_agrees_with_the_kernel(lttngtop, ftrace):
    lab_check(ftrace.parent, "cpu io")
    report = lttngtop.report("all", ftrace)
    assert report["trace"]["events"] == 28935
    assert set(report["trace"]["missing"]) == {"perftop", "net"}


@pytest.mark.skipif(not shutil.which("trace-cmd"), reason="needs trace-cmd")
def test_version_6_reads_as_version_7_does(lttngtop, ftrace, tmp_path):
    old = tmp_path / "old.dat"
    subprocess.run(["trace-cmd", "convert", "--file-version", "6", "--compression", "none",
                    "-i", ftrace, "-o", old], check=True, capture_output=True)
    assert old.read_bytes()[10:12] == b"6\0"
    assert lttngtop.everything(old) == lttngtop.everything(ftrace)


def test_it_is_cached_until_it_changes(lttngtop, opened, home):
    program = opened(Dat().switch(T, 0, 0, 7).switch(T + 100, 0, 7, 0))
    assert program.threads("cputop", "cpu_ns") == {7: 100}
    (cached,) = (home / "cache/lttngtop").iterdir()
    inode = cached.stat().st_ino
    assert program.threads("cputop", "cpu_ns") == {7: 100}
    assert cached.stat().st_ino == inode
    assert opened(Dat().switch(T, 0, 0, 7).switch(T + 300, 0, 7, 0)).threads("cputop", "cpu_ns") == {7: 300}


@pytest.mark.parametrize("big_endian", [False, True])
def test_every_cpu_is_covered_from_the_first_event_to_the_last(opened, big_endian):
    dat = Dat(cpus=3, big_endian=big_endian).switch(T, 0, 0, 7).switch(T + 1000, 0, 7, 0)
    program = opened(dat.switch(T + 400, 2, 8, 9))
    assert program.threads("cputop", "cpu_ns") == {7: 1000, 8: 400, 9: 600}
    assert [cpu["cpu"] for cpu in program.report("cputop")["trace"]["cpus"]] == [0, 2]


def test_instances_are_merged(opened):
    dat = Dat().switch(T, 0, 0, 7).switch(T + 900, 0, 7, 0)
    dat.event(T + 100, 0, 7, "sys_enter_write", instance="calls", fd=1)
    dat.event(T + 150, 0, 7, "sys_exit_write", instance="calls", ret=42)
    dat.switch(T, 0, 0, 7, instance="twin").switch(T + 900, 0, 7, 0, instance="twin")
    program = opened(dat)
    assert program.threads("iotop", "write_bytes") == {7: 42}
    assert program.threads("cputop", ("cpu_ns", "switches")) == {7: (900, 1)}


@pytest.mark.parametrize("count, events, packets", [(25, 25, 0), (None, 0, 1)])
def test_missed_events_are_a_gap(opened, count, events, packets):
    dat = Dat().switch(T, 0, 0, 7).event(T + 100, 0, 7, "sys_enter_read", fd=0).miss(0, count)
    program = opened(dat.event(T + 700, 0, 7, "sys_exit_read", ret=9).switch(T + 1000, 0, 7, 0))
    report = program.report("cputop,syscalls")
    assert (report["trace"]["lost_events"], report["trace"]["lost_packets"]) == (events, packets)
    assert report["trace"]["cpus"][0]["unknown_ns"] == 600
    assert total(report["cputop"], "cpu_ns") == 400
    assert one(report["syscalls"], name="read")["total_ns"] is None
    assert "lost" in program.run().stderr


def test_an_overwritten_ring_covers_only_what_is_left(opened):
    dat = Dat(cpus=2).switch(T, 0, 0, 7).switch(T + 1000, 0, 7, 0)
    program = opened(dat.miss(1, 500).switch(T + 800, 1, 8, 9))
    assert program.threads("cputop", "cpu_ns") == {7: 1000, 9: 200}


def test_formats_that_were_never_enabled_feed_nothing(opened):
    dat = Dat(names={7: "saved"})
    dat.declare("sched_switch", prev_pid=0)
    program = opened(dat.event(T, 0, 7, "sys_enter_read", fd=0).event(T + 5, 0, 7, "sys_exit_read", ret=3))
    report = program.report("cputop,iotop")
    assert list(report["trace"]["missing"]) == ["cputop"]
    assert figures(report["iotop"], "comm", "read_bytes") == {"saved": 3}


def test_fields_are_text(opened):
    dat = Dat(symbols="ffffffff81000000 T do_open\nffffffff81000100 T do_close\n")
    dat.event(T, 0, 7, "odd", comm="a\033b", path='x"y', pair=[1, -2], delta=-3)
    program = opened(dat.event(T + 1, 0, 7, "probe", **{"__probe_ip": 0xffffffff81000010}))
    first, second = program.run("-t").stdout.splitlines()
    assert first.endswith(r'odd: comm = "a\x1bb", path = "x\"y", pair = [1, -2], delta = -3')
    assert second.endswith("probe: __probe_ip = 0xffffffff81000010 (do_open)")
    assert one(program.rows("kprobes"), name="probe")["hits"] == 1
    assert program.run("-t", *between(1, 2)).stdout.count("\n") == 1


def test_spans_pair_its_events(opened):
    dat = Dat().event(T, 0, 7, "ask", what="a").event(T + 10, 0, 7, "ask", what="b")
    program = opened(dat.event(T + 40, 0, 8, "answer", what="a"))
    (row,) = program.rows("spans", "--span", "ask,answer,what")
    assert (row["count"], row["unended"], row["total_ns"]) == (1, 1, 40)
    assert "no integer or string field 'who'" in one_line(program.run("--span", "ask,answer,who", status=1))


@pytest.mark.parametrize("size", [12, 5000, 900_000])
def test_a_cut_file_is_refused_in_a_line(lttngtop, ftrace, tmp_path, size):
    cut = tmp_path / "cut.dat"
    cut.write_bytes(ftrace.read_bytes()[:size])
    assert "cut.dat" in one_line(lttngtop.run(cut, status=1))


def test_it_is_neither_read_twice_nor_overwritten(lttngtop, ftrace, tmp_path):
    copy = shutil.copy(ftrace, tmp_path)
    assert lttngtop.report("events", copy, copy, tmp_path)["trace"]["events"] == 28935
    assert lttngtop.run("-o", copy, copy, status=None).returncode in (1, 2)
    assert (tmp_path / "trace.dat").read_bytes() == ftrace.read_bytes()


def test_perf_ctf_feeds_the_scheduler_panels(lttngtop, recording):
    report = lttngtop.report("cputop,events", recording("perf-taskset2"))
    assert report["trace"]["events"] == 1500
    assert one(report["events"], name="sched:sched_switch")["count"] == 562
    assert one(report["cputop"], pid=1834)["comm"] == "ls"
    assert [cpu["cpu"] for cpu in report["trace"]["cpus"]] == [0, 1, 3]


def test_a_plugin_source_gives_what_the_folder_does(lttngtop, recording):
    trace = recording("minimal") / "trace"
    assert lttngtop.everything("--source", f"ctf.fs:{trace}/kernel") == lttngtop.everything(trace)


@pytest.mark.parametrize("source", ["nonsense", "no.such:input", "ctf.fs:/nonexistent"])
def test_a_wrong_source_is_refused_in_a_line(lttngtop, source):
    one_line(lttngtop.run("--source", source, status=1))


@pytest.mark.guest
def test_a_fresh_perf_recording(lttngtop, guest):
    out = guest.run("""
        perf record -q -a -m 1024 -o /tmp/perf.data -e 'sched:sched_switch,sched:sched_process_*' \\
            -e 'syscalls:sys_*_read' -- dd if=/dev/zero of=/dev/null bs=1000 count=300
        perf data convert -i /tmp/perf.data --to-ctf /out/trace
        """)
    report = lttngtop.report("cputop,files", "-n", "dd", out / "trace")
    assert one(report["files"], read_bytes=300_000)["pid"] == one(report["cputop"], comm="dd")["pid"]
