"""Times programs and screens, and watches their memory."""
import fcntl
import os
import pathlib
import pty
import re
import select
import struct
import subprocess
import termios
import time
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    largest: int  # the peak resident bytes of the largest process
    total: int  # of all of them


def peaks(pid: int) -> dict[int, int]:
    """The peak resident bytes of a process and of its children."""
    found = {}
    try:
        found[pid] = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", pathlib.Path(f"/proc/{pid}/status").read_text())[0])
        for children in pathlib.Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found |= peaks(int(child))
    except (OSError, IndexError):
        pass  # it has just ended
    return found


def run(*command: object, output: str = os.devnull) -> Run:
    memory: dict[int, int] = {}
    with open(output, "w") as out:
        began = time.monotonic()
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=out,
                                   stderr=subprocess.DEVNULL)
        ending = os.pidfd_open(process.pid)
        while not select.select([ending], [], [], 0.05)[0]:
            memory |= peaks(process.pid)
        seconds = time.monotonic() - began
        os.close(ending)
    if process.wait():
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Run(seconds, max(memory.values(), default=0), sum(memory.values()))


class Terminal:
    """A program on a bare pseudo-terminal, which adds no delay of its own."""

    def __init__(self, *command: object):
        self.terminal, end = pty.openpty()
        fcntl.ioctl(end, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.since = time.monotonic()
        self.process = subprocess.Popen([str(word) for word in command], stdin=end, stdout=end, stderr=end,
                                        start_new_session=True,
                                        env={**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8"})
        os.close(end)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.settle(0.2)
        self.process.wait()
        os.close(self.terminal)

    def settle(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        try:
            while select.select([self.terminal], [], [], max(until - time.monotonic(), 0))[0]:
                os.read(self.terminal, 65536)
        except OSError:
            pass  # the program has ended

    def press(self, key: bytes) -> "Terminal":
        self.settle(0.05)
        self.since = time.monotonic()
        os.write(self.terminal, key)
        return self

    def until(self, pattern: bytes) -> float:
        """The seconds from the start, or from the last key, until this is drawn."""
        drawn = b""
        while not re.search(pattern, drawn):
            if not select.select([self.terminal], [], [], 60)[0]:
                raise TimeoutError(f"{pattern!r} was never drawn")
            drawn += os.read(self.terminal, 65536)
        return time.monotonic() - self.since
