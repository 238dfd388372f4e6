"""Bytes, and the descriptors that they go through, on built traces."""
import pytest

from harness import between, figures, one, total
from tracegen import AS_PROCESS, CLONE_FILES, IDLE, IDS, O_CLOEXEC, SLEEPING, Kernel, Task, peer

BYTES = ("read_bytes", "write_bytes")
F_DUPFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC = 0, 2, 3, 1030
FIONCLEX, FIOCLEX = 0x5450, 0x5451


@pytest.fixture(params=[(), IDS], ids=["bare", "ids"])
def kernel(request, me):
    """`me` runs on CPU 0, with /a open as 3 and /b as 4."""
    kernel = Kernel(cpus=2, contexts=request.param).dump(0, {me: {}}).switch(0, me)
    return kernel.open(me, "/a", 3).open(me, "/b", 4).at(100)


@pytest.fixture
def moved(traced):
    """The bytes read and written through each path."""
    return lambda kernel, by="path": figures(traced(kernel).rows("files"), by, BYTES)


def spawn(kernel, parent, child, flags=None):
    kernel.clone(parent, child, flags).after(1).switch(1, child).leave(child, 0, "clone").after(1)
    return child


def test_every_call_that_moves_bytes_counts_what_it_returned(traced, kernel, me):
    reads = "read pread64 readv preadv preadv2 recv recvfrom recvmsg".split()
    writes = "write pwrite64 writev pwritev pwritev2 send sendto sendmsg".split()
    for bit, (read, write) in enumerate(zip(reads, writes)):
        kernel.call(me, read, 1 << bit, fd=3, count=9999).call(me, write, 2 << bit, fd=4, count=9999)
    report = traced(kernel).report("iotop,files")
    assert figures(report["iotop"], "pid", BYTES) == {10: (255, 510)}
    assert figures(report["files"], ("path", "kind"), BYTES) == {("/a", "file"): (255, 0), ("/b", "file"): (0, 510)}


def test_failures_restarts_and_other_results_are_not_bytes(moved, kernel, me):
    kernel.get(me, 3, -11).get(me, 3, -512).put(me, 4, -28).get(me, 3, 5).get(me, 3, 0)
    assert moved(kernel.call(me, "lseek", 4096, fd=3, offset=0, whence=2)) == {"/a": (5, 0)}


def test_a_count_of_messages_is_not_bytes(traced, kernel, me):
    kernel.call(me, "sendmmsg", 7, fd=4, vlen=8).call(me, "recvmmsg", 2, fd=3, vlen=8)
    rows = traced(kernel).rows("iotop")
    assert [total(rows, key) for key in BYTES] == [0, 0]


def test_bytes_count_when_the_call_returns(traced, kernel, me):
    kernel.enter(me, "read", fd=3).at(150).switch(0, IDLE, SLEEPING).at(400).switch(1, me).at(500).leave(me, 77)
    trace = traced(kernel.at(900).mark())
    assert trace.threads("iotop", "read_bytes", *between(0, 500)) == {}
    assert trace.threads("iotop", "read_bytes", *between(500, 501)) == {10: 77}


def test_rates_are_per_second_of_the_range(traced, kernel, me):
    row = one(traced(kernel.put(me, 4, 3000).at(2 * 10**9).mark()).rows("iotop"), pid=10)
    assert row["write_rate"] == 1500


@pytest.mark.parametrize("call, fields", [
    ("sendfile64", {"out_fd": 4, "in_fd": 3}), ("sendfile", {"out_fd": 4, "in_fd": 3}),
    ("splice", {"fd_in": 3, "fd_out": 4}), ("copy_file_range", {"fd_in": 3, "fd_out": 4})])
def test_a_copy_reads_one_and_writes_the_other(moved, kernel, me, call, fields):
    assert moved(kernel.call(me, call, 60, **fields)) == {"/a": (60, 0), "/b": (0, 60)}


def test_calls_that_arrive_as_numbers(moved, kernel, me):
    kernel.numbered_call(me, 326, 60, 3, 0, 4).numbered_call(me, 327, 1, 3).numbered_call(me, 328, 2, 4)
    assert moved(kernel) == {"/a": (61, 0), "/b": (0, 62)}


