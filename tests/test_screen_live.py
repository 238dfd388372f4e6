"""The screen on a live session of a real relay daemon."""
import re

from screen import until
from userspace import Relay

TITLE = re.compile(r"(\S+ - \S+) .* of (\S+ \S+)  (live|paused)$", re.MULTILINE)


def test_pause_go_back_and_return_to_now(show, user):  # noqa: F811
    url, say = Relay(user.daemon()).session("one"), user.talk()
    screen = show("--interval", "200ms", "-r", url, size=(120, 24), wait=False).keys("e")

    def title():
        """The range, and how much there is of the trace."""
        return screen.expect(TITLE.pattern).group(1, 2)

    def hear(word):
        until(lambda: say(word) or word in screen.text(), screen.text)

    hear("early")
    screen.expect(r" of [\d.]+ s  live$")
    screen.keys("p").expect("paused$")
    held, length = title()
    until(lambda: title()[1] != length)
    assert title()[0] == held

    screen.keys("Left")
    until(lambda: title()[0].endswith(held.split()[0]), screen.text)
    screen.keys("P").expect("live$")
    hear("lately")
    user.lttng("destroy", "one")
    screen.expect("ended$")
    screen.enter("f", "msg=early").expect(r'msg = "early"', absent="lately")
