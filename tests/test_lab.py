"""Fresh recordings from the real kernel tracer, in the lab's guest."""
import re
import shutil

import pytest

from harness import LAB, figures, lab_failures, one, total, truth

pytestmark = pytest.mark.guest


def record(guest, scenario, **env):
    return guest.run(LAB / f"scenarios/{scenario}.sh", env=env)


def record_and_check(guest, scenario, seed, checks):
    """The kernel's own times are off when the host takes a CPU from the guest, so those get three tries."""
    for tries_left in (2, 1, 0):
        folder = record(guest, scenario, SEED=seed)
        failures = lab_failures(folder, checks)
        if not (failures and tries_left and all(" cpu_ns: " in line for line in failures)):
            assert failures == []
            return folder
        shutil.rmtree(folder)


@pytest.mark.parametrize("scenario, seed, checks", [
    ("minimal", 4, "cpu perf intervals"), ("full", 7, "cpu perf io files intervals")])
def test_other_seeds(guest, scenario, seed, checks):
    record_and_check(guest, scenario, seed, checks)


def test_two_channels(lttngtop, guest):
    folder = record_and_check(guest, "two-channels", 2, "cpu perf io files intervals")
    report = lttngtop.report("syscalls", "-p", truth(folder)["pinger"]["pid"], folder)
    assert one(report["syscalls"], name="write")["calls"] == 402
    assert report["trace"]["oddities"]["repeated_event"] > 0


def test_namespaces(lttngtop, guest):
    folder = record(guest, "namespaces")
    early, late = (int(re.search(r"\d+", (folder / name).read_text())[0]) for name in ("early.ns", "late.ns"))
    row = one(lttngtop.rows("files", "--container", early, folder), path="/tmp/early")
    assert (row["vpid"], row["write_bytes"]) == (1, 7000) and row["pid"] != 1
    rows = lttngtop.rows("iotop", "--container", late, folder)
    for actor in truth(folder).values():
        assert total(rows, "write_bytes", vpid=actor["pid"]) == total(actor["io"].values(), "written")
    containers = figures(lttngtop.rows("iotop", "--by", "container", folder), "container", "write_bytes")
    assert containers[late] == total(rows, "write_bytes")


@pytest.mark.parametrize("no_context", ["", "1"], ids=["ids", "bare"])
def test_id_reuse(lttngtop, guest, no_context):
    report = lttngtop.report("iotop,files", "-p", 5000, record(guest, "id-reuse", NO_CONTEXT=no_context))
    assert sorted(row["write_bytes"] for row in report["iotop"]) == [1000, 2000, 3000, 4000, 5000]
    assert figures(report["files"], "path", "write_bytes") == {f"/tmp/{n}": 1000 * n for n in range(1, 6)}


def test_a_cpu_that_never_switches(lttngtop, guest):
    folder = record(guest, "hog")
    report = lttngtop.report("cputop", folder)
    row = one(report["cputop"], pid=int((folder / "hog.pid").read_text()))
    assert (row["comm"], row["switches"]) == ("workload", 0)
    assert row["cpu_ns"] == one(report["trace"]["cpus"], cpu=1)["busy_ns"] > 0.9 * report["trace"]["duration_ns"]


def test_a_cpu_that_goes_offline_is_busy_for_nobody_meanwhile(lttngtop, guest):
    reports = lttngtop.reports("cputop", "--interval", "400ms", record(guest, "unplugged"))
    busy = [one(report["trace"]["cpus"], cpu=1)["busy_ns"] for report in reports]
    assert 0 in busy[1:-1] and any(busy[len(busy) // 2:])
