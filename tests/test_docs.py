"""
The commands in README.md and doc/ use options that exist, and those that need no tracer really run.
The lines shown under a command that starts with "$ " must be in its output; "..." stands for any.
"""
import os
import re
import shlex
import subprocess

import pytest

from harness import DEMO, HANG_SECONDS, SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("doc/*.md"))]
TRACES = {"my-trace": "full/trace", "before": "no-context/trace", "after": "full/trace", "ust-trace": "with-ust/trace",
          "trace.dat": "ftrace/trace.dat"}
ARCHIVE = "my-trace.tar.zst"


def examples():
    for page in PAGES:
        for block in re.findall(r"^ *```.*?\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL):
            pattern = r"^ *(?:(?:sudo )?(lttngtop .*)|\$ (?:sudo )?(lttngtop .*)((?:\n(?! *\$ ).*)*))"
            for plain, prompted, shown in re.findall(pattern, block.replace("\\\n", ""), re.MULTILINE):
                yield pytest.param(plain or prompted, shown, id=f"{page.name}: {plain or prompted}"[:90])


def arguments_of(command):
    """The program's own: those before a pipe, a redirection, a comment or another program."""
    return shlex.split(re.split(r" (?:\||>|--|#)(?: |$)|  ", command)[0])[1:]


@pytest.mark.parametrize("command, shown", examples())
def test_a_documented_command(lttngtop, recording, tmp_path, command, shown):
    options, arguments = lttngtop.options(), arguments_of(command)
    named = {word.partition("=")[0] for word in arguments if re.match(r"--?[a-z]", word)}
    assert named <= {*options, *options.values()}
    if not {"--demo", ARCHIVE, *TRACES} & set(arguments) or "--save" in named:
        return

    (tmp_path / ARCHIVE).symlink_to(DEMO)
    for name in TRACES.keys() & set(arguments):
        archive, _, inside = TRACES[name].partition("/")
        (tmp_path / name).symlink_to(recording(archive) / inside)
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=tmp_path, capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=HANG_SECONDS,
                          env={**os.environ, "PATH": f"{lttngtop.path.parent}:{os.environ['PATH']}"})
    assert done.returncode in (0, 128 + 13), done.stderr  # a pipe's reader may stop early
    output = " ".join((done.stdout + done.stderr).split())
    assert [line for line in shown.splitlines()
            if not all(" ".join(part.split()) in output for part in line.split("..."))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+://)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"doc/{page.name}" not in PAGES[0].read_text()] == []
