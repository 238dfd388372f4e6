"""System calls, interrupts and block requests against lttng-analyses, where that is installed."""
import collections
import json
import re
import shutil
import subprocess

import pytest

from harness import figures, one

pytestmark = pytest.mark.skipif(not shutil.which("lttng-syscallstats-mi"), reason="needs lttng-analyses")


@pytest.fixture
def trace(recording):
    return recording("full") / "trace/kernel"


def tables(analysis, trace):
    """Each table's class, and by each row's name its count, total and maximum."""
    command = [f"lttng-{analysis}-mi", "--no-intersection", trace]
    for table in json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["results"]:
        yield table["class"], {name["name"]: (count["value"], round(count["value"] * rest[1]["value"]), rest[2]["value"])
                               for name, count, *rest in table["data"] if rest and "name" in name and count["value"]}


def test_system_calls(lttngtop, trace):
    """It has only calls that return, and none of those that the tracer gives as numbers."""
    theirs = {(int(re.search(r"TID: (\d+)", kind["title"])[1]), name): row
              for kind, rows in tables("syscallstats", trace) for name, row in rows.items() if name != "unknown"}
    ours = figures(lttngtop.rows("syscalls", "--threads", trace), ("tid", "name"), ("calls", "total_ns", "max_ns"))
    assert len(theirs) > 400
    assert {key: ours[key][1:] for key in theirs} == {key: row[1:] for key, row in theirs.items()}
    unended = collections.Counter()
    for key, row in theirs.items():
        unended[key[0]] += ours[key][0] - row[0]
    assert set(unended.values()) <= {0, 1}


def test_hard_interrupts(lttngtop, trace):
    """It does not know soft ones by the names that they have had since lttng-modules 2.7."""
    rows = [row for row in lttngtop.rows("irq", trace) if row["kind"] == "hard"]
    assert figures(rows, "name", ("count", "total_ns", "max_ns")) == dict(tables("irqstats", trace))["hard-stats"]


def test_block_requests(lttngtop, trace):
    """It misses cache flushes, which complete at another sector than they were issued at."""
    count, total_ns, _ = dict(tables("iolatencystats", trace))["disk-latency-stats"]["vda"]
    row = one(lttngtop.rows("disk", trace))
    flushes_ns = 4_746_390 + 2_992_887  # from the timestamps of their four events
    assert (row["reads"] + row["writes"], row["requests"], row["total_ns"] - flushes_ns) == (count, count + 2, total_ns)
