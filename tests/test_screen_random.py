"""Seeded random keys, clicks and resizes. $LTTNGTOP_RANDOM_KEYS=10000 makes it the long run."""
import fcntl
import os
import pty
import random
import select
import struct
import subprocess
import termios

import pytest

from harness import HANG_SECONDS

KEYS = int(os.environ.get("LTTNGTOP_RANDOM_KEYS", 600))
SEED = int(os.environ.get("LTTNGTOP_RANDOM_SEED", 1))

ESCAPE = "\x1b"
PLAIN = "wdlLTeFi+=-apPg,.[]mMb1234567890kjKJ UtuGcynNf\\oOH<>Ir{}vsRD?h\t\x7f\x0c\x15é日*!\""
SPECIAL = ["OA", "OB", "OC", "OD", "OH", "OF", "[5~", "[6~", "[Z", "OQ", "OR", "OS", "[15~"]
# A slash always follows an Escape, so that it is never typed into the name of a file.
PHRASES = [f"{ESCAPE}/a\r", f"{ESCAPE}/sched\r", f"{ESCAPE}/nowhere\r", "fevent=sys*\r", "f\x15\r",
           "g0.4s\r", "g0.1s+3ns\r", "g0s..999999999s\r", "oname=s*\r", "o\x15\r",
           f"x\r{ESCAPE}", f"x\x15out.json\r{ESCAPE}", f"S\r{ESCAPE}"]
SIZES = [(1, 1), (7, 3), (20, 8), (40, 12), (79, 23), (80, 24), (80, 24), (132, 43), (300, 100)]


class Terminal:
    def __init__(self, command, folder, environment):
        self.master, slave = pty.openpty()
        self.resize(80, 24)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", *command], stdin=slave, stdout=slave, stderr=slave,
            cwd=folder, env={**os.environ, "TERM": "xterm-256color", **environment})
        os.close(slave)
        self.output = b""
        while b"lttngtop" not in self.output:
            assert self.drain(HANG_SECONDS), self.output

    def resize(self, width, height):
        self.size = width, height
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def drain(self, seconds):
        """Reads what has been drawn, waiting at most this long for the first of it."""
        drawn = b""
        try:
            while select.select([self.master], [], [], 0 if drawn else seconds)[0]:
                drawn += os.read(self.master, 1 << 16)
        except OSError:  # it has closed the terminal
            pass
        self.output = (self.output + drawn)[-1 << 16:]
        return drawn

    def send(self, text):
        os.write(self.master, text.encode())
        self.drain(0.02)

    def quit(self):
        self.send("\x03\x03")
        while self.drain(HANG_SECONDS):
            pass
        try:
            return self.process.wait(HANG_SECONDS)
        finally:
            self.process.kill()
            os.close(self.master)


def act(terminal, rng):
    width, height = terminal.size
    # Clicks keep off the bottom left of every size, where they could quit or open a prompt.
    lines = [y for y in range(1, height + 1) if all(y != size[1] for size in SIZES)] or [2]

    def mouse(button, final):
        return f"{ESCAPE}[<{button};{rng.randint(1, width)};{rng.choice(lines)}{final}"

    dice = rng.random()
    if dice < 0.04:
        terminal.resize(*rng.choice(SIZES))
    elif dice < 0.14:
        terminal.send(rng.choice([mouse(0, "M") + mouse(0, "m"), mouse(64, "M"), mouse(65, "M")]))
    elif dice < 0.20:
        terminal.send(rng.choice(PHRASES))
    elif dice < 0.32:
        terminal.send("\r")
    elif dice < 0.39:
        terminal.send(ESCAPE)
    elif dice < 0.55:
        terminal.send(ESCAPE + rng.choice(SPECIAL))
    else:
        terminal.send(rng.choice(PLAIN))


@pytest.mark.parametrize("name, share, environment", [
    ("full", 0.5, {}),
    ("lossy", 0.2, {"LANG": "C", "NO_COLOR": "1"}),
    ("with-ust", 0.3, {}),
], ids=["full", "lossy", "with-ust"])
def test_random_input_is_survived(lttngtop, recording, tmp_path, name, share, environment):
    rng = random.Random(f"{SEED} {name}")
    terminal = Terminal(lttngtop.command(recording(name)), tmp_path, environment)
    try:
        for count in range(int(KEYS * share)):
            act(terminal, rng)
            assert terminal.process.poll() is None, (count, terminal.output[-2000:])
        assert terminal.quit() == 0
        assert b"CRITICAL" not in terminal.output
    finally:
        terminal.process.kill()
