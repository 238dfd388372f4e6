"""tests/ust/subject.c, recorded by the real lttng-ust: live through --ust, and by hand.

Counts and bytes are known from its source. Times are worked out anew from babeltrace2's text.
"""
import collections
import contextlib
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import types

import pytest

from harness import HANG_SECONDS, PROGRAM, TESTS, Program, figures, one, total
from userspace import User

SPAN = ("--span", "subject:begin,subject:end,id")
PANELS = "tracepoints,malloc,unfreed,locks,functions,stacks,spans"
CALLS = {"main": 2, "fibonacci": 177, "allocate": 1, "leak": 4, "contend": 1, "wait_at_gate": 1, "serve": 5,
         "call_libraries": 1, "in_linked": 1, "in_opened": 1, "in_library": 4, "spawn": 1, "before_exec": 1,
         "after_exec": 1}

pytestmark = pytest.mark.skipif(
    not (shutil.which("lttng-sessiond") and shutil.which("babeltrace2")
         and subprocess.run(["pkg-config", "--atleast-version=2.13", "lttng-ust"]).returncode == 0),
    reason="needs lttng-tools, lttng-ust 2.13 and babeltrace2")


def compile_in(folder, *arguments):
    subprocess.run(["cc", "-O0", f"-I{TESTS}", *arguments], cwd=folder, check=True)


def build(folder, *flags):
    source, traced = TESTS / "ust", ("-finstrument-functions", "-Wl,--build-id", *flags)
    compile_in(folder, *traced, "-shared", "-fPIC", source / "library.c", "-o", "liblinked.so")
    compile_in(folder, *traced, "-shared", "-fPIC", source / "library.c", "-DENTRY=in_opened", "-o", "libopened.so")
    compile_in(folder, "-c", "-fPIC", source / "probes.c")
    for name, mode in (("subject", ("-fPIE", "-pie")), ("fixed", ("-fno-PIE", "-no-pie"))):
        compile_in(folder, *traced, *mode, source / "subject.c", "probes.o", "-L.", "-llinked",
                   f"-Wl,-rpath,{folder}", "-llttng-ust", "-ldl", "-pthread", "-o", name)


def preload(*helpers):
    return "LD_PRELOAD=" + ":".join(f"liblttng-ust-{name}.so.1" for name in helpers)


@pytest.fixture(scope="module")
def bench():
    """A folder that any user may read, with the programs."""
    with tempfile.TemporaryDirectory(prefix="ust", dir="/tmp") as name:
        folder = pathlib.Path(name)
        folder.chmod(0o755)
        build(folder)
        yield folder


@contextlib.contextmanager
def tracing_user(bench, name):
    (bench / name).mkdir()
    user = User(bench / name)
    try:
        yield user
    finally:
        user.stop()
    assert [log.read_text(errors="replace") for log in user.home.glob("sanitizer*")] == []


@pytest.fixture(scope="module")
def live(bench):
    """The report of a live run, and the trace that it saved."""
    with tracing_user(bench, "live") as user:
        report = user.lttngtop.report(PANELS, "--ust", "--save", user.home / "trace", *SPAN, "--",
                                      bench / "subject", bench / "libopened.so", bench / "fixed")
    return types.SimpleNamespace(report=report, trace=user.home / "trace")


@pytest.fixture(scope="module")
def by_hand(bench):
    """Per-process buffers, the fast variant of cyg-profile, and a program that is not a PIE."""
    if not os.path.exists("/sys/devices/system/cpu/possible"):
        pytest.skip("the lttng command needs /sys, which this root lacks")
    with tracing_user(bench, "hand") as user:
        user.daemon().lttng("create", "hand", "--output", user.home / "trace")
        for command in ("enable-channel -u --buffers-pid --subbuf-size 1M --num-subbuf 4 channel",
                        "enable-event -u -c channel --all", "add-context -u -t vpid -t vtid -t procname", "start"):
            user.lttng(*command.split())
        program = user.start("env", preload("fork", "dl", "libc-wrapper", "pthread-wrapper", "cyg-profile-fast"),
                             bench / "fixed", bench / "libopened.so", bench / "subject")
        assert program.wait(HANG_SECONDS) == 0
        user.lttng("destroy")
    trace = user.home / "trace"
    return types.SimpleNamespace(report=Program().report(PANELS, "--no-cache", *SPAN, trace), trace=trace)


