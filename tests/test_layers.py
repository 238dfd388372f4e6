"""Data flows one way through src/, and each library stays in one layer."""
import re

import pytest

from harness import SOURCE

TOP = "."  # main.c and options.c
LAYERS = ["base", "source", "model", "history", "panel", "report", "ui", "session", TOP]
LIBRARIES = {
    r"babeltrace2/|trace-cmd|(traceevent/)?event-parse\.h|archive\.h": "source",
    r"jansson\.h": "report",
    r"ncursesw/|n?curses\.h|term\.h": "ui",
    r"lttng/": "session",
    r"popt\.h": TOP,
}
EXCEPTIONS = {("source/ctf2.c", "jansson.h")}  # the metadata of CTF 2 is JSON


def layer_of(path):
    folder, slash, _ = path.partition("/")
    return folder if slash else TOP


def violations(path, text):
    layer = layer_of(path)
    if layer not in LAYERS:
        yield f"{path} is in no layer"
        return
    for quote, header in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE):
        if quote == '"' and layer_of(header) not in LAYERS[:LAYERS.index(layer) + 1]:
            yield f"{path} includes {header}, which is not above it"
        for pattern, owner in LIBRARIES.items():
            if re.match(pattern, header) and owner != layer and (path, header) not in EXCEPTIONS:
                yield f"{path} includes {header}, which only {owner} may"


def test_sources_keep_to_their_layers():
    root = SOURCE / "src"
    files = sorted(root.rglob("*.[ch]"))
    assert files
    assert [line for path in files
            for line in violations(str(path.relative_to(root)), path.read_text())] == []


@pytest.mark.parametrize("path, include", [
    ("model/a.c", '"panel/panel.h"'),
    ("model/a.c", '"../ui/ui.h"'),
    ("ui/a.c", '"options.h"'),
    ("panel/a.c", "<curses.h>"),
    ("main.c", "<babeltrace2/babeltrace.h>"),
    ("misc/a.c", "<stdio.h>"),
])
def test_a_wrong_include_is_noticed(path, include):
    assert list(violations(path, f"#include {include}\n"))
