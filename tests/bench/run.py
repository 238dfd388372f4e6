"""
Measures lttngtop beside its peers, on two cores, and prints Markdown tables.

usage: run.py LTTNGTOP [PART...]
Parts: cold cached screen dump small shapes; all by default.
The storm traces are recorded once, in the lab's guest, into $LTTNGTOP_BENCH or /var/tmp/lttngtop-bench.
"""
import functools
import json
import os
import pathlib
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable

from measure import Run, Terminal, run

TESTS = pathlib.Path(__file__).resolve().parent.parent
KEPT = pathlib.Path(os.environ.get("LTTNGTOP_BENCH", "/var/tmp/lttngtop-bench"))
GB, MIB = 10**9, 2**20
ROUNDS = 3
PACKET_BITS_AT = 56  # in the packet headers of lttng-modules 2.13


def recorded(name: str, *variables: str) -> pathlib.Path:
    folder = KEPT / name
    if not folder.exists():
        subprocess.run([TESTS / "lab/guest", "-c", "4", "-m", "8192", "-t", "900", "-e", "SECONDS_OF_STORM=120",
                        *variables, TESTS / "lab/scenarios/storm.sh", folder], check=True, stdout=sys.stderr)
    return folder / "trace/kernel"


def recorded_by_ftrace() -> pathlib.Path:
    folder = KEPT / "ftrace-storm"
    if not folder.exists():
        subprocess.run([TESTS / "lab/guest", "-c", "2", "-m", "2048", TESTS / "lab/scenarios/ftrace-storm.sh", folder],
                       check=True, stdout=sys.stderr)
    return folder / "trace.dat"