@pytest.mark.parametrize("call, result, fields", [
    ("dup", 7, {"fildes": 3}), ("dup2", 7, {"oldfd": 3, "newfd": 7}), ("dup2", 4, {"oldfd": 3, "newfd": 4}),
    ("dup3", 7, {"oldfd": 3, "newfd": 7, "flags": 0}), ("fcntl", 7, {"fd": 3, "cmd": F_DUPFD, "arg": 5}),
    ("fcntl64", 7, {"fd": 3, "cmd": F_DUPFD_CLOEXEC, "arg": 5})])
def test_a_duplicate_outlives_its_original(moved, kernel, me, call, result, fields):
    assert moved(kernel.call(me, call, result, **fields).close(me, 3).put(me, result, 9)) == {"/a": (0, 9)}


def test_failed_calls_and_other_fcntls_change_no_descriptor(moved, kernel, me):
    kernel.call(me, "fcntl", 4, fd=3, cmd=F_GETFL, arg=0).call(me, "dup2", -9, oldfd=99, newfd=4)
    assert moved(kernel.open(me, "/missing", -2).put(me, 4, 9)) == {"/b": (0, 9)}


def test_a_number_is_reused_and_a_path_reopened(moved, kernel, me):
    kernel.put(me, 3, 1).close(me, 3).open(me, "/c", 3).put(me, 3, 2).open(me, "/a", 5).put(me, 5, 4)
    assert moved(kernel) == {"/a": (0, 5), "/c": (0, 2)}


@pytest.mark.parametrize("close", [
    lambda kernel, me: kernel.close(me, 3),
    lambda kernel, me: kernel.call(me, "close_range", fd=0, max_fd=3, flags=0),
    lambda kernel, me: kernel.numbered_call(me, 436, 0, 3, 3, 0),
], ids=["close", "close_range", "numbered"])
def test_a_closed_descriptor_forgets_its_path(moved, kernel, me, close):
    paths = moved(close(kernel, me).put(me, 3, 9).put(me, 4, 1))
    assert paths.pop("/b") == (0, 1)
    assert "/a" not in paths and list(paths.values()) == [(0, 9)]


@pytest.mark.parametrize("call, fields", [("open", {"filename": "/c", "flags": 2}), ("creat", {"pathname": "/c"}),
                                          ("openat2", {"dfd": -100, "filename": "/c"})])
def test_other_ways_to_open(moved, kernel, me, call, fields):
    assert moved(kernel.call(me, call, 5, **fields).put(me, 5, 9)) == {"/c": (0, 9)}


def test_paths_resolve_against_a_directory_descriptor(moved, kernel, me):
    kernel.open(me, "/srv/www", 5).open(me, "css/site.css", 6, directory=5).open(me, "/etc/hosts", 7, directory=5)
    assert moved(kernel.get(me, 6, 1).get(me, 7, 2)) == {"/srv/www/css/site.css": (1, 0), "/etc/hosts": (2, 0)}


def test_paths_resolve_against_the_working_directory_once_it_is_told(moved, kernel, me):
    kernel.open(me, "early", 5).get(me, 5, 1)
    kernel.call(me, "chdir", filename="/home").call(me, "chdir", -2, filename="/nowhere")
    kernel.call(me, "chdir", filename="ada").open(me, "./notes", 6).get(me, 6, 2)
    child = spawn(kernel, me, Task(20, "child"))
    kernel.call(me, "fchdir", fd=3).open(me, "inner", 7).get(me, 7, 3).open(child, "todo", 7).get(child, 7, 4)
    assert moved(kernel) == {"early": (1, 0), "/home/ada/notes": (2, 0), "/a/inner": (3, 0), "/home/ada/todo": (4, 0)}


@pytest.mark.parametrize("call, out, kind", [("pipe2", "fildes", "pipe"), ("pipe", "fildes", "pipe"),
                                             ("socketpair", "socket", "socket")])
