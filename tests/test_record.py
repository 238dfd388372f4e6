"""Recording with one command: user space here, and the kernel in the lab's guest."""
import json
import os
import re
import signal

import pytest

from harness import LAB, PROGRAM, Guest, figures, one, one_line, total
from screen import until
from userspace import Running


@pytest.mark.parametrize("arguments, words", [
    (["--"], "name a program"),
    (["--demo", "--", "true"], "no trace"),
    (["--demo", "--save", "x"], "--save is for recording"),
    (["--groups", "shed"], "sched, syscalls"),
    (["--groups", "-all"], "nothing to record"),
    (["--ust=maloc"], "malloc, locks"),
    (["--perf", "cyles"], "cycles, instructions"),
    (["--ust", "--perf", "cycles"], "needs kernel events"),
    (["-k", "a;b"], "SYMBOL+OFFSET"),
    (["--buffer-size", "1"], "64k"),
    (["--live-timer", "0"], "10ms"),
    (["--watch"], "--flight-recorder"),
    (["--flight-recorder", "x", "--watch"], "needs a terminal"),
    (["--flight-recorder", "x", "--save", "y"], "choose one"),
    (["--create-local-session", "--", "true"], "no program"),
    (["--create-local-session", "-t"], "choose one"),
])
def test_wrong_usage(lttngtop, arguments, words):
    assert words in one_line(lttngtop.run(*arguments, status=2))


def test_a_program_is_recorded_across_fork_with_no_daemon(user):
    done = user.lttngtop.run("-t", "--ust=tracepoints", "--save", "kept", "--", user.talker, "x")
    assert re.findall('msg = "(.*)"', done.stdout) == ["child of x", "parent of x"]
    assert len(set(re.findall(r" talker +(\d+)/", done.stdout))) == 2
    assert user.lttngtop.run("-t", "kept").stdout == done.stdout
    assert (user.home / "kept").stat().st_mode & 0o77 == 0
    assert "not empty" in one_line(user.lttngtop.run("--ust", "--save", "kept", "--", "true", status=1))
    assert user.leftovers() == []


@pytest.mark.parametrize("kind, providers", [("malloc", {"libc"}), ("locks", {"pthread"}), ("tracepoints", set())])
def test_each_kind_preloads_its_wrapper(user, kind, providers):
    rows = user.lttngtop.on("--", user.talker, "x").rows("events", f"--ust={kind}")
    assert {row["name"].split(":")[0].removeprefix("lttng_ust_") for row in rows} & {"libc", "pthread"} == providers


def test_no_event_is_lost_to_a_small_buffer(user):
    report = user.lttngtop.on("--", "sh", "-c", f"seq 100000 | {user.talker} >/dev/null").report(
        "events", "--ust=tracepoints", "--buffer-size", "64k")
    assert one(report["events"], name="lttng_ust_tracef:event")["count"] == 100000


def test_a_failing_program_is_told_of(user):
    assert "no such program" in one_line(user.lttngtop.run("--ust", "--", "no-such-program", status=1))
    assert "sh exited with status 7" in user.lttngtop.run("-t", "--ust", "--", "sh", "-c", "exit 7").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_nothing(user, number):
    running = Running(user, "-t", "--ust=tracepoints", "--", "sleep", "1000")
    running.expect("lttng_ust_statedump:end")
    pid = re.search(r" (\d+)/\d+ ", running.text())[1]
    assert running.end(number) == (0 if number == signal.SIGINT else -number)
    if number == signal.SIGKILL:
        until(lambda: user.leftovers() == [], user.leftovers)
    assert user.leftovers() == []
    until(lambda: not os.path.exists(f"/proc/{pid}/cwd"))


def test_the_next_start_removes_what_a_killed_flight_recorder_left(user):
    def sessions():
        return re.findall(r"lttngtop-\S+", user.lttng("list").stdout)

    def fly():
        running = Running(user, "--ust", "--flight-recorder", "flight")
        until(lambda: "USR1" in running.messages(), running.messages)
        return running

    user.daemon()
    living = fly()
    kept = sessions(), user.leftovers()
    fly().end(signal.SIGKILL)
    assert len(sessions()) == len(user.leftovers()) == 2
    fly().end(signal.SIGINT)
    assert (sessions(), user.leftovers()) == kept
    assert living.end(signal.SIGINT) == 0


