"""Seeded ways to spoil a file."""
import os
import re

# `make check ROUNDS=1000 PYTEST_FLAGS="-k test_fuzz"` goes on where the quick subset stops.
ROUNDS = int(os.environ.get("ROUNDS", 0))

EXTREMES = [0, 1, 7, 63, 65, 255, 2**15, 2**31 - 1, 2**31, 2**32 - 1, 2**62, 2**63 - 1, 2**63, 2**64 - 1]


def seeds(quick):
    return range(max(quick, ROUNDS))


def place(rng, data):
    """Headers are at the start of a file, and of its pages."""
    start = rng.choice([0, rng.randrange(len(data)) // 4096 * 4096, None, None])
    return rng.randrange(len(data)) if start is None else min(start + rng.randrange(96), len(data) - 1)


def truncate(rng, data):
    del data[place(rng, data):]


def flip_bits(rng, data):
    for _ in range(rng.choice([1, 3, 40])):
        data[place(rng, data)] ^= 1 << rng.randrange(8)


def overwrite(rng, data):
    at, length = place(rng, data), rng.choice([1, 8, 300, 9000])
    data[at:at + length] = rng.choice([bytes(length), b"\xff" * length, rng.randbytes(length)])


def extreme_integer(rng, data):
    at = place(rng, data) // 4 * 4
    data[at:at + 8] = rng.choice(EXTREMES).to_bytes(8, "little")


def move_a_part(rng, data):
    origin, destination, length = place(rng, data), place(rng, data), rng.choice([1, 50, 4096, 65536])
    data[destination:destination + rng.choice([0, length])] = data[origin:origin + rng.choice([0, length])]


def extreme_number(rng, data):
    numbers = list(re.finditer(rb"\d+", data))
    if numbers:
        start, end = rng.choice(numbers[:rng.choice([80, len(numbers)])]).span()
        data[start:end] = b"%d" % (rng.choice(EXTREMES) * rng.choice([1, 1, -1]))


def swap_a_word(rng, data):
    words = list(re.finditer(rb"\w+|[^\w\s]", data))
    if words:
        start, end = rng.choice(words[:rng.choice([900, len(words)])]).span()
        data[start:end] = rng.choice([b"", rng.choice(words)[0], data[start:end] * 300])


BINARY = (truncate, flip_bits, overwrite, extreme_integer, move_a_part)
TEXT = (truncate, flip_bits, move_a_part, extreme_number, extreme_number, swap_a_word, swap_a_word)


def spoiled(rng, data, ways):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3])):
        if data:
            rng.choice(ways)(rng, data)
    return bytes(data)


def spoil(rng, path, ways=BINARY):
    path.write_bytes(spoiled(rng, path.read_bytes(), ways))
