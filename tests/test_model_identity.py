"""Who is who: forks, exec, renames, reused ids, namespaces, hosts, and the filters on them."""
import pytest

from harness import between, figures, one
from tracegen import IDLE, IDS, ROOT_NAMESPACE, SLEEPING, Kernel, Task

WITH_AND_WITHOUT_IDS = pytest.mark.parametrize("contexts", [(), IDS], ids=["bare", "ids"])


def run(kernel, task, duration):
    return kernel.after(1).switch(0, task).after(duration).switch(0, IDLE, SLEEPING)


def listing(trace, keys, *options):
    return sorted((tuple(row[key] for key in keys.split()) for row in trace.rows("cputop", *options)
                   if row["cpu_ns"]), key=repr)


def test_a_pid_that_nothing_tells_is_null(traced):
    trace = traced(run(run(Kernel(), Task(11, "a", pid=10), 5), Task(12, "b", pid=10), 7))
    assert listing(trace, "pid tid cpu_ns", "--threads") == [(None, 11, 5), (None, 12, 7)]
    assert listing(trace, "pid comm cpu_ns") == [(None, "a", 5), (None, "b", 7)]


@pytest.mark.parametrize("tracer", [(2, 13), (2, 8)])
def test_the_state_dump_gives_processes_also_for_the_time_before_it(traced, tracer):
    kernel, main, helper = Kernel(tracer=tracer), Task(10, "main"), Task(11, "helper", pid=10)
    run(kernel, helper, 5).after(1).dump(0, {main: {}, helper: {}})
    assert listing(traced(run(kernel, main, 7)), "pid comm cpu_ns") == [(10, "main", 12)]


@WITH_AND_WITHOUT_IDS
def test_forks_tell_threads_from_processes(traced, contexts):
    kernel, parent = Kernel(contexts=contexts), Task(10, "parent")
    thread, child = Task(11, "parent", pid=10), Task(12, "parent", ppid=10)
    kernel.switch(0, parent).clone(parent, thread).clone(parent, child).at(100).switch(0, IDLE)
    trace = traced(run(run(kernel, thread, 20), child, 3))
    assert listing(trace, "pid cpu_ns") == [(10, 120), (12, 3)]
    assert listing(trace, "pid tid", "--threads") == [(10, 10), (10, 11), (12, 12)]


@WITH_AND_WITHOUT_IDS
def test_a_row_has_its_latest_name_in_the_range(traced, contexts):
    kernel, task = Kernel(contexts=contexts), Task(10, "sh")
    kernel.switch(0, task).at(100).exec(task, "/usr/bin/a-very-long-program-name")
    task.procname = "renamed"
    trace = traced(kernel.at(200).switch(0, IDLE).at(300).switch(0, task).at(400).switch(0, IDLE))
    assert listing(trace, "comm", *between(0, 100)) == [("sh",)]
    assert listing(trace, "comm", *between(0, 150)) == [("a-very-long-pro",)]
    assert listing(trace, "comm cpu_ns") == [("renamed", 300)]


@WITH_AND_WITHOUT_IDS
def test_a_reused_id_is_a_new_row(traced, contexts):
    kernel, parent = Kernel(cpus=2, contexts=contexts), Task(10, "sh")
    kernel.switch(1, parent)
    for path, duration in (("/bin/first", 30), ("/bin/second", 50)):
        child = Task(77, "sh", ppid=10)
        kernel.after(1).clone(parent, child).after(1).switch(0, child).exec(child, path)
        kernel.after(duration).exit(child)
    trace = traced(kernel)
    for options in ([], ["--threads"]):
        assert listing(trace, "pid comm cpu_ns", "-p", 77, *options) == [(77, "first", 30), (77, "second", 50)]


def test_an_id_that_returns_after_its_death_is_a_new_row_without_forks_too(traced):
    kernel = Kernel().switch(0, Task(77, "first")).at(30).switch(0, IDLE, 16)
    trace = traced(run(kernel, Task(77, "second"), 50))
    assert listing(trace, "comm cpu_ns", "--threads") == [("first", 30), ("second", 50)]


@WITH_AND_WITHOUT_IDS
def test_a_late_free_does_not_end_the_ids_next_owner(traced, contexts):
    kernel, parent, old, new = Kernel(cpus=2, contexts=contexts), Task(10, "sh"), Task(77, "old"), Task(77, "new")
    kernel.switch(1, parent).switch(0, old).at(30).exit(old).at(40).clone(parent, new)
    run(kernel, new, 5).after(1).about(1, "sched_process_free", old)
    assert listing(traced(run(kernel, new, 6)), "comm cpu_ns", "--threads", "-p", 77) == [("new", 11), ("old", 30)]


@WITH_AND_WITHOUT_IDS
def test_a_thread_preempted_while_it_exits_stays_one_row(traced, contexts):
    kernel, task = Kernel(contexts=contexts), Task(10, "a")
    kernel.switch(0, task).at(10).about(0, "sched_process_exit", task).at(20).switch(0, IDLE)
    kernel.at(30).switch(0, task).at(35).switch(0, IDLE, 16)
    assert listing(traced(kernel), "tid cpu_ns", "--threads") == [(10, 25)]


