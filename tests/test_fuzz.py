"""Seeded damage to everything that the program reads: no crash, no hang, and no log of Babeltrace's."""
import random
import shutil

import pytest

from harness import json_lines, one_line, stream_files
from mutation import BINARY, TEXT, seeds, spoil, spoiled
from simulation import Simulation

RECORDINGS = ["minimal", "full", "no-context", "rotated", "lossy", "snapshot"]


@pytest.fixture
def survives(lttngtop, home):
    def run(trace, rng):
        options = rng.choice([["all"], ["all", "--threads"], ["why", "-n", "*"]])
        done = lttngtop.run("--no-cache", "--format", "json", "--jobs", rng.randint(1, 3), "--report", *options, trace, status=None)
        assert done.returncode in (0, 1, 3), done.stderr
        assert all(line.startswith("lttngtop: ") for line in done.stderr.splitlines()), done.stderr
        if done.returncode == 1:
            one_line(done)
        else:
            (report,) = json_lines(done.stdout)
            assert bool(report["trace"]["damaged"]) == (done.returncode == 3)
            assert all(cpu["busy_ns"] is None or 0 <= cpu["busy_ns"] <= report["trace"]["duration_ns"]
                       for cpu in report["trace"]["cpus"])
        assert list((home / "tmp").iterdir()) == []
        shutil.rmtree(trace)
        return done

    return run


@pytest.mark.parametrize("seed", seeds(30))
def test_streams(copy_of, survives, seed):
    rng = random.Random(seed)
    trace = copy_of(rng.choice(RECORDINGS))
    spoil(rng, rng.choice(stream_files(trace)))
    assert survives(trace, rng).returncode != 1, "the other streams are sound"


@pytest.mark.parametrize("seed", seeds(10))
def test_metadata_in_packets(copy_of, survives, seed):
    rng = random.Random(seed)
    trace = copy_of(rng.choice(RECORDINGS))
    spoil(rng, rng.choice(sorted(trace.rglob("metadata"))))
    survives(trace, rng)


@pytest.mark.parametrize("seed", seeds(30))
def test_metadata_as_text(survives, tmp_path, seed):
    rng = random.Random(seed)
    trace = Simulation(seed, 200).kernel.write(tmp_path / "trace")
    spoil(rng, rng.choice(sorted(trace.rglob("metadata"))), TEXT)
    survives(trace, rng)


@pytest.mark.parametrize("seed", seeds(20))
def test_the_cache(lttngtop, recording, home, seed):
    rng, trace = random.Random(seed), lttngtop.on(recording("no-context"))
    options = rng.choice([[], ["--from", "1s", "--to", "2s"]])
    expected = trace.everything(*options)
    spoil(rng, rng.choice([path for path in sorted((home / "cache").rglob("*")) if path.is_file()]), BINARY)
    assert trace.everything(*options) == expected


@pytest.mark.parametrize("seed", seeds(40))
def test_times_and_filters(lttngtop, recording, seed):
    rng = random.Random(seed)
    moments = [b"1m30.5s", b"250ms", b"16:40:03.353", b"2027-01-02T16:40:03.5+01:00"]
    option, examples = rng.choice([("--from", moments), ("--to", moments), ("--from", moments), ("--limit", [b"10"]),
                                   ("-p", [b"144,148"]), ("-n", [b"rival-?,sp*"]), ("--sort", [b"cpu_ns"])])
    value = spoiled(rng, rng.choice(examples), TEXT).replace(b"\0", b"").decode(errors="surrogateescape")
    done = lttngtop.run("--report", "cputop", option, value[:4000], recording("minimal"), status=None)
    if done.returncode:
        assert done.returncode == 2 and one_line(done)