def test_pairs(traced, kernel, me, call, out, kind):
    fields = {"family": 1, "type": 1} if kind == "socket" else {"flags": 0} if call == "pipe2" else {}
    kernel.call(me, call, out={out: [5, 6]}, **fields).put(me, 6, 8).get(me, 5, 3)
    rows = traced(kernel).rows("files")
    assert [total(rows, key, kind=kind) for key in BYTES] == [3, 8]


@pytest.mark.parametrize("address, shown", [("192.0.2.7", "192.0.2.7:8080"), ("2001:db8::1", "[2001:db8::1]:8080")])
@pytest.mark.parametrize("how", ["connect", "connect in progress", "accept4"])
def test_a_socket_is_named_by_its_peer(traced, kernel, me, how, address, shown):
    if how == "accept4":
        kernel.call(me, "socket", 6, family=2, type=1).call(me, how, 5, fd=6, flags=0, out=peer(address, 8080, "sport"))
    else:
        kernel.call(me, "socket", 5, family=2, type=1)
        kernel.call(me, "connect", 0 if how == "connect" else -115, fd=5, **peer(address, 8080, "dport"))
    row = one(traced(kernel.put(me, 5, 9)).rows("files"), write_bytes=9)
    assert row["kind"] == "socket" and shown in row["path"]


def test_a_descriptor_with_no_path_replaces_a_stale_one(traced, kernel, me):
    row = one(traced(kernel.call(me, "eventfd2", 3, flags=0).put(me, 3, 8)).rows("files"), write_bytes=8)
    assert row["kind"] == "other" and "eventfd" in row["path"]


def test_bytes_through_descriptors_of_unknown_name_are_kept_apart(moved, kernel, me):
    paths = moved(kernel.put(me, 1, 1).put(me, 2, 2).close(me, 3).open(me, "", 3).put(me, 3, 4))
    assert sorted(paths.values()) == [(0, 1), (0, 2), (0, 4)]
    assert all(path and not path.startswith("/") for path in paths)


def test_exec_closes_what_is_marked(traced, kernel, me):
    for fd in range(5, 13):
        kernel.open(me, f"/{fd}", fd, O_CLOEXEC * (fd in (5, 6, 7, 8)))
    kernel.call(me, "fcntl", fd=6, cmd=F_SETFD, arg=0).call(me, "ioctl", fd=7, cmd=FIONCLEX)
    kernel.call(me, "dup", 20, fildes=8).call(me, "fcntl", 21, fd=9, cmd=F_DUPFD_CLOEXEC, arg=0).close(me, 9)
    kernel.call(me, "fcntl", fd=10, cmd=F_SETFD, arg=1).call(me, "ioctl", fd=11, cmd=FIOCLEX)
    kernel.call(me, "dup3", 22, oldfd=12, newfd=22, flags=O_CLOEXEC).close(me, 12)
    kernel.call(me, "execve", -2, filename="/missing").get(me, 5, 100).exec(me, "/bin/new")
    for fd in (3, 5, 6, 7, 10, 11, 20, 21, 22):
        kernel.put(me, fd, 1)
    rows = traced(kernel).rows("files")
    assert {path for path in figures(rows, "path", "write_bytes") if path.startswith("/")} == {"/a", "/6", "/7", "/8"}
    assert total(rows, "write_bytes") == 9 and total(rows, "read_bytes", path="/5") == 100


def test_a_child_has_a_copy_of_the_table(moved, kernel, me):
    child = spawn(kernel, me, Task(20, "child"))
    kernel.close(me, 3).open(me, "/mine", 3).after(1).put(child, 3, 1).close(child, 4).open(child, "/its", 4)
    kernel.after(1).put(me, 4, 2)
    assert moved(kernel, ("pid", "path")) == {(20, "/a"): (0, 1), (10, "/b"): (0, 2)}


def test_threads_share_the_table(moved, kernel, me):
    thread = spawn(kernel, me, Task(11, "thread", pid=10))
    kernel.open(thread, "/c", 5).after(1).put(me, 5, 1).after(1).exit(me).after(1).put(thread, 3, 2)
    assert moved(kernel, ("pid", "path")) == {(10, "/c"): (0, 1), (10, "/a"): (0, 2)}


