"""The fixtures that all tests share."""
import contextlib
import functools
import os
import pathlib
import shutil
import signal
import subprocess
import tempfile

import pytest

pytest.register_assert_rewrite("harness")
import harness  # noqa: E402
import userspace  # noqa: E402
from screen import Screen  # noqa: E402
from bench import shapes  # noqa: E402
from tracegen import Task  # noqa: E402


def pytest_configure():
    """Programs inherit the signals that nohup, or a shell's &, has the tests ignore."""
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def lttngtop():
    """The program that $LTTNGTOP names, or else the one in build/."""
    assert harness.PROGRAM.exists(), f"{harness.PROGRAM} is not built"
    return harness.Program()


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """recording(NAME) is the folder of an unpacked recording. Tests share it: copy it to alter it."""

    @functools.cache
    def unpack(name):
        archive = harness.recording_archive(name)
        folder = tmp_path_factory.mktemp("recording")
        subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", folder], check=True)
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """A trace of 700,000 events: more than fit in the buffers between the workers and the program."""
    folder = tmp_path_factory.mktemp("large")
    shapes.generate("sparse", folder)
    return folder


@pytest.fixture
def copy_of(recording, tmp_path_factory):
    """copy_of(NAME) is the trace of one of the lab's recordings, for this test to alter."""
    return lambda name: shutil.copytree(recording(name) / "trace", tmp_path_factory.mktemp("copy") / "trace")


@pytest.fixture
def me():
    return Task(10, "me")


@pytest.fixture
def other():
    return Task(20, "other")


@pytest.fixture
def traced(lttngtop, tmp_path_factory):
    """traced(KERNEL...) is the program, on the traces of these tracegen.Kernels."""
    return lambda *kernels, **options: lttngtop.on(
        *(kernel.write(tmp_path_factory.mktemp("built"), **options) for kernel in kernels))


@pytest.fixture
def show(lttngtop):
    """show(ARGUMENT...) is the program's screen, once it has read its trace."""
    with contextlib.ExitStack() as screens:

        def start(*arguments, size=(80, 24), env=None, wait=True):
            screen = screens.enter_context(Screen(*size)).start(*arguments, env=env)
            if wait:
                screen.expect(r"events [\d,]+|events lost|damaged")
            return screen

        yield start


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Gives each test its own home, cache, settings and $TMPDIR, in UTC and a UTF-8 locale."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("NO_COLOR", "COLUMNS", "LINES", "LC_ALL", "LC_CTYPE", "TMUX", "LTTNG_HOME",
                 "LTTNGTOP_SHORTCUTS"):
        monkeypatch.delenv(name, raising=False)
    for name, place in (("XDG_CACHE_HOME", "cache"), ("XDG_CONFIG_HOME", "config"),
                        ("XDG_RUNTIME_DIR", "run"), ("TMPDIR", "tmp")):
        (folder / place).mkdir(mode=0o700)
        monkeypatch.setenv(name, str(folder / place))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("G_DEBUG", "fatal-criticals")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("LANG", "C.UTF-8")
    return folder


@pytest.fixture(autouse=True)
def sanitizer_logs(tmp_path_factory, monkeypatch):
    """Fails a test in which a sanitizer spoke, also in a worker process or behind the screen."""
    folder = tmp_path_factory.mktemp("sanitizer")
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        monkeypatch.setenv(name, f"{os.environ.get(name, '')}:exitcode=99:log_path={folder}/log")
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions={harness.TESTS}/leaks.supp:print_suppressions=0")
    yield folder
    reports = [log.read_text(errors="replace") for log in folder.iterdir()]
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def guest(request, tmp_path_factory):
    """A guest with the real kernel tracer, for tests marked `guest`."""
    assert request.node.get_closest_marker("guest"), "this test needs @pytest.mark.guest"
    machine = harness.Guest(tmp_path_factory.mktemp("guest"))
    yield machine
    machine.stop()


@pytest.fixture
def user():
    """Someone without rights, who can run LTTng's daemons for user space."""
    if not shutil.which("lttng-sessiond"):
        pytest.skip("lttng-tools is not installed")
    with tempfile.TemporaryDirectory(prefix="ust", dir="/tmp") as home:
        someone = userspace.User(pathlib.Path(home))
        yield someone
        someone.stop()
        assert [log.read_text(errors="replace") for log in someone.home.glob("sanitizer*")] == []
