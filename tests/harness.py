"""Runs the program under test, finds the recordings, and boots the lab's guest."""
import json
import os
import pathlib
import re
import subprocess
import sys

import pytest

TESTS = pathlib.Path(__file__).resolve().parent
SOURCE = TESTS.parent
LAB = TESTS / "lab"
DEMO = SOURCE / "demo/demo.tar.zst"
PROGRAM = pathlib.Path(os.environ.get("LTTNGTOP", SOURCE / "build/src/lttngtop")).resolve()
PUBLIC = pathlib.Path(os.environ.get("LTTNGTOP_SHARED", SOURCE.parent / "shared")) / "traces/public"

HANG_SECONDS = 120


class Program:
    """The program under test. Arguments may be paths or numbers."""

    def __init__(self, path=PROGRAM, prefix=(), inputs=()):
        self.path = path
        self.prefix = prefix
        self.inputs = inputs

    def command(self, *arguments):
        return [str(word) for word in (*self.prefix, self.path, *arguments, *self.inputs)]

    def on(self, *inputs):
        """The same program, with these as its last arguments."""
        return Program(self.path, self.prefix, inputs)

    def under(self, *prefix):
        """The same program, started by another."""
        return Program(self.path, (*self.prefix, *prefix), self.inputs)

    def run(self, *arguments, status=0, env=None, **options):
        """Gives the finished process, whose output must be UTF-8. Any status will do with None."""
        command = self.command(*arguments)
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True,
                              env={**os.environ, **(env or {})}, timeout=HANG_SECONDS, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stderr}"
        return done

    def reports(self, panels, *arguments, **options):
        """A JSON report: an object for each interval."""
        done = self.run("--report", panels, "--format", "json", *arguments, **options)
        return json_lines(done.stdout)

    def report(self, panels, *arguments, **options):
        (report,) = self.reports(panels, *arguments, **options)
        return report

    def rows(self, panel, *arguments, **options):
        return self.report(panel, *arguments, **options)[panel]

    def threads(self, panel, key, *arguments, **options):
        """One figure for each thread, by its id. Leaves out zeros."""
        return figures(self.rows(panel, "--threads", *arguments, **options), "tid", key)

    def everything(self, *arguments, **options):
        """All panels for each thread, for comparing one way of reading a trace with another."""
        return self.report("all", "--threads", *arguments, **options)

    def options(self):
        """Each long option in --help, with its short form or ""."""
        pairs = re.findall(r"^ {2,6}(?:(-.), )?(--[-a-z0-9]+)", self.run("--help").stdout, re.MULTILINE)
        return {long: short for short, long in pairs}

    def unprivileged(self):
        """The same program, held to file permissions even when the tests run as root."""
        if os.geteuid() != 0:
            return self
        rights = "-dac_override,-dac_read_search"
        return self.under("setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}")


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def one(rows, **wanted):
    """The only row that has these values."""
    found = [row for row in rows if wanted.items() <= row.items()]
    assert len(found) == 1, f"{len(found)} rows have {wanted} among {rows[:20]}"
    return found[0]


def figures(rows, by, key):
    """Maps each row's `by` to its `key`, leaving out zeros. Either may be a tuple of keys."""
    pairs = [(pick(row, by), pick(row, key)) for row in rows]
    pairs = [pair for pair in pairs if pair[1] not in (0, (0, 0))]
    assert len(dict(pairs)) == len(pairs), f"rows share a {by}: {pairs[:20]}"
    return dict(pairs)


def pick(row, keys):
    return row[keys] if isinstance(keys, str) else tuple(row[key] for key in keys)


def total(rows, key, **wanted):
    """The sum of a figure over the rows that have these values and know it."""
    return sum(row[key] or 0 for row in rows if wanted.items() <= row.items())


def between(begin, end):
    """The options for a range, in nanoseconds after the first event."""
    return "--from", f"{begin}ns", "--to", f"{end}ns"


def one_line(done):
    """The message of a run that failed: a single line of our own, and no output."""
    assert done.stdout == ""
    assert done.stderr.startswith("lttngtop: ") and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


def lab_failures(folder, checks):
    """Where the reports on a recording differ from the kernel's own accounts."""
    done = subprocess.run([sys.executable, LAB / "check", PROGRAM, folder, *checks.split()],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    *failures, verdict = done.stdout.splitlines()
    assert verdict.endswith(" failed") and done.returncode == bool(failures), done.stdout
    return failures


def lab_check(folder, checks):
    assert lab_failures(folder, checks) == []


def stream_files(folder):
    """The stream files below a folder, largest first."""
    files = [path for metadata in folder.rglob("metadata") for path in metadata.parent.iterdir()
             if path.is_file() and path != metadata]
    return sorted(files, key=lambda path: (-path.stat().st_size, path))


def recording_archive(name):
    """One of the lab's recordings, or a public one. Skips the test when that is absent."""
    ours = DEMO if name == "full" else TESTS / f"traces/{name}.tar.zst"
    if ours.exists():
        return ours
    if not PUBLIC.is_dir():
        pytest.skip(f"the public traces are not in {PUBLIC}")
    return PUBLIC / f"{name}.tar.zst"


def truth(folder):
    """What the workload accounted in a recording, by actor."""
    return {row["actor"]: row for row in json.loads((folder / "truth.json").read_text())}


class Guest:
    """The lab's guest. What its script leaves in /out comes back in `out`."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"
        self.console = folder / "console.log"
        self.process = None

    def start(self, script, add=(), env=None, cpus=2, port=None, seconds=300):
        """Boots it on a script, given as a path or as text. Files in `add` go into its /bin."""
        if isinstance(script, str):
            (self.folder / "job.sh").write_text(script)
            script = self.folder / "job.sh"
        command = [LAB / "guest", "-c", cpus, "-t", seconds]
        command += ["-p", port] if port else []
        for path in add:
            command += ["-a", path]
        for name, value in (env or {}).items():
            command += ["-e", f"{name}={value}"]
        with self.console.open("w") as console:
            self.process = subprocess.Popen([str(word) for word in (*command, script, self.out)],
                                            stdout=console, stderr=subprocess.STDOUT)

    def wait(self):
        assert self.process.wait() == 0, self.console.read_text(errors="replace")
        return self.out

    def run(self, script, **options):
        self.start(script, **options)
        return self.wait()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait()
