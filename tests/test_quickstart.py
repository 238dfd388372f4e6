"""What ./quickstart asks of apt, dnf and sudo, which are stand-ins here that only say what they were asked."""
import shutil
import subprocess

import pytest

from harness import SOURCE

MANAGERS = {
    "apt": {"apt-get": "", "dpkg-query": 'case $4 in libpopt-dev | tmux) exit 1 ;; esac; printf installed'},
    "dnf": {"dnf": "", "rpm": 'case $4 in popt-devel | tmux) exit 1 ;; esac'},
}


@pytest.fixture
def quickstart(tmp_path):
    def script(path, body):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\n{body or "echo ran ${0##*/} $* >&2"}\n')
        path.chmod(0o755)

    def run(commands, *arguments):
        for name, body in {"id": "echo 1000", "nproc": "echo 1", "make": "", "dirname": "echo .", "mkdir": ":", **commands}.items():
            script(tmp_path / "bin" / name, body)
        for name in ("configure", "build/src/lttngtop"):
            script(tmp_path / name, "")
        done = subprocess.run([shutil.copy(SOURCE / "quickstart", tmp_path), *arguments], cwd=tmp_path,
                              env={"PATH": tmp_path / "bin"}, stderr=subprocess.PIPE, text=True)
        return done.returncode, done.stderr.splitlines()

    return run


@pytest.mark.parametrize("manager, package", [("apt", "libpopt-dev"), ("dnf", "popt-devel")])
@pytest.mark.parametrize("arguments, more, last", [([], "", "ran lttngtop --demo"), (["check"], " tmux", "ran make -s -C build check")])
def test_it_names_what_is_missing_before_it_calls_sudo(quickstart, manager, package, arguments, more, last):
    status, lines = quickstart({**MANAGERS[manager], "sudo": ""}, *arguments)
    assert lines[0] == f"quickstart: installing with {manager}, as root: {package}{more}"
    assert [line for line in lines if line.startswith("ran sudo")][-1].endswith(f" {package}{more}")
    assert (status, lines[-1]) == (0, last)


def test_it_calls_no_sudo_when_nothing_is_missing(quickstart):
    status, lines = quickstart({"apt-get": "", "dpkg-query": "printf installed", "sudo": ""})
    assert status == 0 and not any("sudo" in line or "apt-get" in line for line in lines)


def test_without_sudo_it_says_what_to_install(quickstart):
    status, lines = quickstart(MANAGERS["apt"])
    assert status == 1 and "libpopt-dev" in lines[0] and "as root" in lines[-1]
