"""Runs the program in a tmux of its own, types at it, and reads its screen."""
import os
import pathlib
import re
import shlex
import subprocess
import tempfile
import time

from harness import HANG_SECONDS, PROGRAM

BUSY = re.compile(r" working *$|opening|reading \d+%|looking for more|searching, now", re.MULTILINE)
HEADER_LINES = 5
PATIENCE_SECONDS = HANG_SECONDS / 2


def until(condition, describe=lambda: "it never happened"):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return value


class Screen:
    """A terminal. Its folder is the program's working directory."""

    def __init__(self, width=80, height=24):
        # A socket's path must be short, which one under $TMPDIR may not be.
        self.temporary = tempfile.TemporaryDirectory(prefix="screen", dir="/tmp")
        self.folder = pathlib.Path(self.temporary.name)
        self.width, self.height = width, height

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            if self.read("pid") and not self.read("status") and not exception[0]:
                self.quit()
        finally:
            self.tmux("kill-server", check=False)
            self.temporary.cleanup()

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *arguments]
        return subprocess.run([str(word) for word in command], check=check, capture_output=True,
                              env={**os.environ, "SHELL": "/bin/sh"},
                              timeout=HANG_SECONDS).stdout.decode()

    def shell(self, script):
        self.tmux("new-session", "-d", "-x", self.width, "-y", self.height, "-c", self.folder,
                  script, ";", "set", "status", "off")
        self.resize(self.width, self.height)
        return self

    def start(self, *arguments, env=None, program=PROGRAM):
        settings = {"TERM": "tmux-256color", **(env or {})}
        command = shlex.join(["env", *(f"{name}={value}" for name, value in settings.items()),
                              "sh", "-c", 'echo $$ >pid; exec "$@"', "sh",
                              *map(str, (program, *arguments))])
        return self.shell(f"stty -g >modes-before; {command}; status=$?; stty -g >modes-after;"
                          "echo $status >status; exec cat")

    def read(self, name):
        path = self.folder / name
        return path.read_text().strip() if path.exists() else ""

    def pid(self):
        return int(until(lambda: self.read("pid")))

    def status(self):
        return int(until(lambda: self.read("status"), self.text))

    def quit(self):
        """Ctrl-C first leaves a prompt, if one is open."""
        self.keys("C-c", "q")
        return self.status()

    def is_restored(self):
        """Whether the terminal is as the program found it."""
        flags = "#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}"
        until(lambda: self.tmux("display", "-p", flags).strip() == "0001", self.text)
        return self.read("modes-before") == self.read("modes-after")

    def text(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def lines(self):
        return self.text().split("\n")[:self.height]

    def expect(self, *patterns, absent=None):
        """Waits for a settled screen that has each regular expression, and gives the last match."""

        def look():
            text = self.text()
            found = [re.search(pattern, text, re.MULTILINE) for pattern in patterns]
            unwanted = BUSY.search(text) or (absent and re.search(absent, text, re.MULTILINE))
            return all(found) and not unwanted and found[-1]

        return until(look, lambda: f"wanted {patterns} without {absent} in:\n{self.text()}")

    def keys(self, *names):
        """Keys go by tmux's names: Enter, Escape, Up, F2, C-z."""
        for name in names:
            self.tmux("send-keys", "--", name)
        return self

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)
        return self

    def enter(self, key, text):
        """Opens a prompt, replaces its text, and accepts it."""
        return self.keys(key, "C-u").type(text).keys("Enter")

    def select(self, text):
        return self.keys("Home").enter("/", text)

    def selected(self):
        """The line of the body that is highlighted."""
        for number, line in enumerate(self.text(colours=True).split("\n")):
            if number >= HEADER_LINES and "48;5;24m" in line:
                return self.lines()[number]
        return ""

    def expect_selected(self, pattern):
        return until(lambda: re.search(pattern, self.selected()), self.text)

    def find(self, text):
        """The column and line at which a text starts."""
        self.expect(re.escape(text))
        return next((line.index(text), y) for y, line in enumerate(self.lines()) if text in line)

    def mouse(self, button, x, y, release=False):
        return self.type(f"\x1b[<{button};{x + 1};{y + 1}{'m' if release else 'M'}")

    def click(self, x, y):
        return self.drag(x, x, y)

    def drag(self, start, end, y):
        return self.mouse(0, start, y).mouse(0, end, y, release=True)

    def wheel(self, x, y, down):
        return self.mouse(65 if down else 64, x, y)

    def resize(self, width, height):
        self.width, self.height = width, height
        self.tmux("resize-window", "-x", width, "-y", height)
        return self


def duration(ns):
    """As the screen shows one."""
    for unit in ("ns", "us", "ms", "s"):
        if ns < 999.5:
            decimals = 0 if unit == "ns" or ns >= 99.95 else 1 if ns >= 9.995 else 2
            return f"{ns:.{decimals}f} {unit}"
        ns /= 1000
