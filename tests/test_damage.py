"""A damaged stream gives all that precedes the damage, and all other streams."""
import os
import shutil
import struct

import pytest

from harness import figures, json_lines, stream_files, total
from tracegen import IDLE, Kernel, Task

PACKETS, WRITES = 5, 100
SIZE_FIELD = 56  # where a packet's header has its size, in bits


@pytest.fixture
def trace(tmp_path):
    """On each of two CPUs a task writes a byte at a time, WRITES times in each packet."""
    kernel, tasks = Kernel(cpus=2, packet_size=1 << 20), [Task(10, "a"), Task(20, "b")]
    kernel.switch(0, tasks[0]).switch(1, tasks[1])
    for packet in range(PACKETS):
        if packet:
            kernel.flush(0).flush(1)
        for task in tasks * WRITES:
            kernel.after(5).put(task, 1, 1)
    return kernel.switch(0, IDLE).switch(1, IDLE).write(tmp_path / "trace")


def packet_offset(path, number):
    data, offset = path.read_bytes(), 0
    for _ in range(number):
        offset += struct.unpack_from("<Q", data, offset + SIZE_FIELD)[0] // 8
    return offset


def patch(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


DAMAGES = {
    "cut in a header": lambda path, at: os.truncate(path, at + 30),
    "cut in the events": lambda path, at: os.truncate(path, at + 2000),
    "wrong magic": lambda path, at: patch(path, at, b"junk"),
    "no size": lambda path, at: patch(path, at + SIZE_FIELD, bytes(8)),
    "huge size": lambda path, at: patch(path, at + SIZE_FIELD, struct.pack("<Q", 1 << 62)),
    "negative size": lambda path, at: patch(path, at + SIZE_FIELD, struct.pack("<q", -8)),
    "unknown event": lambda path, at: patch(path, at + 2000, b"\x77" * 64),
}


def damaged_report(program, path, *options):
    done = program.run("--report", "cputop,iotop", "--threads", "--format", "json", *options, status=3)
    (report,) = json_lines(done.stdout)
    assert path.name in done.stderr and all(line.startswith("lttngtop: ") for line in done.stderr.splitlines())
    assert len(report["trace"]["damaged"]) == 1 and path.name in report["trace"]["damaged"][0]
    return report


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("packet", [0, 2, PACKETS - 1])
def test_what_precedes_the_damage_is_read(lttngtop, trace, damage, packet):
    path = trace / "kernel/chan0_0"
    DAMAGES[damage](path, packet_offset(path, packet))
    report = damaged_report(lttngtop.on(trace), path)
    written = figures(report["iotop"], "tid", "write_bytes")
    assert written[20] == PACKETS * WRITES
    assert packet * WRITES <= written.get(10, 0) <= (packet + 1) * WRITES
    if damage in ("cut in the events", "unknown event"):
        assert written[10] > packet * WRITES, "the damaged packet's first events are readable"
    assert total(report["cputop"], "cpu_ns", tid=10) <= (packet + 1) * total(report["cputop"], "cpu_ns", tid=20) / PACKETS
    for options in ([], ["--no-cache", "--jobs", 1], ["--no-cache", "--jobs", 5]):
        assert damaged_report(lttngtop.on(trace), path, *options) == report


def test_an_unreadable_stream_is_named_with_the_permission(lttngtop, trace):
    path = trace / "kernel/chan0_1"
    path.chmod(0)
    report = damaged_report(lttngtop.unprivileged().on(trace), path)
    assert "permission" in report["trace"]["damaged"][0].lower()
    assert figures(report["iotop"], "tid", "write_bytes") == {10: PACKETS * WRITES}
    path.chmod(0o600)
    assert lttngtop.threads("iotop", "write_bytes", trace) == {10: PACKETS * WRITES, 20: PACKETS * WRITES}


def test_one_broken_trace_does_not_hide_another(lttngtop, trace, copy_of):
    metadata = copy_of("minimal").rename(trace / "other") / "kernel/metadata"
    os.truncate(metadata, 500)
    report = damaged_report(lttngtop.on(trace), metadata)
    assert total(report["iotop"], "write_bytes") == 2 * PACKETS * WRITES


def test_a_real_recording_cut_short(lttngtop, copy_of):
    trace = copy_of("full")
    path = stream_files(trace)[0]
    os.truncate(path, path.stat().st_size - 30_000)
    assert 27_000 < damaged_report(lttngtop.on(trace), path)["trace"]["events"] < 28_157
    assert path.name in lttngtop.run("--info", trace, status=3).stdout


def test_a_long_stream_cut_short_gives_the_same_in_pieces_as_whole(lttngtop, large, tmp_path):
    trace = shutil.copytree(large, tmp_path / "trace")
    path = stream_files(trace)[0]
    os.truncate(path, path.stat().st_size - 300_000)
    report = damaged_report(lttngtop.on(trace), path)
    assert damaged_report(lttngtop.under("env", "LTTNGTOP_SHORTCUTS=none").on(trace), path) == report


def test_a_trace_that_is_still_being_written(lttngtop, trace):
    whole = {path: path.read_bytes() for path in stream_files(trace)}
    for packets in (2, 3, PACKETS):
        for path, data in whole.items():
            path.write_bytes(data)
            os.truncate(path, packet_offset(path, packets))
        assert lttngtop.threads("iotop", "write_bytes", trace) == {10: packets * WRITES, 20: packets * WRITES}
