"""Whatever happens to the cache, the answer is right."""
import concurrent.futures
import os
import pathlib
import shutil
import subprocess
import tempfile

import pytest

from harness import Program, stream_files
from tracegen import Kernel, Task


@pytest.fixture
def cache(home):
    return home / "cache/lttngtop"


@pytest.fixture
def trace(lttngtop, recording):
    return lttngtop.on(recording("full"))


@pytest.fixture
def expected(trace):
    return trace.everything("--no-cache")


def entries(cache):
    return [path for path in sorted(cache.rglob("*")) if path.is_file()]


def decodes(program, *options):
    """Whether a report loads Babeltrace's plugins, which the dynamic linker tells."""
    with tempfile.TemporaryDirectory(dir=os.environ["HOME"]) as logs:
        program.run("--report", "cputop", *options, env={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": f"{logs}/log"})
        return any(b"babeltrace-plugin" in log.read_bytes() for log in pathlib.Path(logs).iterdir())


def test_a_trace_is_decoded_once(trace):
    assert decodes(trace)
    assert not decodes(trace)
    assert not decodes(trace, "--from", "1000000001ns", "--to", "1.5s", "--threads")


def test_no_cache_neither_keeps_nor_reads_one(trace, cache, home):
    assert decodes(trace, "--no-cache")
    assert entries(cache) == entries(home / "tmp") == []
    trace.everything()
    assert decodes(trace, "--no-cache")


def test_it_is_private_whatever_the_umask(trace, cache):
    trace.everything(umask=0)
    assert entries(cache)
    assert [path for path in (cache, *cache.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_it_is_under_the_home_folder_by_default(trace, home, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    trace.everything()
    assert entries(home / ".cache/lttngtop")


def test_a_change_that_keeps_size_and_time_is_noticed(lttngtop, tmp_path):
    task = Task(10, "before")
    trace = Kernel().switch(0, task).put(task, 1, 5).write(tmp_path / "trace")
    assert lttngtop.threads("iotop", "comm", trace) == {10: "before"}
    (path,) = stream_files(trace)
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"before", b"after\0"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert lttngtop.threads("iotop", "comm", trace) == {10: "after"}


def test_a_removed_stream_is_noticed_and_the_stale_entry_goes(lttngtop, copy_of, cache):
    trace = copy_of("full")
    before = lttngtop.everything(trace)
    stream_files(trace)[0].unlink()
    assert before != lttngtop.everything(trace) == lttngtop.everything("--no-cache", trace)
    assert len(entries(cache)) == 1


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-1], lambda data: bytes(len(data)), lambda data: data + b"more"],
                         ids=["empty", "short", "zeros", "long"])
def test_a_corrupt_entry_is_replaced(trace, expected, cache, spoil):
    trace.everything()
    for path in entries(cache):
        path.write_bytes(spoil(path.read_bytes()))
    assert trace.everything() == expected
    assert not decodes(trace)


def test_another_traces_entry_is_not_believed(lttngtop, recording, trace, expected, cache):
    lttngtop.everything(recording("minimal"))
    (other,) = entries(cache)
    trace.everything()
    (ours,) = set(entries(cache)) - {other}
    other.replace(ours)
    assert trace.everything() == expected


def test_another_build_does_not_believe_ours(trace, tmp_path):
    trace.everything()
    assert decodes(Program(shutil.copy(trace.path, tmp_path), inputs=trace.inputs))


@pytest.mark.parametrize("count, size", [(12, 300 << 20), (300, 1)], ids=["bytes", "files"])
def test_the_least_recently_used_go_to_keep_it_within_2_gib_and_256_files(lttngtop, recording, trace, cache, count, size):
    trace.everything()
    (used,) = entries(cache)
    os.utime(used, (1, 1))
    old = [used.with_stem(str(number)) for number in range(count)]
    for age, path in enumerate(old):
        path.touch()
        os.truncate(path, size)
        os.utime(path, (10_000 - age, 10_000 - age))
    trace.everything()
    lttngtop.everything(recording("minimal"))
    kept = entries(cache)
    assert len(kept) <= 256 and sum(path.stat().st_size for path in kept) <= 2 << 30
    assert used in kept and old[0] in kept and old[-1] not in kept


def test_it_is_never_inside_the_trace(lttngtop, copy_of):
    trace = copy_of("minimal")
    lttngtop.everything(trace, env={"XDG_CACHE_HOME": str(trace / "kernel/cache")})
    assert not (trace / "kernel/cache").exists()


def test_a_folder_that_cannot_be_written(trace, expected, cache):
    cache.parent.chmod(0o500)
    assert trace.unprivileged().everything() == expected
    assert not cache.exists()


def test_a_file_in_the_folders_place(trace, expected, cache):
    cache.write_text("mine")
    assert trace.everything() == expected
    assert cache.read_text() == "mine"


def on_small_disks(program, size, *folders):
    """The program, where each folder is a file system of its own of this size."""
    mounts = "".join(f"mount -t tmpfs -o size={size},mode=700 small '{folder}'; " for folder in folders)
    prefix = ("unshare", "--map-root-user", "--mount", "sh", "-ec", mounts + 'exec "$@"', "sh")
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    return program.under(*prefix)


@pytest.mark.parametrize("size", ["4k", "200k"])
def test_a_disk_that_fills_up(lttngtop, large, cache, size):
    assert on_small_disks(lttngtop, size, cache.parent).everything(large) == lttngtop.everything("--no-cache", large)


def test_with_no_room_anywhere_the_answer_is_right_or_refused(lttngtop, large, home):
    done = on_small_disks(lttngtop, "4k", home / "cache", home / "tmp").run("--report", "all", large, status=None)
    if done.returncode == 0:
        assert done.stdout == lttngtop.run("--report", "all", large).stdout
    else:
        assert done.returncode == 1 and "No space left" in done.stderr


def test_several_instances_at_once(trace, expected, cache):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: trace.everything(), range(8))) == [expected] * 8
    assert len(entries(cache)) == 1 and not decodes(trace)