def excerpt(name: str, whole: pathlib.Path, size: int, streams: str = "chan_*") -> pathlib.Path:
    """About the first `size` bytes of a trace, in whole packets."""
    folder = KEPT / name
    if not folder.exists():
        folder.mkdir()
        shutil.copy(whole / "metadata", folder)
        files = sorted(whole.glob(streams))
        share = min(size / size_of(*files), 1)
        for path in files:
            with path.open("rb") as source, (folder / path.name).open("wb") as copy:
                while copy.tell() < share * size_of(path):
                    head = source.read(PACKET_BITS_AT + 8)
                    copy.write(head + source.read(struct.unpack_from("<Q", head, PACKET_BITS_AT)[0] // 8 - len(head)))
    return folder


def size_of(*paths: pathlib.Path) -> int:
    return sum(size_of(*path.iterdir()) if path.is_dir() else path.stat().st_size for path in paths)


def side_by_side(*contenders: Callable[[], Run], rounds: int = ROUNDS) -> list[Run]:
    """The median run of each, taking turns so that all meet the same machine."""
    runs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [sorted(column)[rounds // 2] for column in zip(*runs)]


def span(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(work: str, ours: Run, peer: str, theirs: Run, target: str) -> None:
    line(work, span(ours.seconds), f"`{peer}` {span(theirs.seconds)}", f"{theirs.seconds / ours.seconds:.1f}x", target)


class Bench:
    def __init__(self, program: str, scratch: pathlib.Path):
        self.program, self.scratch = program, scratch
        self.cache = scratch / "cache"
        os.environ.update(XDG_CACHE_HOME=str(self.cache), XDG_CONFIG_HOME=str(scratch / "config"))

    @functools.cached_property
    def storm(self) -> pathlib.Path:
        return excerpt("gigabyte", recorded("storm"), GB)

    @functools.cached_property
    def tenth(self) -> pathlib.Path:
        return excerpt("tenth", recorded("storm"), GB // 10)

    @functools.cached_property
    def decoding(self) -> Run:
        return run("babeltrace2", "-o", "dummy", self.storm)

    def forget(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def first_time(self, *arguments: object, **options: str) -> Run:
        self.forget()
        return run(self.program, *arguments, **options)

    def describe(self, trace: pathlib.Path) -> str:
        report = subprocess.run([self.program, "--report", "events", "--format", "json", trace], check=True,
                                capture_output=True).stdout
        return f"{size_of(trace) / 10**6:,.0f} MB, {json.loads(report)['trace']['events']:,} events"

    def shape(self, name: str, scale: float) -> pathlib.Path:
        folder = KEPT / f"{name}-{scale}"
        if not folder.exists():
            subprocess.run([sys.executable, TESTS / "bench/shapes.py", name, folder, str(scale)], check=True,
                           stdout=subprocess.DEVNULL)
        return folder

    def cold(self) -> None:
        storm = self.storm
        ours, old, self.decoding = side_by_side(lambda: self.first_time("--report", "all", storm),
                                                lambda: run("babeltrace", "-o", "dummy", storm),
                                                lambda: run("babeltrace2", "-o", "dummy", storm))
        cached = size_of(self.cache)
        compare(f"`--report all`, cold ({self.describe(storm)})", ours, "babeltrace -o dummy", old, "2x")
        compare("the same", ours, "babeltrace2 -o dummy", self.decoding, "")
        for work, trace in (("without contexts", recorded("storm-no-context", "-e", "NO_CONTEXT=1")),
                            ("a single stream", excerpt("single", recorded("storm"), GB, "chan_0"))):
            first, theirs = side_by_side(lambda: self.first_time("--report", "all", trace),
                                         lambda: run("babeltrace2", "-o", "dummy", trace))
            compare(f"{work} ({self.describe(trace)})", first, "babeltrace2 -o dummy", theirs, "2x")
        small = self.first_time("--report", "all", self.tenth)
        line("the largest process", f"{ours.largest / MIB:.0f} MiB", "", "", "128 MiB")
        line("all processes", f"{ours.total / MIB:.0f} MiB", f"{small.total / MIB:.0f} MiB on a tenth of the trace",
             f"{ours.total / small.total:.1f}x", "at most 2x")
        line("the cache", f"{cached / 10**6:.0f} MB", "the trace", f"{cached / size_of(storm):.0%}", "15%")

    def cached(self) -> None:
        run(self.program, "--report", "events", self.storm)
        ranges = ([], ["--from", "1.234567s", "--to", "21.7654321s"], ["--from", "12s", "--to", "12.001s"])
        slowest = max(side_by_side(*(functools.partial(run, self.program, "--report", "all", *limits, self.storm)
                                     for limits in ranges)))
        compare("`--report all`, cached: the slowest of three ranges", slowest, "babeltrace2 -o dummy", self.decoding, "50x")

    def first_screen(self, trace: pathlib.Path) -> float:
        self.forget()
        with Terminal(self.program, trace) as screen:
            return screen.until(rb"workload")

    def slowest_key(self, trace: pathlib.Path) -> float:
        with Terminal(self.program, trace) as screen:
            screen.until(rb"SWITCHES")
            return max(screen.press(key).until(drawn) for _ in range(5)
                       for key, drawn in ((b"?", rb"Looking closer"), (b"?", rb"SWITCHES"), (b"3", rb"WRITTEN"), (b"1", rb"SWITCHES")))

    def screen(self) -> None:
        whole, tenth = (statistics.median(self.first_screen(trace) for _ in range(5)) for trace in (self.storm, self.tenth))
        line("the first screen with figures, cold", span(whole), f"`babeltrace2 -o dummy` {span(self.decoding.seconds)}",
             f"{whole / self.decoding.seconds:.1%}", "3%")
        line("the same on a tenth of the trace", span(tenth), "", "", "no sooner")
        self.forget()
        line("a key to its redraw while loading: the slowest of 20", span(self.slowest_key(self.storm)), "", "", "50 ms")
        crowd = self.shape("processes", 0.08)
        run(self.program, "--report", "events", crowd)
        line("the same with 8,000 processes", span(self.slowest_key(crowd)), "", "", "50 ms")

    def dump(self) -> None:
        text = str(self.scratch / "text")
        ours, theirs = side_by_side(lambda: run(self.program, "-t", self.tenth, output=text),
                                    lambda: run("babeltrace2", self.tenth, output=text))
        compare("`-t` to a file, on a tenth of the trace", ours, "babeltrace2", theirs, "3x")

    def small(self) -> None:
        for archive in (TESTS.parent / "demo/demo.tar.zst", TESTS / "traces/ftrace.tar.zst"):
            subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", self.scratch], check=True)
        for work, trace, peer, target in (
                ("the 2 MB demo", self.scratch / "full/trace", "babeltrace2 -o dummy", "1x"),
                ("the lab's `trace.dat`", self.scratch / "ftrace/trace.dat", "trace-cmd report", "2x"),
                ("a `trace.dat` of 2.4 million events", recorded_by_ftrace(), "trace-cmd report", "2x")):
            ours, theirs = side_by_side(lambda: self.first_time("--report", "all", trace),
                                        lambda: run(*peer.split(), trace), rounds=15)
            compare(f"`--report all` on {work}, cold", ours, peer, theirs, target)

    def shapes(self) -> None:
        print("\n| Shape | Size | Cold | Cached | Largest process | Time and memory against a tenth of it |\n|---|---|---|---|---|---|")
        for name in ("streams", "processes", "paths", "sparse", "chunks"):
            command = ("prlimit", "--nofile=1024", self.program, "--report", "all")
            self.forget()
            tenth, whole, again = (run(*command, self.shape(name, scale)) for scale in (0.1, 1, 1))
            growth = f"{whole.seconds / tenth.seconds:.1f}x, " + (f"{whole.largest / tenth.largest:.1f}x" if tenth.largest else "-")
            line(name, self.describe(self.shape(name, 1)), span(whole.seconds), span(again.seconds),
                 f"{whole.largest / MIB:.0f} MiB", growth)


def main() -> None:
    parts = ["cold", "cached", "screen", "dump", "small", "shapes"]
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    KEPT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(sys.argv[1], pathlib.Path(scratch))
        print("| Work | lttngtop | Beside | Ratio | Target |\n|---|---|---|---|---|")
        for part in sys.argv[2:] or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
