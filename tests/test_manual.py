"""--help, the manual and the shells' completions agree on the options."""
import os
import pty
import re
import select
import shutil
import subprocess

import pytest

from harness import HANG_SECONDS, SOURCE

COMPLETION = SOURCE / "completion"


@pytest.fixture
def options(lttngtop):
    return lttngtop.options()


@pytest.fixture
def manual():
    """The page's text, without its fonts and escapes."""
    return re.sub(r"\\f[BIRP]|\\[&%:]", "", (SOURCE / "doc/lttngtop.1").read_text()).replace("\\-", "-")


def test_the_old_options_keep_their_letters(options):
    assert options.items() >= {
        "--textdump": "-t", "--pid": "-p", "--child": "-f", "--procname": "-n", "--all": "-a", "--kprobes": "-k",
        "--relay-hostname": "-r", "--begin": "-b", "--output": "-o", "--verbose": "-v", "--gui-test": "-g",
        "--create-local-session": "", "--create-live-session": ""}.items()


def test_help_fits_a_terminal(lttngtop):
    assert max(map(len, lttngtop.run("--help").stdout.splitlines())) <= 80


def test_the_manual_has_an_entry_for_each_option_and_no_other(options, manual):
    entries = {}
    for heading in re.findall(r"^\.T[PQ].*\n(.*)", manual, re.MULTILINE):
        words = re.findall(r"(?<![\w-])--?[a-zA-Z?][-a-z0-9]*", heading)
        entries.update({word: words[0] * (len(words[0]) == 2) for word in words if word.startswith("--")})
    assert entries == options


def test_the_manual_names_each_panel(lttngtop, manual):
    assert [panel for panel in panels_in_help(lttngtop) if not re.search(rf"\b{panel}\b", manual)] == []


def test_the_versions_agree(lttngtop):
    version = re.search(r"AC_INIT\(\[lttngtop\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[1]
    assert lttngtop.run("--version").stdout.split()[:2] == ["lttngtop", version]
    changelog = SOURCE / "debian/changelog"  # not in the tarball
    assert not changelog.exists() or changelog.read_text().startswith(f"lttngtop ({version}")


def panels_in_help(lttngtop):
    return re.findall(r"[\w-]+", lttngtop.run("--help").stdout.partition("\nPanels:")[2].partition("\n\n")[0])


def by_bash(program, line):
    words = [str(program), *re.findall(r"=|[^= ]+|(?<= )$", line)]
    script = f"""source '{COMPLETION}/lttngtop'; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _lttngtop "$1" "${{COMP_WORDS[-1]#=}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    return subprocess.run(["bash", "-c", script, "bash", *words], capture_output=True, text=True, check=True).stdout.split()


def by_zsh(program, line):
    """Completion only runs in an interactive shell. This one notes what it would offer, and ends."""
    if not shutil.which("zsh"):
        pytest.skip("needs zsh")
    home = os.environ["HOME"]
    with open(f"{home}/.zshrc", "w") as settings:
        settings.write(f"""fpath=('{COMPLETION}' $fpath); autoload compinit; compinit -u -D
            compadd() {{
                local -a found
                (( ${{@[(I)-[ODA]]}} )) || builtin compadd -O found "$@"
                print -l -- $found >>~/offered
                builtin compadd "$@"
            }}
            offer() {{ _main_complete; kill -KILL $$ }}
            zle -C offer complete-word offer; bindkey '^I' offer; : >~/offered; PS1=ready""")
    terminal, end = pty.openpty()
    with subprocess.Popen(["zsh", "-d", "-i"], stdin=end, stdout=end, stderr=end, start_new_session=True,
                          env={**os.environ, "ZDOTDIR": home, "TERM": "vt100"}) as shell:
        try:
            shown = b""
            while b"ready" not in shown:
                assert select.select([terminal], [], [], HANG_SECONDS)[0], shown
                shown += os.read(terminal, 4096)
            os.write(terminal, f"{program} {line}\t".encode())
            shell.wait(HANG_SECONDS)
        finally:
            shell.kill()
            os.close(terminal)
            os.close(end)
    with open(f"{home}/offered") as offered:
        return offered.read().split()


@pytest.fixture(params=[by_bash, by_zsh])
def offered(request, lttngtop):
    return lambda line: {word.rpartition(",")[2] for word in request.param(lttngtop.path, line)}


def test_a_shell_completes_every_option(offered, options):
    assert offered("--") - {"--"} == set(options)


def test_a_shell_completes_every_panel(offered, lttngtop):
    panels = offered("--report ")
    assert panels == {"all", *panels_in_help(lttngtop)} >= set(lttngtop.report("all", "--demo")) - {"trace"}
    lttngtop.run("--demo", "-p", 1, "--report", ",".join(panels - {"all"}))


@pytest.mark.parametrize("line, words", [("--format ", {"text", "csv", "json"}), ("--format=j", {"json"}),
                                         ("--report cputop,iot", {"iotop"}), ("--by th", {"thread"}), ("-- pkg-conf", {"pkg-config"})])
def test_a_shell_completes_values(offered, line, words):
    assert offered(line) >= words
