"""What can be named as a trace, and what is said of anything else."""
import io
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from harness import one_line, stream_files
from tracegen import Kernel


@pytest.fixture
def trace(copy_of):
    return copy_of("minimal")


@pytest.fixture
def expected(lttngtop, recording):
    return lttngtop.everything(recording("minimal"))


def test_any_folder_above_the_trace_or_its_metadata_file(lttngtop, trace, expected, tmp_path):
    (tmp_path / "link").symlink_to(trace)
    for path in (trace.parent, trace / "kernel", f"{trace}/kernel/", trace / "kernel/metadata", tmp_path / "link"):
        assert lttngtop.everything(path) == expected, path
    assert lttngtop.everything("metadata", cwd=trace / "kernel") == expected


def test_a_trace_named_twice_or_copied_is_read_once(lttngtop, trace, recording, expected):
    assert lttngtop.everything(trace, trace / "kernel") == expected
    assert lttngtop.everything(trace, recording("minimal")) == expected


def test_any_name_of_folder(lttngtop, trace, expected):
    assert lttngtop.everything(trace.rename(trace.with_name('a "b"\n\udcff*'))) == expected


def test_stray_files_change_nothing(lttngtop, trace, expected):
    kernel = trace / "kernel"
    (kernel / "notes.txt").write_text("Recorded on Tuesday.\n" * 100)
    (kernel / ".hidden").write_bytes(bytes(range(256)))
    (kernel / "empty").touch()
    (kernel / "dangling").symlink_to("nowhere")
    (kernel / "loop").symlink_to(trace)
    os.mkfifo(kernel / "fifo")
    shutil.copy(kernel / "metadata", kernel / "metadata.bak")
    shutil.copy(stream_files(trace)[0], kernel / "copy of a stream")
    (trace / "other").mkdir()
    (trace / "other/metadata").write_text("title: holiday\n")
    assert lttngtop.everything(trace) == expected


@pytest.mark.parametrize("spoil", [os.remove, lambda path: os.truncate(path, 20), lambda path: path.write_bytes(b"\xff" * 88)],
                         ids=["missing", "short", "wrong"])
def test_indexes_are_not_trusted(lttngtop, trace, expected, spoil):
    for index in (trace / "kernel/index").iterdir():
        spoil(index)
    assert lttngtop.everything(trace) == expected


def test_nothing_is_written_into_a_trace(lttngtop, trace):
    def listing():
        return {path: path.stat().st_mtime_ns for path in (trace, *trace.rglob("*"))}

    before = listing()
    lttngtop.everything(trace)
    assert listing() == before


def test_a_trace_without_events(traced):
    done = traced(Kernel(cpus=2)).run("--report", "all", "--format", "json", status=None)
    assert done.returncode == 0 and '"events":0' in done.stdout.replace(" ", "") or "no events" in one_line(done)


def test_a_missing_path(lttngtop, trace):
    assert "/no/such: No such file" in one_line(lttngtop.run(trace, "/no/such", status=1))


def test_a_path_in_a_message_is_harmless(lttngtop):
    assert "\033" not in one_line(lttngtop.run("/no/\033[2J\nsuch", status=1))


def test_what_is_no_trace(lttngtop, tmp_path):
    (tmp_path / "letter.txt").write_text("Dear reader\n")
    (tmp_path / "broken.tar.gz").write_bytes(b"\x1f\x8b" + bytes(100))
    for path in (tmp_path, tmp_path / "letter.txt", tmp_path / "broken.tar.gz", "/dev/null"):
        assert str(path) in one_line(lttngtop.run(path, status=1))


@pytest.mark.parametrize("locked", ["", "kernel", "kernel/metadata"])
def test_an_unreadable_trace_names_the_permission(lttngtop, trace, locked):
    (trace / locked).chmod(0)
    done = lttngtop.unprivileged().run(trace, status=None)
    (trace / locked).chmod(0o700)
    assert done.returncode == 1 and "permission" in one_line(done).lower()


def test_metadata_that_does_not_parse(lttngtop, trace):
    (trace / "kernel/metadata").write_text("/* CTF 1.8 */\ntrace { major = ;\n")
    assert "metadata" in one_line(lttngtop.run(trace, status=1))


