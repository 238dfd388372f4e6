"""
Measures the live screen, attached from outside to the lab's guest, and prints a Markdown table.

usage: live.py LTTNGTOP [SECONDS_OF_STORM]
The storm lasts 300 seconds by default.
"""
import os
import pathlib
import queue
import re
import socket
import statistics
import string
import subprocess
import sys
import tempfile
import threading
import time

from measure import Terminal, peaks

LAB = pathlib.Path(__file__).resolve().parent.parent / "lab"
MIB = 2**20
# No two have a letter in the same place, so each is drawn whole.
MARKS = [string.ascii_uppercase[start:start + 8] for start in range(10)]


class Console:
    """The guest's announcements, each with the time at which it came."""

    def __init__(self, guest: subprocess.Popen):
        self.news: queue.Queue = queue.Queue()
        threading.Thread(target=self.listen, args=(guest,), daemon=True).start()

    def listen(self, guest: subprocess.Popen) -> None:
        for line in guest.stdout:
            if b"bench: " in line:
                self.news.put(time.monotonic())
        self.news.put(None)

    def next(self, screen: Terminal | None = None) -> float:
        while screen and self.news.empty():
            screen.settle(0.01)
        return self.news.get() or sys.exit("the guest ended early")


def cpu_seconds(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) / 1e9 for process in peaks(pid)
               for path in pathlib.Path(f"/proc/{process}/task").glob("*/schedstat"))


def resident(pid: int) -> int:
    return sum(1024 * int(re.findall(r"VmRSS:\s*(\d+)", pathlib.Path(f"/proc/{process}/status").read_text())[0])
               for process in peaks(pid))


def measure(screen: Terminal, console: Console, storm: int) -> None:
    pid = screen.process.pid
    began, used = console.next(screen), cpu_seconds(pid)
    ended = console.next(screen)
    print(f"| CPU while the traced machine idles | {100 * (cpu_seconds(pid) - used) / (ended - began):.2f}% |")

    delays = []
    for name in MARKS:
        screen.since = console.next(screen)
        delays.append(screen.until(name.encode()))
    print(f"| From an event to the screen, with a 250 ms timer and a 1 s interval | "
          f"{statistics.median(delays):.2f} s in the median, {max(delays):.2f} s at most |")

    console.next(screen)
    used, sizes = cpu_seconds(pid), []
    for _ in range(10):
        until = time.monotonic() + storm / 10
        while time.monotonic() < until:
            screen.settle(0.05)
        sizes.append(resident(pid))
    print(f"| CPU in the storm | {100 * (cpu_seconds(pid) - used) / storm:.0f}% |")
    print(f"| Resident MiB, worker included, every {storm / 10:g} s of storm | "
          f"{', '.join(str(size // MIB) for size in sizes)} |")


def main(program: str, storm: str = "300") -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with tempfile.TemporaryDirectory() as out:
        os.environ["XDG_CONFIG_HOME"] = out
        guest = subprocess.Popen([LAB / "guest", "-p", str(port), "-t", str(int(storm) + 300),
                                  "-e", f"MARKS={' '.join(MARKS)}", "-e", f"SECONDS_OF_STORM={int(storm) + 5}",
                                  LAB / "jobs/benched.sh", out], stdout=subprocess.PIPE)
        try:
            console = Console(guest)
            console.next()
            print("| Live | |\n|---|---|")
            with Terminal(program, "-r", f"net://127.0.0.1:{port}/host/lab/lab") as screen:
                measure(screen, console, int(storm))
        finally:
            guest.terminate()
            guest.wait()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__.strip())
    main(*sys.argv[1:])