def test_running_programs_are_listed_and_followed(user):
    assert "lttng-sessiond --daemonize" in one_line(user.lttngtop.run("--list-ust", status=1))
    chosen, other = user.daemon().talk(), user.talk()
    listing = user.lttngtop.run("--list-ust").stdout
    assert re.findall(r"^\d.*", listing, re.MULTILINE) == [f"{pid} talker" for pid in sorted([chosen.pid, other.pid])]
    assert listing.count("    lttng_ust_tracef:event") == 2
    assert "has no tracepoints" in one_line(user.lttngtop.run("--ust", "-p", 1, status=1))

    running = Running(user, "-t", "--ust", "-p", chosen.pid, "--save", "kept")
    running.expect("lttng_ust_statedump:end")
    other("other")
    chosen("last")
    assert running.end(signal.SIGINT) == 0
    for text in (running.text(), user.lttngtop.run("-t", "kept").stdout):
        assert re.findall('msg = "(.*)"', text) == ["last"]
    assert "lttngtop" not in user.lttng("list").stdout


def test_a_flight_recorder_saves_on_a_signal(user):
    say = user.daemon().talk()
    running = Running(user, "--ust", "--flight-recorder", "flight")
    until(lambda: "USR1" in running.messages(), running.messages)
    for number in (1, 2):
        say(f"round {number}")
        running.process.send_signal(signal.SIGUSR1)
        until(lambda: running.messages().count("saved") == number, running.messages)
        assert f"round {number}" in user.lttngtop.run("-t", f"flight/snapshot-{number}").stdout
    assert running.end(signal.SIGINT) == 0
    assert "lttngtop" not in user.lttng("list").stdout


def test_a_lasting_live_session_holds_nothing_between_viewers(user):
    say = user.daemon().talk()
    advice = user.lttngtop.run("--create-live-session", "--ust").stdout
    try:
        for visit in ("first", "second"):
            say("unseen")
            running = Running(user, "-t", "-b", "-r", re.search("-r (.*)", advice)[1])
            running.expect(visit, lambda: say(visit))
            assert running.end(signal.SIGINT) == 0
            assert set(re.findall('msg = "(.*)"', running.text())) == {visit}
    finally:
        user.start("sh", "-c", re.search("Stop it: (.*)", advice)[1]).wait()
    until(lambda: user.leftovers() == [], user.leftovers)


class Lab:
    """What jobs/record.sh left."""

    def __init__(self, out):
        self.out = out

    def __getitem__(self, name):
        return (self.out / name).read_text()

    def result(self, name, suffix="out", status=0):
        assert int(self[f"{name}.status"]) == status, self[f"{name}.err"]
        return json.loads(self[f"{name}.{suffix}"])


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    machine = Guest(tmp_path_factory.mktemp("guest"))
    try:
        return Lab(machine.run(LAB / "jobs/record.sh", add=[PROGRAM], seconds=900))
    finally:
        machine.stop()


