"""What must hold for every trace: on seeded random machines, and on the recordings."""
import collections
import functools
import random

import pytest

from harness import between
from mutation import seeds
from simulation import Simulation

# The long one fills many blocks of the history, and many pieces of each stream.
SIMULATIONS = [f"seed-{seed}" for seed in range(6)] + ["long"]
RECORDINGS = ["minimal", "full", "no-context", "rotated", "lossy", "snapshot", "with-ust", "bug446190",
              "flipping-endianness", "synctraces"]
ADDITIVE = {
    "cputop": ("cpu_ns", "switches"), "iotop": ("read_bytes", "write_bytes"), "files": ("read_bytes", "write_bytes"),
    "sched": ("wait_ns", "preemptions", "migrations"), "syscalls": ("calls", "errors", "total_ns"),
    "disk": ("requests", "total_ns"), "irq": ("count", "total_ns"), "net": ("tx_bytes", "rx_bytes"), "events": ("count",)}


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    @functools.cache
    def simulate(name):
        machine = Simulation(name, 150_000 if name == "long" else 3000)
        return machine, machine.kernel.write(tmp_path_factory.mktemp("simulation"))

    return simulate


@pytest.fixture(params=SIMULATIONS)
def simulation(request, lttngtop, simulated):
    """A machine, the program on its trace, and ranges to ask about."""
    machine, folder = simulated(request.param)
    rng = random.Random(request.param)
    moments = [fact[3] + rng.choice([-1, 0, 1]) for fact in rng.sample(machine.facts, 6)]
    ranges = [sorted(pair) for pair in zip(moments[::2], moments[1::2]) if pair[0] != pair[1]]
    return machine, lttngtop.on(folder), [(0, machine.end + 1), *ranges]


@pytest.fixture(params=["seed-0", "long", *RECORDINGS])
def trace(request, lttngtop, simulated, recording):
    return lttngtop.on(simulated(request.param)[1] if request.param in SIMULATIONS else recording(request.param))


def accounts(trace, *options):
    """The same figures as Simulation.accounts()."""
    report = trace.report("cputop,perftop,sched,files", "--threads", *options)
    seen = collections.Counter()
    for panel, key in (("cputop", "cpu_ns"), ("cputop", "switches"), ("sched", "wait_ns")):
        for row in report[panel]:
            seen[key, row["tid"]] += row[key]
    for row in report["perftop"]:
        seen["cycles", row["tid"]] += row["counters"]["cycles"]
    for row in report["files"]:
        seen.update({((key, row["path"]), row["tid"]): row[key] for key in ("read_bytes", "write_bytes")})
    return dict(+seen)


def test_any_range_agrees_with_the_machines_own_accounts(simulation):
    machine, trace, ranges = simulation
    for span in ranges:
        assert accounts(trace, *between(*span)) == machine.accounts(*span), span


def without_doubts(figures):
    """Bytes under a label such as "/a (unconfirmed)" count only toward their thread's total."""
    sure = collections.Counter()
    for (key, tid), value in figures.items():
        if isinstance(key, tuple) and tid:
            sure[key[0], tid] += value
        if tid and not key[1].endswith(")"):
            sure[key, tid] += value
    return sure


@pytest.mark.parametrize("seed", seeds(12))
def test_with_events_lost_every_figure_is_a_lower_bound(traced, seed):
    machine = Simulation(seed, lossy=True)
    trace, real = traced(machine.kernel), machine.accounts(0, machine.end + 1)
    seen, real = without_doubts(accounts(trace)), without_doubts(real)
    assert len(seen) > len(real) / 10
    assert seen - real == {}
    summary = trace.report("events")["trace"]
    assert (summary["events"], summary["lost_events"]) == (machine.kernel.events, machine.kernel.lost)


def test_why_adds_up_to_each_lifetime(simulation):
    machine, trace, ranges = simulation
    for span in ranges:
        seen, parts = collections.Counter(), collections.Counter()
        for row in trace.rows("why", "--threads", "-n", "*", *between(*span)):
            seen[row["tid"]] += row["ns"]
            parts[{"running": "cpu_ns", "runnable": "wait_ns"}.get(row["state"]), row["tid"]] += row["ns"]
        assert dict(+seen) == machine.lifetimes(*span), span
        assert {key: ns for key, ns in parts.items() if key[0] and ns} == {
            key: ns for key, ns in machine.accounts(*span).items() if key[0] in ("cpu_ns", "wait_ns")}


def additive_figures(report):
    sums = collections.Counter({key: report["trace"][key] for key in ("events", "lost_events", "duration_ns")})
    for panel, keys in ADDITIVE.items():
        for row in report[panel]:
            sums.update({(panel, key, row["host"], row.get("tid"), row.get("name"), row.get("path")): row[key] or 0 for key in keys})
    return +sums


def in_intervals(trace, panels, count):
    whole = trace.report(panels, "--threads")
    return whole, trace.reports(panels, "--threads", "--interval", f"{whole['trace']['duration_ns'] // count + 13}ns")


def test_intervals_add_up_to_the_whole(trace):
    whole, parts = in_intervals(trace, ",".join(ADDITIVE), 7)
    assert len(parts) == 7
    assert sum(map(additive_figures, parts), collections.Counter()) == additive_figures(whole)


def test_no_cpu_and_no_thread_passes_100_percent(trace):
    whole, parts = in_intervals(trace, "cputop", 40)
    for report in (whole, *parts):
        duration, cpus = report["trace"]["duration_ns"], report["trace"]["cpus"]
        for cpu in cpus:
            times = [cpu[key] for key in ("busy_ns", "idle_ns", "unknown_ns")]
            assert min(times) >= 0 and sum(times) == duration
        assert all(row["cpu_ns"] <= duration for row in report["cputop"])
        assert sum(row["cpu_ns"] for row in report["cputop"]) == sum(cpu["busy_ns"] for cpu in cpus)


def test_results_do_not_depend_on_jobs_or_shortcuts(trace):
    plain = trace.everything("--no-cache", "--jobs", 1, env={"LTTNGTOP_SHORTCUTS": "none"})
    for jobs in (1, 2, 7):
        assert trace.everything("--no-cache", "--jobs", jobs) == plain, jobs
    for shortcut in ("pieces", "metadata"):
        assert trace.everything("--no-cache", "--jobs", 3, env={"LTTNGTOP_SHORTCUTS": shortcut}) == plain, shortcut


def test_results_are_the_same_cold_and_cached(trace):
    whole = trace.everything("--no-cache")
    duration = whole["trace"]["duration_ns"]
    span = between(duration // 3, duration // 2)
    part = trace.everything("--no-cache", *span)
    for _ in ("fills the cache", "reads it"):
        assert trace.everything(*span) == part
        assert trace.everything() == whole
