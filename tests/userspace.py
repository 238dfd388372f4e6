"""A real session daemon, relay daemons and an instrumented program, for a user without rights."""
import contextlib
import os
import pathlib
import shutil
import signal
import socket
import subprocess

from harness import HANG_SECONDS, PROGRAM, Program
from screen import until

NOBODY = 65534
HOST = socket.gethostname()

# Makes an event of each line that it reads, and with an argument does so in a child.
TALKER = r"""
#include <lttng/tracef.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    char line[256];
    if (argc > 1) {
        const char *role = fork() && wait(NULL) ? "parent" : "child";
        tracef("%s of %s", role, argv[1]);
        return 0;
    }
    for (; fgets(line, sizeof line, stdin); puts(""), fflush(stdout))
        tracef("%s", strtok(line, "\n"));
}
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


def listens(port):
    return f":{port:04X} 00000000:0000 0A" in pathlib.Path("/proc/net/tcp").read_text()


class Relay:
    def __init__(self, user):
        self.user = user
        self.ports = free_ports(3)
        self.address = f"net://127.0.0.1:{self.ports[2]}"
        self.start()

    def start(self):
        urls = [f"tcp://127.0.0.1:{port}" for port in self.ports]
        self.process = self.user.start("lttng-relayd", "-C", urls[0], "-D", urls[1], "-L", urls[2])
        until(lambda: all(map(listens, self.ports)))

    def session(self, name):
        """Starts one that takes every event, and gives its URL."""
        lttng = self.user.lttng
        lttng("create", name, "--live=50000", "-U", "net://127.0.0.1:%d:%d" % tuple(self.ports[:2]))
        lttng("enable-event", "-u", "-a")
        lttng("add-context", "-u", "-t", "vpid", "-t", "vtid", "-t", "procname")
        lttng("start")
        return f"{self.address}/host/{HOST}/{name}"


class Running:
    """lttngtop in the background."""

    def __init__(self, user, *arguments):
        self.out, self.err = (user.home / f"{len(user.processes)}.{kind}" for kind in ("out", "err"))
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = user.start(user.lttngtop.path, *arguments, stdout=out, stderr=err)

    def text(self):
        return self.out.read_text()

    def messages(self):
        return self.err.read_text()

    def expect(self, text, meanwhile=lambda: None):
        until(lambda: text in self.text() or meanwhile() and False,
              lambda: f"no {text!r} in:\n{self.text()[-2000:]}{self.messages()}")

    def end(self, number=None):
        if number:
            self.process.send_signal(number)
        return self.process.wait(HANG_SECONDS)


class User:
    """Root would share the system's daemon, so it becomes nobody. Socket paths must be short."""

    def __init__(self, home):
        self.home = home
        self.processes = []
        self.prefix = ["env", "-C", home, f"HOME={home}", f"LTTNG_HOME={home}", f"TMPDIR={home}/tmp",
                       f"XDG_CACHE_HOME={home}", f"XDG_CONFIG_HOME={home}",
                       "LTTNG_UST_REGISTER_TIMEOUT=60000"]
        self.prefix += [f"{name}={os.environ.get(name, '')}:log_path={home}/sanitizer"
                        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")]
        (home / "tmp").mkdir()
        if os.geteuid() == 0:
            self.prefix += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            for path in (home, home / "tmp"):
                os.chown(path, NOBODY, NOBODY)
        self.lttngtop = Program(shutil.copy(PROGRAM, home / "lttngtop"), self.prefix)
        self.talker = home / "talker"
        subprocess.run(["cc", "-x", "c", "-", "-o", self.talker, "-llttng-ust", "-ldl"],
                       input=TALKER, text=True, check=True)

    def start(self, *command, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options}
        self.processes.append(subprocess.Popen(list(map(str, (*self.prefix, *command))), **options))
        return self.processes[-1]

    def lttng(self, *arguments, check=True):
        command = [*self.prefix, "lttng", "--no-sessiond", "--group=:", *arguments]
        return subprocess.run(command, check=check, capture_output=True, text=True, timeout=HANG_SECONDS)

    def daemon(self):
        self.start("lttng-sessiond", "--no-kernel")
        until(lambda: self.lttng("list", check=False).returncode == 0)
        return self

    def talk(self):
        """Starts the talker. Gives a function that returns when it has traced a line."""
        process = self.start(self.talker, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

        def say(line):
            process.stdin.write(line.encode() + b"\n")
            assert process.stdout.readline() == b"\n"

        say.pid = process.pid
        say("ready")
        return say

    def leftovers(self):
        """The private folders of recordings, and the processes that work in them."""
        found = list((self.home / "tmp").iterdir())
        for link in pathlib.Path("/proc").glob("[0-9]*/cwd"):
            with contextlib.suppress(OSError):
                found += [link] * os.readlink(link).startswith(f"{self.home}/tmp/")
        return found

    def stop(self):
        for process in reversed(self.processes):
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self.processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
