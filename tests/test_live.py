"""Attaching to live sessions, on real relay daemons."""
import json
import re
import signal
import time

import pytest

from harness import LAB, one, one_line, total, truth
from screen import Screen, until
from userspace import HOST, Relay, Running, User, free_ports


@pytest.fixture
def relay(user):
    return Relay(user.daemon())


def watch(user, say, *arguments):
    """A dump that is known to be attached."""
    viewer = Running(user, "-t", *arguments)
    viewer.expect('"hello"', lambda: say("hello"))
    return viewer


def said(text):
    return re.findall(r'msg = "(?!hello|ready)(.*)"', text)


def test_sessions_are_listed(user, relay):
    assert "no live session" in one_line(user.lttngtop.run("-r", relay.address))
    urls = [relay.session("one"), relay.session("two")]
    for address in (relay.address, relay.address.removeprefix("net://")):
        lines = user.lttngtop.run("-r", address).stdout.splitlines()
        assert [line.split()[0] for line in lines] == urls
        assert "timer 50.0 ms" in lines[0] and "free" in lines[0]
    assert "2 live sessions" in one_line(user.lttngtop.run("-t", "-r", relay.address, status=2))


def test_each_refusal_has_its_line(user, relay):
    def refusal(url):
        return one_line(user.lttngtop.run("-t", "-r", url, status=1))

    url = relay.session("one")
    assert "Connection refused" in refusal(f"127.0.0.1:{free_ports(1)[0]}")
    assert "no live session 'two'" in refusal(f"{relay.address}/host/{HOST}/two")
    watch(user, user.talk(), "-r", url)
    assert "has a viewer" in refusal(url)


@pytest.mark.parametrize("arguments, words", [
    (["-r", "http://127.0.0.1"], "is not like"),
    (["-r", "127.0.0.1:70000"], "is not like"),
    (["-r", "net://127.0.0.1/host/only"], "is not like"),
    (["-r", ""], "is not like"),
    (["-b", "--demo"], "-b is for"),
    (["-r", "127.0.0.1", "--demo"], "either"),
    (["-r", "127.0.0.1", "-k", "vfs_read"], "--kprobes is for recording"),
])
def test_wrong_usage(lttngtop, arguments, words):
    assert words in one_line(lttngtop.run(*arguments, status=2))


def test_a_session_is_followed_through_a_stop_to_its_end(user, relay):
    url, say = relay.session("one"), user.talk()
    viewer = watch(user, say, "-r", url)
    viewer.expect("lttng_ust_statedump:bin_info")
    say("before")
    user.lttng("stop")
    say("unheard")
    viewer.expect("before")
    user.lttng("start")
    say("after")
    user.talk()("another")
    user.lttng("destroy")
    assert viewer.end() == 0
    assert said(viewer.text()) == ["before", "after", "another"]


def test_begin_gives_what_came_before_once(user, relay):
    url, say = relay.session("one"), user.talk()
    say("early")
    user.lttng("stop")
    user.lttng("start")
    late = watch(user, say, "-r", url)
    assert late.end(signal.SIGINT) == 0 and said(late.text()) == []
    until(lambda: "free" in user.lttngtop.run("-r", relay.address).stdout)
    viewer = watch(user, say, "-b", "-r", url)
    say("late")
    user.lttng("destroy")
    assert viewer.end() == 0
    assert said(viewer.text()) == ["early", "late"]


def test_quiet_periods_tick(user, relay):
    url, say = relay.session("one"), user.talk()
    viewer = Running(user, "-b", "-r", url, "--report", "events", "--format", "json", "--interval", "100ms")
    until(lambda: viewer.text().count('"events":[]') >= 3, viewer.text)
    say("woken")
    user.lttng("destroy")
    assert viewer.end() == 0
    pages = [json.loads(line) for line in viewer.text().splitlines()]
    assert sum(row["count"] for page in pages for row in page["events"] if "tracef" in row["name"]) == 2


def test_a_dropped_relay_is_rejoined_and_the_gap_told(user, relay):
    url, say = relay.session("one"), user.talk()
    viewer = watch(user, say, "-r", url)
    relay.process.kill()
    relay.process.wait()
    until(lambda: "connection broke" in viewer.messages())
    user.lttng("destroy", "--no-wait", check=False)
    until(lambda: "one" not in user.lttng("list").stdout.split())
    relay.start()
    relay.session("one")
    viewer.expect("again", lambda: say("again"))
    user.lttng("destroy")
    assert viewer.end() == 3
    assert viewer.messages().count("\n") == 1


@pytest.fixture
def neighbour(user):
    """With daemons of their own, since one that feeds a stopped relay stops too."""
    (user.home / "n").mkdir()
    someone = User(user.home / "n")
    yield someone
    someone.stop()


def test_a_silent_relay_does_not_hold_up_another(user, relay, neighbour):
    other = Relay(neighbour.daemon())
    viewer = Running(user, "-t", "-b", "-r", relay.session("one"), "-r", other.session("two"))
    here, there = user.talk(), neighbour.talk()
    here("here")
    there("there")
    until(lambda: sorted(said(viewer.text())) == ["here", "there"], viewer.text)
    relay.process.send_signal(signal.SIGSTOP)
    here("held")
    there("alone")
    viewer.expect("alone")
    relay.process.send_signal(signal.SIGCONT)
    viewer.expect("held")
    user.lttng("destroy")
    there("last")
    neighbour.lttng("destroy")
    assert viewer.end() == 0
    assert said(viewer.text())[2:] == ["alone", "held", "last"]


def test_the_screen_offers_a_choice_and_keeps_the_history(user, relay):
    relay.session("one")
    relay.session("two")
    user.talk()
    with Screen(120, 30).start("-b", "-r", relay.address) as screen:
        screen.expect("/one ", "/two ")
        screen.keys("Down", "Enter")
        until(lambda: re.search("/two .*has a viewer", user.lttngtop.run("-r", relay.address).stdout))
        screen.expect(r"events [\d,]+")
        user.lttng("destroy", "two")
        screen.expect("session has ended")
        screen.keys("e").expect("lttng_ust_statedump")
        assert screen.quit() == 0


@pytest.mark.guest
def test_from_outside_every_actor_has_its_bytes(lttngtop, guest):
    (port,) = free_ports(1)
    address = f"net://127.0.0.1:{port}"
    guest.start(LAB / "jobs/viewed.sh", port=port)
    while "live session is up" not in guest.console.read_text(errors="replace"):
        assert guest.process.poll() is None, guest.console.read_text(errors="replace")
        time.sleep(0.1)
    report = lttngtop.report("iotop,cputop,perftop", "--threads", "-r", f"{address}/host/lab/lab")
    out = guest.wait()
    assert report["trace"]["lost_events"] == 0
    stored = lttngtop.report("cputop,perftop", "--threads", out / "trace")
    for name, actor in truth(out).items():
        for key, side in (("read_bytes", "read"), ("write_bytes", "written")):
            moved = sum(target[side] for target in actor["io"].values())
            assert total(report["iotop"], key, tid=actor["pid"]) == moved, name
        for panel, key in (("cputop", "cpu_ns"), ("perftop", "counters")):
            assert one(report[panel], tid=actor["pid"])[key] == one(stored[panel], tid=actor["pid"])[key], name