@pytest.mark.parametrize("options", [
    "--no-such-option", "--report nothing", "--format xml", "--from yesterday", "--to 25:00:00",
    "--interval 0", "--interval -1s", "--interval 1parsec", "--interval 99999999999999999999s", "--limit -1",
    "--limit many", "--jobs -2", "--sort nothing", "--by nothing", "-p abc", "-p 1,-2", "--container x", "--report why"])
def test_wrong_usage(lttngtop, recording, options):
    message = one_line(lttngtop.run(*options.split(), recording("minimal"), status=2))
    assert any(word.strip("-,") in message for word in options.split())


def test_an_option_without_its_value(lttngtop):
    assert "--report" in one_line(lttngtop.run("--report", status=2))


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.xz", "tar.zst", "zip"])
def test_archives_open_as_they_are_and_leave_nothing(lttngtop, trace, expected, home, tmp_path, suffix):
    archive = tmp_path / f"trace.{suffix}"
    shutil.make_archive(tmp_path / "trace", {"tar.gz": "gztar", "tar.xz": "xztar", "zip": "zip"}.get(suffix, "tar"), trace)
    if suffix == "tar.zst":
        subprocess.run(["zstd", "-q", "--rm", tmp_path / "trace.tar"], check=True)
    assert lttngtop.everything(archive) == expected
    assert list((home / "tmp").iterdir()) == []


def member(name, kind=tarfile.REGTYPE, link=""):
    entry = tarfile.TarInfo(str(name))
    entry.type, entry.linkname, entry.size = kind, str(link), 4 * (kind == tarfile.REGTYPE)
    return entry


@pytest.mark.parametrize("members", [
    lambda victim: [member(victim)],
    lambda victim: [member("../" * 30 + str(victim))],
    lambda victim: [member("kernel/" + "../" * 30 + str(victim.with_name("new")))],
    lambda victim: [member("out", tarfile.SYMTYPE, victim.parent), member("out/victim"), member("out/new")],
    lambda victim: [member("out", tarfile.SYMTYPE, victim), member("out")],
    lambda victim: [member("out", tarfile.LNKTYPE, victim), member("out")],
    lambda victim: [member("kernel/chan_9", tarfile.FIFOTYPE)],
], ids=["absolute", "up", "down and up", "linked folder", "symbolic link", "hard link", "fifo"])
def test_no_member_of_an_archive_gets_out(lttngtop, trace, home, tmp_path, members):
    victim = tmp_path / "outside/victim"
    victim.parent.mkdir()
    victim.write_text("mine")
    with tarfile.open(tmp_path / "trace.tar", "w") as archive:
        archive.add(trace / "kernel", "kernel")
        for entry in members(victim):
            archive.addfile(entry, io.BytesIO(b"evil"))
    assert lttngtop.run(tmp_path / "trace.tar", status=None).returncode in (0, 1)
    assert {path.name: path.read_text() for path in victim.parent.iterdir()} == {"victim": "mine"}
    assert list((home / "tmp").iterdir()) == []


def test_an_archive_past_the_size_limit_is_refused_before_it_is_unpacked(lttngtop, home, tmp_path):
    huge = member("kernel/chan_0")
    huge.size = 1 << 50
    (tmp_path / "huge.tar").write_bytes(huge.tobuf(tarfile.GNU_FORMAT) + bytes(10240))
    assert "iB" in one_line(lttngtop.run(tmp_path / "huge.tar", status=1))
    assert list((home / "tmp").iterdir()) == []


def test_an_archive_without_a_trace_is_named_in_the_message(lttngtop, tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "meow")
    assert "photos.zip" in one_line(lttngtop.run(tmp_path / "photos.zip", status=1))


def test_a_truncated_archive_is_not_taken_for_a_whole_trace(lttngtop, trace, tmp_path):
    archive = shutil.make_archive(tmp_path / "trace", "gztar", trace)
    os.truncate(archive, os.path.getsize(archive) * 2 // 3)
    done = lttngtop.run(archive, status=None)
    assert done.returncode in (1, 3) and "trace.tar.gz" in done.stderr
