#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: corpus.py whole|damaged FILE [SEED]

Write packets of every kind, with random bits in their fields. "damaged" adds
each of them cut short at many lengths, and with random bytes changed.
"""
import random
import struct
import sys

from packets import *

EXTENSIONS = {  # bytes after the BTH
    0x00: 0, 0x01: 0, 0x03: 4, 0x04: 0, 0x05: 4, 0x06: 16, 0x09: 4, 0x0a: 16,
    0x0b: 20, 0x0c: 16, 0x0d: 4, 0x0e: 0, 0x0f: 4, 0x10: 4, 0x11: 4, 0x12: 12,
    0x13: 28, 0x14: 28, 0x16: 4, 0x17: 4, 0x24: 0, 0x25: 4, 0x2a: 16, 0x2b: 20,
    0x64: 8, 0x65: 12, 0x80: 0, 0xc1: 36, 0xc9: 36, 0xca: 36, 0xf8: 36,
    **{opcode: 36 for opcode in range(0xe0, 0xe8)},
}


def link(rng, bypass):
    lids = [1, 2, 3, 0xbfff, 0xc000, 0xffff] + [0x10002, 0x100002, 0xffffff] * bypass
    return dict(slid=rng.choice(lids), dlid=rng.choice(lids), bypass=bypass,
                sc=rng.randrange(32), pkey=rng.choice([1, 0x7fff, 0x8001, 0xffff]))


def transport(rng, opcode, headers, payload, bypass=False):
    route = grh(*rng.sample(["fe80::1", "fe80::2", "fe80:1::1", "ff12::1:0"], 2))
    return packet(opcode, headers, payload, qp=rng.choice([2, 18, 0x810002]),
                  psn=rng.getrandbits(31), sl=rng.randrange(16),
                  fecn=rng.getrandbits(1), becn=rng.getrandbits(1),
                  ackreq=rng.getrandbits(1), route=rng.choice([b"", route]),
                  **link(rng, bypass))


def aggregate(*parts):
    return b"".join(struct.pack(">HHI", attr, len(data) // 8, 1 << 24) + data
                    for attr, data in parts)


def table(attr, records, **common):
    size = len(records[0])
    return sa(GET_TABLE_RESP, attr, b"".join(records), size=size, **common,
              segment=rmpp(1, 7, 1, 20 + size * len(records)))


def datagrams(rng):
    def noise(size, fixed=None):
        return lay(size, {0: rng.randbytes(size), **(fixed or {})})

    def name():
        return (b"node%d hfi1_0" % rng.randrange(3)).ljust(64, b"\0")

    def tid():
        return dict(tid=rng.choice([0, 1, 1 << 32]) << 8 | rng.randrange(3))

    def port():
        return noise(240) + bytes(8)

    key = rng.getrandbits(64)
    for path in None, [1, 7]:
        reply = dict(tid(), mkey=key, path=path, status=0x8000 if path else 0)
        yield smp(GET, 0x15, bytes(248), modifier=1 << 24, path=path, **tid())
        yield smp(GET_RESP, 0x15, port(), modifier=1 << 24, **reply)
        yield smp(GET_RESP, 0x10, name(), **reply)
        yield smp(GET_RESP, 0x11, noise(48), **reply)
        yield smp(GET_RESP, 0x20, noise(32), **reply)
        yield smp(GET_RESP, 0x87, noise(8), modifier=1 << 24, **reply)
        yield smp(GET_RESP, 0x80, aggregate((0x10, name()), (0x15, port())),
                  modifier=2, **reply)
        reply["status"] |= rng.choice([1, 2, 0xc, 0x1c])
        yield smp(GET_RESP, 0x15, port(), modifier=1 << 24, **reply)
    yield smp(TRAP, 0x02, noise(96, {0: b"\x82", 4: be(256, 2)}), **tid())
    yield table(0x11, [noise(120, {52: name()}) for _ in "ab"], **tid())
    yield table(0x12, [noise(384)], smkey=key, **tid())
    yield table(0x18, [noise(40)], **tid())
    yield table(0x31, [noise(184, {56: name()})], **tid())
    yield table(0xf3, [noise(48)], **tid())
    for attr in 0x14, 0x33, 0x36, 0x80, 0x81, 0x83, 0x88, 0x8c, 0x91, 0x94:
        yield table(attr, [noise(328)], **tid())
    for version in 1, 0x80:
        yield sa(GET, 0x35, noise(64), mask=0x180c, version=version, **tid())
        yield sa(GET_RESP, 0x35, noise(64), size=64, version=version, **tid())
        yield sa(SET, 0x38, noise(56), mask=0x10083, size=56, version=version, **tid())
        yield sa(GET_RESP, 0x35, status=0x300, version=version, **tid())
    yield sa(GET_TABLE, 0x11, segment=rmpp(2, 1, 1, 65), **tid())
    yield sa(GET_TABLE, 0x11, segment=rmpp(4, 1, status=126), **tid())
    yield mad(0x04, GET, 0x40, bytes(16), **tid())
    yield mad(0x32, GET, 0xa0, rmpp() + noise(20), **tid())
    for version in 4, 6:
        yield mad(0x07, SEND, 0x10, noise(232, {
            8: be(0x0106, 6), 56: gid("fe80::1") + gid("fe80::2"),
            140: bytes([0, version << 4])}), version=1, **tid())
    for attr in 0x12, 0x13, 0x14, 0x15:
        yield mad(0x07, SEND, attr, noise(232), version=1, **tid())


def whole(rng):
    ipv6 = (be(0x86dd0000, 4) + struct.pack(">IHBB", 6 << 28, 8, 17, 1) +
            gid("fe80::1") + gid("ff02::1") + struct.pack(">4H", 9, 9, 8, 0))
    for bypass in False, False, True:
        for opcode, size in EXTENSIONS.items():
            payload = b"data"[:rng.randrange(2, 5)] * 5 * (opcode != 0x80)
            yield transport(rng, opcode, rng.randbytes(size), payload, bypass)
        for payload in (arp(rng.choice([1, 2]), "10.0.0.1", "10.0.0.2"), ipv6,
                        ipv4(17, "10.0.0.1", f"10.0.{rng.randrange(2)}.2",
                             struct.pack(">4H", 9, 9, 8, 0))):
            yield transport(rng, 0x64, deth(0xb1b, 0x810002), payload, bypass)
        for data in datagrams(rng):
            yield mad_packet(data, **link(rng, bypass))


def as_record(rng, pkt, **options):
    direction = rng.getrandbits(1)
    if direction == OUT:
        bits = rng.getrandbits(64) & ~0x50000fff
    else:
        bits = rng.getrandbits(rng.choice([53, 64])) & ~0x08007fff
    return record(pkt, direction, bits=bits, **options)


def damaged(rng, pkt):
    for size in range(rng.choice([0, 4, 8]), min(len(pkt.data), 300), 12):
        yield as_record(rng, pkt, snap=size + rng.randrange(4))
        yield as_record(rng, pkt._replace(data=pkt.data[:size]))
    for _ in range(10):
        data = bytearray(pkt.data)
        for _ in range(rng.randrange(1, 9)):
            data[rng.randrange(min(len(data), 100))] = rng.choice(
                [0, 1, 0x1b, 0x80, 0xff, rng.getrandbits(8)])
        yield as_record(rng, Packet(bytes(data), (rng.random() < 0.1) != pkt.bypass, 0))


def main(kind, path, seed="1"):
    rng = random.Random(seed)
    packets = list(whole(rng))
    records = [as_record(rng, pkt) for pkt in packets]
    if kind == "damaged":
        records += [r for pkt in packets[len(packets) // 3:] for r in damaged(rng, pkt)]
    write(path, records)


if __name__ == "__main__":
    main(*sys.argv[1:])
