#!/usr/bin/env python3
"""Runs libFuzzer programs, starting from this project's own traces and examples.

usage: run.py RUNS PROGRAM...
An input that fails is left in the working directory.
"""
import os
import pathlib
import subprocess
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent))
from simulation import Simulation  # noqa: E402

TESTS = pathlib.Path(__file__).resolve().parent.parent


def unpacked(name):
    command = ["tar", "-xOf", TESTS / f"traces/{name}.tar.zst", "--wildcards", "*/metadata"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def metadata_seeds():
    for seed in range(4):
        writer = Simulation(seed, 40).kernel.writer
        writer.rotate(0)
        yield writer.metadata().encode() + b"\0" + b"".join(writer.chunks[0]["chan0_0"])[:2000]
    yield unpacked("minimal")
    ctf2 = unpacked("ctf2")
    yield ctf2[:ctf2.index(b"\x1e", 12_000)]


def typed_seeds():
    return [text.encode() for text in ("1m30.5s", "250ms", "16:40:03.353", "2027-01-02T16:40:03.5+01:00",
                                       "2027-01-02 16:40", "1GiB", "=é\033[31m日本\u202e\u0301")]


def document_seeds():
    yield b"[settings]\nversion=1\n\n[cputop]\nsort=switches\ndescending=true\nhide=cpu_ns;\nshow=pid;vpid;\n"
    yield (b"[view]\nversion=1\ntraces=/a;b\\sc;\npanel=files\nscope=pid=1,2 name=a*\nfilter=x\nfrom=5\nto=9\n"
           b"cursor=7\nfirst_marker=6\ntree=false\ngroup_by=thread\n")
    yield b'rival comm=r*,"a b" !tid<3 fd>2 name=a\nfd = 3, name = "a\\"b", v = [ 1, { x = 2 } ]'


SEEDS = {"documents": document_seeds, "metadata": metadata_seeds, "typed": typed_seeds}


def fuzz(program, runs):
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as config:
        for number, seed in enumerate(SEEDS[program.name]()):
            pathlib.Path(corpus, str(number)).write_bytes(seed)
        subprocess.run([program.resolve(), "-seed=1", f"-runs={runs}", "-timeout=30", "-verbosity=0",
                        "-print_final_stats=1", corpus], check=True,
                       env={**os.environ, "XDG_CONFIG_HOME": config, "G_DEBUG": "fatal-warnings"})


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for path in sys.argv[2:]:
        fuzz(pathlib.Path(path), int(sys.argv[1]))