def test_processes_share_the_table_until_they_unshare(moved, kernel, me):
    child = spawn(kernel, me, Task(20, "child"), AS_PROCESS | CLONE_FILES)
    kernel.open(child, "/c", 5).after(1).put(me, 5, 1).call(child, "unshare", unshare_flags=CLONE_FILES)
    kernel.close(child, 5).open(child, "/d", 5).after(1).put(me, 5, 2)
    assert moved(kernel, ("pid", "path")) == {(10, "/c"): (0, 3)}


def test_a_call_keeps_its_file_when_another_thread_replaces_it(moved, kernel, me):
    thread = spawn(kernel, me, Task(11, "thread", pid=10))
    kernel.enter(me, "read", fd=3).after(1).close(thread, 3).open(thread, "/c", 3).after(1).leave(me, 9)
    assert moved(kernel) == {"/a": (9, 0)}


def test_a_slow_close_does_not_take_the_numbers_next_file(moved, kernel, me):
    thread = spawn(kernel, me, Task(11, "thread", pid=10))
    kernel.enter(me, "close", fd=3).after(1).open(thread, "/c", 3).after(1).leave(me, 0).after(1)
    assert moved(kernel.put(thread, 3, 9)) == {"/c": (0, 9)}


@pytest.mark.parametrize("tracer", [(2, 13), (2, 8), (2, 4)])
def test_the_state_dump_names_what_was_open_before(traced, me, tracer):
    files = {1: "/var/log/x", 2: "pipe:[123]", 3: "socket:[456]", 4: "anon_inode:[eventfd]"}
    kernel, thread = Kernel(cpus=2, tracer=tracer), Task(11, "thread", pid=10)
    kernel.switch(1, thread).put(thread, 1, 100).after(1).dump(0, {me: files, thread: {}, Task(20, "x"): {1: "/y"}})
    for fd in files:
        kernel.after(1).put(thread, fd, fd)
    assert figures(traced(kernel).rows("files"), "path", ("pid", "kind", "write_bytes")) == {
        "/var/log/x": (10, "file", 101), "pipe:[123]": (10, "pipe", 2), "socket:[456]": (10, "socket", 3),
        "anon_inode:[eventfd]": (10, "other", 4)}


def test_the_state_dump_tells_what_exec_closes(moved, me):
    kernel = Kernel().dump(0, {me: {3: ("/closed", O_CLOEXEC), 4: "/kept"}}).switch(0, me).exec(me, "/bin/new")
    paths = moved(kernel.put(me, 3, 1).put(me, 4, 2))
    assert "/closed" not in paths and paths["/kept"] == (0, 2)


def test_a_path_as_long_as_linux_allows(moved, me):
    path = "/d" * 2047
    assert moved(Kernel(packet_size=16384).switch(0, me).open(me, path, 3).put(me, 3, 1)) == {path: (0, 1)}


@pytest.mark.parametrize("closes, path", [(True, "/a"), (False, "/a (unconfirmed)")])
def test_a_path_is_unconfirmed_where_close_was_left_out(traced, closes, path):
    """A tracer that is asked for some calls declares those, and the ones for numbers that it does not know."""
    task = Task(10, "reader")
    kernel = Kernel().dump(0, {task: {3: "/a"}}).switch(0, task)
    kernel.only_declaring = True
    kernel.event(0, "compat_syscall_entry_unknown", id=0, args=[0] * 6)
    if closes:
        kernel.close(task, 3)
    kernel.only_declaring = False
    assert figures(traced(kernel.get(task, 3, 7)).rows("files"), "path", "read_bytes") == {path: 7}


def test_io_is_unknown_where_its_calls_were_left_out(traced):
    task = Task(10, "opener")
    kernel = Kernel().switch(0, task).open(task, "/a", 3)
    kernel.only_declaring = True
    report = traced(kernel.event(0, "compat_syscall_entry_unknown", id=0, args=[0] * 6)).report("iotop,syscalls")
    assert list(report["trace"]["missing"]) == ["iotop"]