@WITH_AND_WITHOUT_IDS
def test_exec_from_a_thread_keeps_the_process(traced, contexts):
    kernel, leader, thread = Kernel(cpus=2, contexts=contexts), Task(10, "old"), Task(11, "old", pid=10)
    kernel.switch(0, leader).open(leader, "/log", 3).clone(leader, thread).at(100).switch(1, thread)
    kernel.at(200).exit(leader, state=32).at(300).exec(thread, "/bin/new").put(thread, 3, 9)
    report = traced(kernel.at(1000).switch(1, IDLE)).report("cputop,files")
    assert figures(report["cputop"], "pid", ("comm", "cpu_ns")) == {10: ("new", 1100)}
    assert figures(report["files"], ("pid", "path"), "write_bytes") == {(10, "/log"): 9}
    assert not any(report["trace"]["oddities"].values())


def containers(kernel, announce):
    """Two containers, whose first processes are both 1 inside, and a process outside."""
    tasks = [Task(10, "outside"), Task(20, "web", vtid=1, pid_ns=4026532001),
             Task(21, "web-job", vtid=2, pid_ns=4026532001), Task(30, "db", vtid=1, pid_ns=4026532002)]
    announce(kernel, tasks)
    for task in tasks:
        run(kernel, task, task.tid)
    return kernel


def by_fork(kernel, tasks):
    parent = Task(5, "init")
    kernel.switch(0, parent)
    for task in tasks:
        kernel.fork(parent, task)
    kernel.switch(0, IDLE)


def by_dump(kernel, tasks):
    kernel.dump(0, dict.fromkeys(tasks, {}))


@pytest.mark.parametrize("options, announce", [
    ({}, by_dump), ({"tracer": (2, 11)}, by_dump), ({}, by_fork),
    ({"contexts": (*IDS, "vpid", "vtid", "pid_ns")}, lambda kernel, tasks: None),
    ({"contexts": ("vpid", "vtid")}, by_dump),
], ids=["dump", "old dump", "fork", "contexts", "inner contexts"])
def test_containers(traced, options, announce):
    trace = traced(containers(Kernel(**options), announce))
    assert listing(trace, "pid vpid cpu_ns") == [(10, 10, 10), (20, 1, 20), (21, 2, 21), (30, 1, 30)]
    assert listing(trace, "container cpu_ns", "--by", "container") == [
        (ROOT_NAMESPACE, 10), (4026532001, 41), (4026532002, 30)]
    assert listing(trace, "comm", "--container", 4026532001) == [("web",), ("web-job",)]


def test_equal_inner_ids_are_not_one_thread(traced):
    kernel = containers(Kernel(contexts=("vpid", "vtid")), lambda kernel, tasks: None)
    assert listing(traced(kernel), "tid vtid cpu_ns", "--threads") == [
        (10, 10, 10), (20, 1, 20), (21, 2, 21), (30, 1, 30)]


def writer_on(host, size, begin=0, **options):
    kernel, task = Kernel(host=host, contexts=IDS, **options), Task(10, "writer")
    kernel.at(begin).overwrite(0).switch(0, task).open(task, f"/{size}", 3).put(task, 3, size)
    return kernel.at(begin + size).mark()


def test_hosts_are_never_mixed_up(traced):
    trace = traced(writer_on("north", 100), writer_on("south", 700))
    report = trace.report("cputop,files")
    assert figures(report["cputop"], ("host", "pid"), "cpu_ns") == {("north", 10): 100, ("south", 10): 700}
    assert figures(report["files"], ("host", "path"), "write_bytes") == {
        ("north", "/100"): 100, ("south", "/700"): 700}
    assert listing(trace, "host", "--host", "s*") == [("south",)]
    assert listing(trace, "host cpu_ns", "--by", "name") == [("north", 100), ("south", 700)]


def test_two_machines_of_one_name_stay_apart(traced):
    trace = traced(writer_on("localhost", 100, boot="one"), writer_on("localhost", 700, boot="two"))
    assert listing(trace, "pid cpu_ns") == [(10, 100), (10, 700)]


@pytest.fixture
def family(traced):
    kernel = Kernel()
    make, shell, compiler = Task(10, "make"), Task(20, "sh", ppid=10), Task(30, "cc1", ppid=20)
    thread, stranger, other = Task(11, "jobserver", pid=10), Task(40, "cron"), Task(50, "sh")
    kernel.dump(0, {make: {}, thread: {}, shell: {}, stranger: {}, other: {}})
    kernel.switch(0, shell).fork(shell, compiler).switch(0, IDLE)
    for task in (make, thread, shell, compiler, stranger, other):
        run(kernel, task, task.tid)
    return traced(kernel)


@pytest.mark.parametrize("options, tids", [
    ("-p 10", {10, 11}), ("-p 11", {11}), ("-p 20,40", {20, 40}), ("-p 20 -p 40", {20, 40}), ("-p 99", set()),
    ("-p 10 -f", {10, 11, 20, 30}), ("--pid 20 --child", {20, 30}),
    ("-n make", {10, 11}), ("-n jobserver", {11}), ("-n c*", {30, 40}), ("--procname s?,cron", {20, 40, 50}),
    ("-n mak", set()), ("-n make -f", {10, 11, 20, 30}),
])
def test_filters(family, options, tids):
    assert family.threads("cputop", "cpu_ns", *options.split()) == {tid: tid for tid in tids}


def test_grouping_by_name(family):
    assert one(family.rows("cputop", "--by", "name"), comm="sh")["cpu_ns"] == 70