@pytest.fixture(params=["live", "by_hand"])
def run(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def named(live):
    if not any(row["name"] == "main" for row in live.report["functions"]):
        assert b"libdw" not in PROGRAM.read_bytes()
        pytest.skip("built without libdw")


def decoded(trace):
    """Each event's time, name, and integer fields and contexts, as babeltrace2 reads them."""
    text = subprocess.run(["babeltrace2", "--clock-cycles", "--no-delta", trace], check=True,
                          capture_output=True, text=True).stdout
    for time, name, rest in re.findall(r"^\[(\d+)\] \S+ (\w+:\w+): (.*)", text, re.MULTILINE):
        yield int(time), name, {key: int(value, 0) for key, value in re.findall(r"(\w+) = (-?\d\w*)[, ]", rest)}


def by_name(rows, key):
    return {name: total(rows, key, name=name) for name in {row["name"] for row in rows}}


def test_live_and_offline_agree(lttngtop, live):
    offline = lttngtop.report(PANELS, *SPAN, live.trace)
    assert live.report["trace"]["events"] == offline["trace"]["events"]
    for panel in PANELS.split(","):
        assert [{**row, "rate": 0} for row in live.report[panel]] == [{**row, "rate": 0} for row in offline[panel]]


def test_tracepoints(lttngtop, run):
    rows = [row for row in run.report["tracepoints"] if row["provider"] == "subject"]
    assert figures(rows, "name", ("count", "level")) == {
        "subject:begin": (8, "info"), "subject:end": (7, "info"), "subject:fields": (1, "warning")}
    assert by_name(run.report["tracepoints"], "count") == collections.Counter(name for _, name, _ in decoded(run.trace))
    assert len(lttngtop.rows("tracepoints", "--log-level", "TRACE_INFO", run.trace)) == 3


def test_every_field_type_is_shown(lttngtop, run):
    (line,) = lttngtop.run("-t", "--log-level", "warning", run.trace).stdout.splitlines()
    assert line.endswith(r'subject:fields: negative = -5, mask = 0xbeef, ratio = 0.25, text = "say \"hi\"\x1b[2J", '
                         'array = [1, -2, 3], sequence = [1, -2], prefix = "say", colour = 2 (green)')


def test_calls_are_named_in_the_program_its_libraries_and_its_child(run, named):
    assert by_name(run.report["functions"], "calls") == CALLS
    stacks = figures(run.report["stacks"], "stack", "calls")
    assert stacks["main;call_libraries;in_opened;in_library"] == stacks["main;call_libraries;in_linked;in_library"] == 2
    assert stacks["main;after_exec;leak"] == stacks["before_exec"] == 1
    assert stacks["main" + ";fibonacci" * 10] == 2


def test_function_times(run):
    parent = one(run.report["tracepoints"], name="subject:fields")["pid"]
    stacks, since = collections.defaultdict(list), {}
    own, whole = collections.Counter(), collections.Counter()
    for time, name, fields in decoded(run.trace):
        if ":func_" not in name or fields["vpid"] != parent:
            continue
        stack, spent = stacks[fields["vtid"]], time - since.get(fields["vtid"], time)
        own.update(dict.fromkeys(stack[-1:], spent))
        whole.update(dict.fromkeys(stack, spent))
        since[fields["vtid"]] = time
        stack.append(fields["addr"]) if name.endswith("entry") else stack.pop()
    assert sorted((row["self_ns"], row["total_ns"]) for row in run.report["functions"] if row["pid"] == parent) == \
        sorted((own[address], whole[address]) for address in own)


def test_the_allocating_thread(lttngtop, run):
    events = list(decoded(run.trace))
    (begin, tid), (end, _) = [(time - events[0][0], fields["vtid"]) for time, _, fields in events
                              if fields.get("id") == -1]
    program = lttngtop.on("--from", f"{begin}ns", "--to", f"{end}ns", run.trace)
    row = one(program.rows("malloc", "--threads"), tid=tid)
    assert row["calls"] == {"malloc": 13, "calloc": 1, "realloc": 1, "memalign": 1, "posix_memalign": 1, "free": 13}
    assert row["allocated_bytes"] == 10**7 + 7000 + 20000 + 640 + 4096 + 3 * 7777
    assert (row["unfreed_bytes"], row["unfreed_blocks"]) == (3 * 7777, 3)
    process = one(program.rows("malloc"), pid=row["pid"])
    assert process["peak_bytes"] - process["live_bytes"] == 10**7 - 3 * 7777


def test_unfreed_blocks_have_their_function_and_exec_drops_them(run, named):
    rows = [row for row in run.report["unfreed"] if row["size"] in (7777, 5_000_000)]
    assert sorted((row["function"], row["blocks"]) for row in rows) == [("before_exec", 1), ("leak", 1), ("leak", 3)]
    child = one(run.report["malloc"], pid=one(rows, function="before_exec")["pid"])
    assert child["live_bytes"] < 5_000_000 <= min(child["peak_bytes"], child["unfreed_bytes"])


def test_the_lock_wait_and_its_holder(lttngtop, run, named):
    gate = one(run.report["locks"], mutex="gate")
    events = [(time, name.rpartition("mutex_")[2], fields["vtid"]) for time, name, fields in decoded(run.trace)
              if fields.get("mutex") == int(gate["address"], 16)]
    main = events[0][2]
    ours = [time for time, _, tid in events if tid == main]
    (asked, _, waiter), (got, _, _), (left, _, _) = [event for event in events if event[2] != main]
    assert (gate["locks"], gate["contended"], gate["holder_tid"]) == (3, 1, main)
    assert gate["wait_ns"] == ours[1] - ours[0] + got - asked
    assert gate["hold_ns"] == min(ours[2], got) - ours[1] + left - got + ours[4] - ours[3]
    cause = one(lttngtop.rows("why", "-p", waiter, run.trace), target=f"mutex {gate['address']}")
    assert (cause["by_tid"], cause["ns"]) == (main, got - asked)


def test_spans(run):
    times = collections.defaultdict(list)
    for time, name, fields in decoded(run.trace):
        if name in ("subject:begin", "subject:end"):
            times[fields["id"]].append(time)
    lengths = [pair[1] - pair[0] for pair in times.values() if len(pair) == 2]
    (row,) = run.report["spans"]
    assert (row["count"], row["unended"], row["total_ns"], row["max_ns"]) == (7, 1, sum(lengths), max(lengths))


def test_a_missing_or_rebuilt_binary_gives_addresses_even_from_the_cache(lttngtop, bench, live, named, tmp_path):
    def names():
        return {row["name"] for row in lttngtop.rows("functions", "--sysroot", tmp_path, live.trace)}

    inside = tmp_path / bench.relative_to("/")
    inside.mkdir(parents=True)
    unnamed = names()
    assert all(re.fullmatch(r"(subject|fixed|lib\w+\.so)\+0x[0-9a-f]+", name) for name in unnamed)
    build(inside, "-Wl,--build-id=0x0123456789abcdef")
    assert names() == unnamed
    for name in ("subject", "fixed", "liblinked.so", "libopened.so"):
        shutil.copy(bench / name, inside)
    assert names() == set(CALLS)
    subprocess.run(["strip", inside / "subject"], check=True)
    assert "fibonacci" not in names()
    subprocess.run(["objcopy", "--only-keep-debug", bench / "subject", inside / "subject.debug"], check=True)
    assert names() == set(CALLS)


@pytest.mark.guest
def test_beside_a_kernel_trace_no_context_is_needed(lttngtop, guest, bench, tmp_path):
    out = guest.run(f"""
        . /common.sh
        session --output /out/trace
        enable_usual
        lttng enable-event -u --all
        lttng start
        LTTNG_UST_REGISTER_TIMEOUT=-1 LD_LIBRARY_PATH=/bin {preload("fork", "dl", "pthread-wrapper", "cyg-profile")} \\
            /bin/subject /bin/libopened.so /bin/fixed
        lttng destroy
        """, add=[bench / name for name in ("subject", "fixed", "liblinked.so", "libopened.so")])
    (tmp_path / "bin").symlink_to(bench)
    program = lttngtop.on("--sysroot", tmp_path, *SPAN, out / "trace")
    assert by_name(program.rows("functions"), "calls") == CALLS
    gate = one(program.rows("locks", "--threads"), mutex="gate", contended=1)
    cause = one(program.rows("why", "-p", gate["tid"]), target=f"mutex {gate['address']}")
    assert (cause["syscall"], cause["by_tid"]) == ("futex", gate["pid"])
    (span,) = program.rows("spans")
    causes = program.rows("why", "--threads", "-p", span["worst_tid"],
                          "--from", span["worst_began"], "--to", span["worst_ended"])
    assert (span["count"], total(causes, "ns", tid=span["worst_tid"])) == (7, span["max_ns"])
