"""Writes CTF 1.8 in the layout of lttng-modules: metadata, packets, and events with any fields."""
import collections
import pathlib
import struct
import uuid

EPOCH = 1_700_000_000 * 10**9  # the wall time of time 0: 2023-11-14T22:13:20Z
UPTIME = 5 * 10**9  # the clock's value at time 0
MARGIN = 1000  # streams begin this long before time 0, and last as long after the end
MAGIC = 0xC1FC1FC1

# A field's type follows from its name and its Python value. Other integers are signed, of 32 bits.
COMMS = {"comm", "prev_comm", "next_comm", "parent_comm", "child_comm", "procname"}
INTEGERS = {
    "long": {"ret", "prev_state"},
    "unsigned long": {"args", "arg", "count", "file_table_address", "clone_flags", "ip"},
    "Q": {"sector"},
    "I": {"dev", "ns_inum", "parent_ns_inum", "child_ns_inum", "pid_ns", "max_fd", "rwbs"},
    ">H": {"dport", "sport", "v6addr"},
    ">B": {"v4addr"},
}
SEQUENCES = {"v4addr", "v6addr", "vtids"}

Field = collections.namedtuple("Field", "declaration encode")

PREAMBLE = """/* CTF 1.8 */
typealias integer {{ size = 8; align = 8; signed = false; }} := uint8_t;
typealias integer {{ size = 16; align = 8; signed = false; }} := uint16_t;
typealias integer {{ size = 32; align = 8; signed = false; }} := uint32_t;
typealias integer {{ size = 64; align = 8; signed = false; }} := uint64_t;
typealias integer {{ size = {bits}; align = 8; signed = false; }} := unsigned long;

trace {{
	major = 1;
	minor = 8;
	uuid = "{uuid}";
	byte_order = {order};
	packet.header := struct {{
		uint32_t magic;
		uint8_t  uuid[16];
		uint32_t stream_id;
		uint64_t stream_instance_id;
	}};
}};

env {{
{env}}};

clock {{
	name = "monotonic";
	uuid = "{boot}";
	freq = 1000000000;
	offset = {offset};
}};

typealias integer {{
	size = 32; align = 8; signed = false;
	map = clock.monotonic.value;
}} := uint32_clock_monotonic_t;

typealias integer {{
	size = 64; align = 8; signed = false;
	map = clock.monotonic.value;
}} := uint64_clock_monotonic_t;

struct packet_context {{
	uint64_clock_monotonic_t timestamp_begin;
	uint64_clock_monotonic_t timestamp_end;
	uint64_t content_size;
	uint64_t packet_size;
	uint64_t packet_seq_num;
	unsigned long events_discarded;
	uint32_t cpu_id;
}};

struct event_header_large {{
	enum : uint16_t {{ compact = 0 ... 65534, extended = 65535 }} id;
	variant <id> {{
		struct {{
			uint32_clock_monotonic_t timestamp;
		}} compact;
		struct {{
			uint32_t id;
			uint64_clock_monotonic_t timestamp;
		}} extended;
	}} v;
}} align(8);

"""


def raw(text):
    """Text may hold invalid UTF-8, as surrogate escapes."""
    return text.encode(errors="surrogateescape")


def structure(fields):
    return "struct {\n" + "".join(f"\t\t{field.declaration};\n" for field in fields) + "\t}"


