"""The screen in different terminals, and the terminal after it."""
import os
import re
import shlex
import signal

import pytest

from harness import stream_files
from screen import Screen, until
from tracegen import IDLE, SLEEPING, Kernel, Task


@pytest.mark.parametrize("key", ["q", "F10", "C-c"])
def test_quitting_restores_the_terminal(show, recording, key):
    screen = show(recording("minimal")).keys(key)
    assert screen.status() == 0
    assert screen.is_restored()
    assert screen.text().strip() == ""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT])
def test_a_signal_restores_the_terminal(show, recording, number):
    screen = show(recording("minimal"))
    os.kill(screen.pid(), number)
    screen.status()
    assert screen.is_restored()


def test_suspend_and_continue(lttngtop, recording):
    with Screen() as screen:
        screen.shell("PS1='ready ' exec bash --norc --noediting").expect("^ready")
        command = shlex.join(lttngtop.command(recording("minimal")))
        screen.type(f"stty -g >modes-before; {command}").keys("Enter").expect("spinner")
        screen.keys("C-z").expect("Stopped", absent="spinner")
        screen.type("stty -g >modes-after; echo saved$?").keys("Enter").expect("saved0")
        assert screen.is_restored()
        screen.resize(100, 30).type("fg; echo $? >status").keys("Enter")
        screen.expect("spinner", r"^.{94}whole$")
        assert screen.keys("q").status() == 0


def test_closing_the_terminal_ends_the_program(lttngtop, recording):
    with Screen() as screen:
        screen.start(recording("minimal")).expect("spinner")
        pid = screen.pid()
        (screen.folder / "pid").unlink()
        screen.tmux("kill-server")

        def is_gone():
            try:
                with open(f"/proc/{pid}/stat") as stat:
                    return stat.read().rpartition(") ")[2].startswith("Z")
            except (FileNotFoundError, ProcessLookupError):
                return True

        until(is_gone)


def test_a_missing_trace_gets_one_line(show):
    screen = show("/no/such/trace", wait=False)
    assert screen.status() == 1
    assert screen.is_restored()
    assert re.fullmatch(r"lttngtop: .*/no/such/trace.*", screen.text().strip())


@pytest.mark.parametrize("kind", ["dumb", "no-such-terminal"])
def test_an_unfit_terminal_gets_one_line(show, recording, kind):
    screen = show(recording("minimal"), env={"TERM": kind}, size=(120, 24), wait=False)
    assert screen.status() == 1
    assert re.fullmatch(f"lttngtop: .*'{kind}'.*--report", screen.text().strip())


def test_gui_test_quits_by_itself(show, recording):
    assert show("--gui-test", recording("minimal"), wait=False).status() == 0


def test_resizing(show, recording):
    screen = show(recording("full"))
    screen.resize(200, 60).expect(r"^.{194}whole$", "OVER TIME")
    assert "Quit" in screen.lines()[59]
    screen.resize(10, 3).resize(80, 24).expect(r"^.{74}whole$", "spinner", "q Quit")


def test_no_color(show, recording):
    screen = show(recording("full"), env={"NO_COLOR": "1"})
    for key, sign in (("1", "spinner"), ("T", "▒")):
        screen.keys(key).expect(sign)
        codes = {int(code or 0) for codes in re.findall(r"\x1b\[([\d;]*)m", screen.text(colours=True))
                 for code in codes.split(";")}
        assert 7 in codes and codes <= {0, 1, 4, 7, 22, 24, 27, 39, 49}


def test_eight_colours(show, recording):
    text = show(recording("full"), env={"TERM": "xterm"}).text(colours=True)
    assert "\x1b[46m" in text and ";5;" not in text


def test_ascii_locale(show, recording):
    screen = show(recording("full"), env={"LANG": "C"})
    for key, sign in (("1", "spinner"), ("w", "lived"), ("T", "blocked"), ("e", "FIELDS")):
        screen.keys(key).expect(sign)
        assert screen.text().isascii() and "M-" not in screen.text()


def test_names_stay_text_and_columns_stay_straight(show, tmp_path):
    kernel = Kernel()
    for number, name in enumerate(["日本語", "\x1b[2J\x07%s", "plain"]):
        kernel.at(1000 * number).switch(0, Task(10 + number, name), SLEEPING)
    screen = show(kernel.at(3000).switch(0, IDLE, SLEEPING).write(tmp_path))
    screen.expect(r"\\x1b\[2J\\(a|x07)%s")
    wide, plain = (next(line for line in screen.lines() if name in line) for name in ("日本語", "plain"))
    assert wide.index("33.3") + 3 == plain.index("33.3")


def test_losses_are_marked_and_flagged(show, recording):
    screen = show(recording("lossy"))
    screen.expect("22,425 events lost", "^ +━*X")
    screen.enter("g", "0s+1us").expect("1.00 us of", "─*x", absent="events lost")


def test_damage_is_named(show, copy_of):
    trace = copy_of("full")
    stream = stream_files(trace)[0]
    os.truncate(stream, stream.stat().st_size // 2 + 1)
    screen = show(trace, size=(200, 24))
    screen.expect("damaged", stream.name)
    screen.keys("i").expect("unreadable", stream.name)
    assert screen.quit() == 3
