"""Reports on real recordings, against the kernel's own accounts and figures known from elsewhere."""
import re
import subprocess

import pytest

from harness import figures, lab_check, one, one_line, total, truth

ALL_BUT_PERF = "cpu io files sched intervals why"


def reads_ctf2():
    version = subprocess.run(["pkg-config", "--modversion", "babeltrace2"], capture_output=True, text=True).stdout
    return [int(part) for part in re.findall(r"\d+", version)[:2]] >= [2, 1]


@pytest.mark.parametrize("name, checks", [("minimal", "cpu perf intervals"), ("full", "perf " + ALL_BUT_PERF),
                                          ("no-context", ALL_BUT_PERF), ("rotated", "cpu io files"),
                                          ("with-ust", "cpu io files")])
def test_figures_match_the_kernels(recording, name, checks):
    lab_check(recording(name), checks)


@pytest.mark.skipif(not reads_ctf2(), reason="needs Babeltrace 2.1")
def test_ctf2_gives_what_ctf1_does(lttngtop, recording):
    lab_check(recording("ctf2"), ALL_BUT_PERF)
    assert lttngtop.everything(recording("ctf2")) == lttngtop.everything(recording("no-context"))


@pytest.mark.skipif(reads_ctf2(), reason="needs Babeltrace 2.0")
def test_ctf2_is_said_to_need_a_newer_babeltrace(lttngtop, recording):
    assert "2.1" in one_line(lttngtop.run(recording("ctf2"), status=1))


@pytest.mark.parametrize("name, events", [
    ("minimal", 2428), ("full", 28_157), ("no-context", 26_772), ("rotated", 33_621), ("lossy", 7544),
    ("snapshot", 15_059), ("with-ust", 71_945), ("many-threads", 240_644), ("flipping-endianness", 14_310),
    ("bug446190", 31_556), ("synctraces", 196_500)])
def test_every_event_is_counted(lttngtop, recording, name, events):
    report = lttngtop.report("events", recording(name))
    assert report["trace"]["events"] == total(report["events"], "count") == events


@pytest.mark.parametrize("name, tid, cpu_ns", [("many-threads", 2673, 128_483_092), ("bug446190", 496, 16_296_000),
                                               ("flipping-endianness", 258, 1_627_996_389)])
def test_cpu_time_on_other_tracers_and_machines(lttngtop, recording, name, tid, cpu_ns):
    assert lttngtop.threads("cputop", "cpu_ns", recording(name))[tid] == cpu_ns


def test_calls_under_their_old_names(lttngtop, recording):
    calls = figures(lttngtop.rows("syscalls", recording("bug446190")), "name", "calls")
    assert (calls["read"], calls["write"]) == (93, 42)


def test_two_hosts_together_are_what_each_is_alone(lttngtop, recording):
    folder = recording("synctraces")
    alone = [lttngtop.report("cputop", folder / name) for name in ("scp_src", "scp_dest")]
    assert [report["trace"]["events"] for report in alone] == [110_771, 85_729]
    together = lttngtop.rows("cputop", folder)
    assert sorted(row["cpu_ns"] for row in together) == sorted(row["cpu_ns"] for report in alone for row in report["cputop"])
    assert len({row["host"] for row in together}) == 2


@pytest.mark.parametrize("name", ["full", "no-context", "rotated"])
def test_a_sound_recording_is_complete(lttngtop, recording, name):
    done = lttngtop.run("--report", "all", recording(name))
    summary = lttngtop.report("cputop", recording(name))["trace"]
    assert (done.stderr, summary["incomplete"], summary["damaged"]) == ("", False, [])
    assert summary["oddities"]["missing_switch"] == summary["oddities"]["repeated_event"] == 0


def test_a_lossy_recording_says_so_and_invents_nothing(lttngtop, recording):
    folder = recording("lossy")
    report = lttngtop.report("cputop,iotop,files", "--threads", folder)
    assert (report["trace"]["lost_events"], report["trace"]["incomplete"]) == (22_425, True)
    assert "22,425" in lttngtop.run(folder).stderr
    assert total(report["iotop"], "write_bytes") > 0
    for name, actor in truth(folder).items():
        for key, side in (("read_bytes", "read"), ("write_bytes", "written")):
            assert total(report["iotop"], key, tid=actor["pid"]) <= total(actor["io"].values(), side), name
            for row in report["files"]:
                if row["tid"] == actor["pid"] and row["path"] in actor["io"]:
                    assert (row[key] or 0) <= actor["io"][row["path"]][side], (name, row)
        assert total(report["cputop"], "cpu_ns", tid=actor["pid"]) <= 1.01 * actor["main_thread_cpu_ns"] + 3e6, name


def test_in_a_snapshot_a_cpu_counts_from_its_first_packet(lttngtop, recording):
    cpus = lttngtop.report("cputop", recording("snapshot"))["trace"]["cpus"]
    least, most = sorted(cpu["unknown_ns"] for cpu in cpus)
    assert least == 0 and most > 10**6


def test_the_workloads_other_known_answers(lttngtop, recording):
    trace, actors = lttngtop.on(recording("full")), truth(recording("full"))

    def rows(panel, actor, *options):
        return trace.rows(panel, "-p", actors[actor]["pid"], *options)

    assert {row["comm"] for row in rows("cputop", "pool", "--threads")} == {"pool", "worker-1", "worker-2", "worker-3"}
    assert [row["comm"] for row in rows("cputop", "forker", "-f")].count("true") == 31
    calls = rows("syscalls", "files")
    assert (one(calls, name="read")["errnos"], one(calls, name="openat")["errnos"]) == ({"EBADF": 7}, {"ENOENT": 7})
    assert "127.0.0.1:7001" in one(rows("files", "client"), kind="socket")["path"]
    direct = actors["direct"]["io"]["/data/direct.bin"]
    assert total(rows("disk", "direct"), "write_bytes", device="vda") == direct["written"]


def test_the_demo_is_a_text_report_without_a_terminal(lttngtop, recording):
    text = lttngtop.run("--demo").stdout
    assert "spinner" in text and "\033" not in text
    assert lttngtop.everything("--demo") == lttngtop.everything(recording("full"))