class Writer:
    """One trace. It is kept in memory until write()."""

    def __init__(self, env, boot="", big_endian=False, bits=64, packet_size=4096):
        self.env, self.bits, self.packet_size = env, bits, packet_size
        self.order = ">" if big_endian else "<"
        self.uuid = uuid.uuid5(uuid.NAMESPACE_OID, repr((env, boot)))
        self.boot = uuid.uuid5(uuid.NAMESPACE_OID, repr((env["hostname"], boot)))
        word = "Q" if bits == 64 else "I"
        self.packet_header = struct.Struct(f"{self.order}I16sIQ5Q{word}I")
        self.compact_header = struct.Struct(self.order + "HI").pack
        self.extended_header = struct.Struct(self.order + "HIQ").pack
        self.channels = []
        self.chunks = [collections.defaultdict(list)]  # each has the packets of each stream

    def integer(self, name):
        """The C type and the encoder of an integer field."""
        code = "Q" if name.startswith("perf_") else "i"
        code = next((code for code, names in INTEGERS.items() if name in names), code)
        longs = {"long": "qi", "unsigned long": "QI"}
        code = longs[code][self.bits == 32] if code in longs else code
        network = code.startswith(">")
        packer = struct.Struct(code if network else self.order + code)
        return (f"integer {{ size = {8 * packer.size}; align = 8; signed = {int(code.islower())}; "
                f"encoding = none; base = 10;{' byte_order = be;' * network} }}"), packer.pack

    def field(self, name, value):
        if name in COMMS or (name == "name" and isinstance(value, Comm)):
            character = "integer { size = 8; align = 8; signed = 1; encoding = UTF8; base = 10; }"
            return Field(f"{character} _{name}[16]", lambda text: raw(text)[:16].ljust(16, b"\0"))
        if isinstance(value, str):
            return Field(f"string _{name}", lambda text: raw(text) + b"\0")
        kind, pack = self.integer(name)
        if isinstance(value, int):
            return Field(f"{kind} _{name}", pack)
        if name not in SEQUENCES:
            return Field(f"{kind} _{name}[{len(value)}]", lambda items: b"".join(map(pack, items)))
        count = struct.Struct(self.order + "I").pack
        return Field(f"uint32_t __{name}_length;\n\t\t{kind} _{name}[ __{name}_length ]",
                     lambda items: count(len(items)) + b"".join(map(pack, items)))

    def add_channel(self, name, contexts, cpus):
        self.channels.append(Channel(self, name, contexts, cpus))
        return self.channels[-1]

    def streams(self):
        return [stream for channel in self.channels for stream in channel.streams]

    def rotate(self, time):
        for stream in self.streams():
            stream.flush(time)
        self.chunks.append(collections.defaultdict(list))

    def metadata(self):
        env = "".join(f'\t{key} = "{value}";\n' if isinstance(value, str) else f"\t{key} = {value};\n"
                      for key, value in self.env.items())
        preamble = PREAMBLE.format(bits=self.bits, uuid=self.uuid, boot=self.boot, env=env,
                                   order="be" if self.order == ">" else "le", offset=EPOCH - UPTIME)
        return preamble + "".join(channel.metadata() for channel in self.channels)

    def write(self, folder, time, packets_per_file=None):
        """Ends the streams. Rotation chunks go to archives/N/kernel, or else all to kernel."""
        folder = pathlib.Path(folder)
        for stream in self.streams():
            stream.stop(time + MARGIN)
        metadata = raw(self.metadata())
        for number, chunk in enumerate(self.chunks):
            place = folder / (f"archives/{number}/kernel" if len(self.chunks) > 1 else "kernel")
            place.mkdir(parents=True)
            (place / "metadata").write_bytes(metadata)
            for name, packets in chunk.items():
                step = packets_per_file or len(packets)
                for first in range(0, len(packets), step):
                    suffix = f"_{first // step}" if packets_per_file else ""
                    with (place / (name + suffix)).open("wb") as file:
                        file.writelines(packets[first:first + step])
        return folder


class Comm(str):
    """Makes a field called `name` an array of 16 characters."""


class Channel:
    def __init__(self, writer, name, contexts, cpus):
        self.writer, self.name, self.contexts = writer, name, contexts
        self.id = len(writer.channels)
        self.context_fields = [writer.field(context, 0) for context in contexts]
        self.classes = {}  # by name: the id, the fields' names, the fields, and all encoders
        self.streams = [Stream(self, cpu) for cpu in range(cpus)]

    def encode(self, name, context, values):
        """An event's id and bytes. Its first use declares it."""
        if name not in self.classes:
            fields = [self.writer.field(*item) for item in values.items()]
            encoders = [field.encode for field in self.context_fields + fields]
            self.classes[name] = len(self.classes), list(values), fields, encoders
        number, keys, _, encoders = self.classes[name]
        assert keys == list(values), f"{name} has the fields {keys}"
        pairs = zip(encoders, (*context, *values.values()))
        return number, b"".join([encode(value) for encode, value in pairs])

    def metadata(self):
        context = f"\tevent.context := {structure(self.context_fields)};\n" * bool(self.contexts)
        text = (f"stream {{\n\tid = {self.id};\n\tevent.header := struct event_header_large;\n"
                f"\tpacket.context := struct packet_context;\n{context}}};\n\n")
        for name, (number, _, fields, _) in self.classes.items():
            text += (f'event {{\n\tname = "{name}";\n\tid = {number};\n\tstream_id = {self.id};\n'
                     f"\tfields := {structure(fields)};\n}};\n\n")
        return text


class Stream:
    """The packets of one channel on one CPU. It covers the time from `begin` until it stops."""

    def __init__(self, channel, cpu):
        self.channel, self.writer, self.cpu = channel, channel.writer, cpu
        self.begin = self.last = -MARGIN
        self.sequence = self.discarded = 0
        self.body = bytearray()
        self.stopped = False

    def add(self, time, name, context, values):
        writer = self.writer
        number, payload = self.channel.encode(name, context, values)
        if writer.packet_header.size + len(self.body) + len(payload) + 14 > writer.packet_size:
            self.flush(time)
        if self.body and 0 <= time - self.last < 2**32:
            self.body += writer.compact_header(number, (UPTIME + time) % 2**32)
        else:
            self.body += writer.extended_header(0xFFFF, number, UPTIME + time)
        self.body += payload
        self.last = time

    def flush(self, time, keep=True):
        """Ends the packet. One that is not kept leaves a hole in the sequence numbers."""
        writer, time = self.writer, max(time, self.last)
        content = writer.packet_header.size + len(self.body)
        size = content + -content % 64
        header = writer.packet_header.pack(
            MAGIC, writer.uuid.bytes, self.channel.id, self.cpu, UPTIME + self.begin, UPTIME + time,
            8 * content, 8 * size, self.sequence, self.discarded, self.cpu)
        if keep and not self.stopped:
            packet = (header + self.body).ljust(size, b"\0")
            writer.chunks[-1][f"{self.channel.name}_{self.cpu}"].append(packet)
        self.begin = self.last = time
        self.sequence += 1
        self.body = bytearray()

    def stop(self, time):
        self.flush(time)
        self.stopped = True
