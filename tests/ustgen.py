"""Scripts applications, and writes the trace that lttng-ust would have recorded of them."""
import struct

from ctfwriter import Writer

IDS = ("vpid", "vtid", "procname")
WIDE = {"addr", "ptr", "in_ptr", "size", "mutex", "baddr", "memsz"}


class UserWriter(Writer):
    def integer(self, name):
        if name in WIDE or name == "build_id":
            bits, code = (64, "<Q") if name in WIDE else (8, "B")
            return f"integer {{ size = {bits}; align = 8; signed = 0; }}", struct.Struct(code).pack
        return super().integer(name)


class Application:
    """Each method takes the time and the tracegen.Task. `env` adds to the trace's environment."""

    def __init__(self, contexts=IDS, cpus=2, **env):
        self.writer = UserWriter({"hostname": "box", "domain": "ust", "tracer_name": "lttng-ust", **env})
        self.contexts = contexts
        self.streams = self.writer.add_channel("channel", contexts, cpus).streams
        self.now = 0

    def event(self, time, task, name, /, cpu=0, **fields):
        self.streams[cpu].add(time, name, [getattr(task, key) for key in self.contexts], fields)
        self.now = max(self.now, time)
        return self

    def enter(self, time, task, address, **where):
        return self.event(time, task, "lttng_ust_cyg_profile:func_entry", addr=address, **where)

    def leave(self, time, task, address, **where):
        return self.event(time, task, "lttng_ust_cyg_profile:func_exit", addr=address, **where)

    def malloc(self, time, task, size, address):
        return self.event(time, task, "lttng_ust_libc:malloc", size=size, ptr=address)

    def realloc(self, time, task, old, size, address):
        return self.event(time, task, "lttng_ust_libc:realloc", in_ptr=old, size=size, ptr=address)

    def free(self, time, task, address):
        return self.event(time, task, "lttng_ust_libc:free", ptr=address)

    def mutex(self, time, task, step, address=0x50, status=0, **where):
        """`step` is lock_req, lock_acq, trylock or unlock."""
        fields = {} if step == "lock_req" else {"status": status}
        return self.event(time, task, f"lttng_ust_pthread:pthread_mutex_{step}", **where, mutex=address, **fields)

    def lock(self, time, task, address=0x50):
        return self.mutex(time, task, "lock_req", address).mutex(time, task, "lock_acq", address)

    def binary(self, time, task, path, base, size, build_id=b"\1\2"):
        self.event(time, task, "lttng_ust_statedump:bin_info", baddr=base, memsz=size, path=str(path),
                   is_pic=1, has_build_id=1)
        return self.event(time, task, "lttng_ust_statedump:build_id", baddr=base, build_id=list(build_id))

    def lose(self, begin, end, cpu=1):
        """A packet of that CPU is missing."""
        self.streams[cpu].flush(begin)
        self.streams[cpu].flush(end, keep=False)
        return self

    def write(self, folder):
        return self.writer.write(folder, self.now)