@pytest.mark.guest
class TestKernel:
    def test_all_that_was_awaited_happened(self, lab):
        assert not (lab.out / "never").exists(), lab["never"]

    @pytest.mark.parametrize("name, words", [
        ("no-daemon", "lttng-sessiond --daemonize.*--demo"),
        ("no-modules", "lttng-modules-dkms.*--demo"),
        ("no-right", "usermod -aG tracing guest.*--demo"),
        ("bad-probe", "no kprobe at 'no_such_symbol'"),
        ("bad-counter", "no perf counter 'cycles'"),
        ("intruder", "has a viewer"),
    ])
    def test_a_refusal_is_one_line(self, lab, name, words):
        assert int(lab[f"{name}.status"]) == 1
        assert re.fullmatch(f"lttngtop: .*{words}.*\n", lab[f"{name}.err"])

    def test_dd_has_its_exact_bytes(self, lab, lttngtop):
        rows = lab.result("dd", "json")["files"]
        assert {row["comm"] for row in rows} == {"dd"}
        assert one(rows, path="/dev/zero")["read_bytes"] == one(rows, path="/data/dd")["write_bytes"] == 300 * 4096
        saved = lttngtop.report("files", "-n", "dd", lab.out / "dd-trace")
        assert not saved["trace"]["incomplete"]
        assert figures(saved["files"], "path", "total_bytes") == figures(rows, "path", "total_bytes")

    def test_our_own_calls_are_not_recorded(self, lab, lttngtop):
        saved = lttngtop.on(lab.out / "dd-trace")
        assert saved.rows("syscalls", "-n", "lttng-relayd,lttng-consumerd,lttngtop-worker") == []
        assert saved.rows("cputop", "-n", "lttng-consumerd") != []
        assert int(lab["idle.status"]) == 0
        assert not re.search(r"\] (lttngtop|lttng-relayd|lttng-consumerd)", lab["idle.out"])

    def test_children_probes_and_counters(self, lab):
        report = lab.result("family")
        assert "sh exited with status 3" in lab["family.err"]
        assert one(report["iotop"], comm="dd")["read_bytes"] == 7000
        assert one(report["kprobes"], comm="dd")["hits"] == one(report["events"], name="syscall_entry_write")["count"]
        assert one(report["perftop"], comm="dd")["counters"]["page_fault"] > 0
        assert total(report["events"], "count", name="sched_process_exit") == 2

    def test_groups_and_counters_are_chosen(self, lab):
        report = lab.result("chosen")
        names = {row["name"] for row in report["events"]}
        assert "signal_generate" in names and all(name.startswith(("sched_", "signal_")) for name in names)
        assert list(report["perftop"][0]["counters"]) == ["cpu_clock"]

    def test_both_domains_at_once(self, lab):
        names = {row["name"] for row in lab.result("both", "json")["events"]}
        assert {"lttng_ust_libc:malloc", "syscall_entry_exit_group"} <= names

    def test_the_tracer_prints_from_exec_to_exit(self, lab):
        text = lab["tracer.txt"]
        assert re.findall(r"/\d+ +(\w+)\(", text)[0] == "execve"
        assert re.search(r'"/missing".* = -2 ENOENT <', text) and "</etc/hosts>" in text
        assert "exit_group(error_code = 1)" in text and "sched_process_exit" in text
        assert "1\t127.0.0.1" in lab["tracer.out"]
        assert (lab["piped.status"], lab["piped.err"], lab["piped.out"].count("\n")) == ("0\n", "", 3)

    def test_the_relay_is_private(self, lab):
        assert {line.split()[3].split(":")[0] for line in lab["ports"].splitlines()} == {"127.0.0.1"}
        assert lab["folder"].startswith("drwx------")

    def test_nothing_is_left(self, lab):
        left = {path.stem: path.read_text() for path in lab.out.glob("*.left")}
        assert len(left) == 9 and not any(left.values()), left
        assert [int(lab[f"{name}.status"]) for name in ("INT", "TERM", "HUP", "restart")] == [0, 143, 129, 0]
        assert one(lab.result("INT")["cputop"])["comm"] == "sleep"
        assert lab["bystander.before"] == lab["bystander.after"]

    def test_the_screen_follows_pauses_and_quits(self, lab):
        assert re.search(r"live\n", lab["screen.txt"]) and "damaged" not in lab["resumed.txt"]
        assert re.search(r"lttngtop-\S+ \[inactive", lab["paused.txt"])
        assert "?" in lab["resumed.txt"].split("\n")[1], "the pause is nobody's time"
        assert "status 0" in lab["screen.end"]
        assert re.search("spoken\nstatus 0", lab["program.end"])

    def test_snapshots_and_a_session_that_stays(self, lab, lttngtop):
        assert lab["flight.relay"] == ""
        assert one(lttngtop.rows("files", lab.out / "flight"), path="/data/flight")["write_bytes"] == 5000
        assert lttngtop.rows("cputop", "-n", "tail", lab.out / "watched/snapshot-1") != []
        assert one(lttngtop.rows("files", lab.out / "local-trace"), path="/data/local")["write_bytes"] == 6000

    def test_a_lasting_live_session_traces_only_for_its_viewer(self, lab):
        assert not list(lab.out.glob("live.early")) + list(lab.out.glob("live.late"))
        for visit in ("first", "second"):
            assert (int(lab[f"{visit}.status"]), lab[f"{visit}.txt"].count("statedump_start")) == (0, 1)
