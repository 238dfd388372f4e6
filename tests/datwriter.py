"""Writes trace.dat version 6, as trace-cmd.dat.v6(5) describes it, from scripted events."""
import collections
import struct

PAGE = 4096
MISSED, MISSED_COUNTED = 1 << 31, 1 << 30
OPTION_BUFFER, OPTION_UNAME = 3, 5

PAGE_FORMAT = """\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;
\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;
\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;
\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;
"""
COMMON = [("unsigned short common_type", "H"), ("unsigned char common_flags", "B"),
          ("unsigned char common_preempt_count", "B"), ("int common_pid", "i")]


def layout(name, value):
    """A field's declaration and its code for struct.pack. Text other than a name is dynamic."""
    if isinstance(value, str):
        return (f"char {name}[16]", "16s") if name.endswith("comm") else (f"__data_loc char[] {name}", "I")
    if isinstance(value, list):
        return f"short {name}[{len(value)}]", f"{len(value)}h"
    return (f"unsigned long {name}", "Q") if name in ("fd", "__probe_ip") else (f"long {name}", "q")


class Dat:
    def __init__(self, cpus=1, big_endian=False, names=None, symbols=""):
        self.cpus, self.order = cpus, ">" if big_endian else "<"
        self.names, self.symbols = names or {}, symbols
        self.formats = {}  # by event: its id and its fields
        self.pages = collections.defaultdict(list)  # by instance and CPU
        self.missed = {}

    def pack(self, codes, *values):
        return struct.pack(self.order + codes, *values)

    def declare(self, name, /, **fields):
        layouts = COMMON + [layout(*field) for field in fields.items()]
        return self.formats.setdefault(name, (len(self.formats) + 100, layouts))

    def miss(self, cpu, count=None, instance=""):
        """Events are lost before the ring's next one."""
        self.missed[instance, cpu] = count
        return self

    def event(self, time, cpu, tid, name, /, instance="", **fields):
        number, layouts = self.declare(name, **fields)
        codes = "".join(code for _, code in layouts)
        values, tail = [number, 0, 0, tid], b""
        for (_, code), value in zip(layouts[len(COMMON):], fields.values()):
            if code == "I":
                values.append(len(value) + 1 << 16 | struct.calcsize("<" + codes) + len(tail))
                tail += value.encode() + b"\0"
            else:
                values += value if isinstance(value, list) else [value.encode() if code == "16s" else value]
        data = self.pack(codes, *values) + tail
        data += b"\0" * (-len(data) % 4)

        ring = instance, cpu
        pages = self.pages[ring]
        if (not pages or ring in self.missed or time - pages[-1]["last"] >= 1 << 27
                or len(pages[-1]["body"]) + len(data) > PAGE - 32):
            pages.append({"time": time, "last": time, "body": b"", "missed": self.missed.pop(ring, 0)})
        delta, words = time - pages[-1]["last"], len(data) // 4
        pages[-1]["body"] += self.pack("I", words << 27 | delta if self.order == ">" else delta << 5 | words) + data
        pages[-1]["last"] = time
        return self

    def switch(self, time, cpu, prev, following, state=0, **where):
        return self.event(time, cpu, prev, "sched_switch", **where, prev_comm=f"task{prev}", prev_pid=prev,
                          prev_state=state, next_comm=f"task{following}", next_pid=following)

    def page(self, page):
        missed = page["missed"]
        flags = MISSED if missed is None else MISSED | MISSED_COUNTED if missed else 0
        head = self.pack("QQ", page["time"], len(page["body"]) | flags)
        return (head + page["body"] + self.pack("Q", missed or 0)).ljust(PAGE, b"\0")

    def sized(self, code, text):
        return self.pack(code, len(text.encode())) + text.encode()

    def format(self, name, number, layouts):
        text, offset = f"name: {name}\nID: {number}\nformat:\n", 0
        for place, (declaration, code) in enumerate(layouts, 1):
            size = struct.calcsize("<" + code)
            text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{int(code[-1] in 'iqh')};\n"
            text += "\n" * (place == len(COMMON))
            offset += size
        return self.sized("Q", text + '\nprint fmt: "%d", REC->common_pid\n')

    def head(self, places):
        """`places` has the offset of each named instance's table."""
        options = [(OPTION_UNAME, b"Linux box 6.1.0 x86_64\0")]
        options += [(OPTION_BUFFER, self.pack("Q", at) + name.encode() + b"\0") for name, at in places.items()]
        return b"".join([
            b"\x17\x08Dtracing6\0", self.pack("BBI", self.order == ">", 8, PAGE),
            b"header_page\0", self.sized("Q", PAGE_FORMAT), b"header_event\0", self.sized("Q", "\n"),
            self.pack("II", 0, 1), b"test\0", self.pack("I", len(self.formats)),
            *(self.format(name, *rest) for name, rest in self.formats.items()),
            self.sized("I", self.symbols), self.sized("I", ""),
            self.sized("Q", "".join(f"{tid} {name}\n" for tid, name in self.names.items())),
            self.pack("I", self.cpus), b"options  \0",
            *(self.pack("HI", option, len(data)) + data for option, data in options), self.pack("H", 0)])

    def write(self, path):
        places = dict.fromkeys(sorted({instance for instance, _ in self.pages} - {""}), 0)
        start, body = len(self.head(places)), b""
        for instance in ["", *places]:
            if instance:
                places[instance] = start + len(body)
            rings = [b"".join(map(self.page, self.pages[instance, cpu])) for cpu in range(self.cpus)]
            body += b"flyrecord\0"
            first = at = (start + len(body) + 16 * self.cpus) // PAGE * PAGE + PAGE
            for ring in rings:
                body += self.pack("QQ", at, len(ring))
                at += len(ring)
            body = body.ljust(first - start, b"\0") + b"".join(rings)
        path.write_bytes(self.head(places) + body)
        return path
