#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: masked.py known|unknown FILE

Write packets with the marker 0xee in every byte that no public field covers.
"known" has the layouts that must stay, filled with "k". "unknown" has every
opcode, class and attribute, with the marker where nothing can be known.
"""
import struct
import sys

from corpus import aggregate, table
from packets import *


def secret(size):
    return b"\xee" * size


def holding(size, *spans, fixed=None):
    """Bytes to keep, but for the (offset, size) spans."""
    data = bytearray(b"k" * size)
    for at, piece in [(at, secret(n)) for at, n in spans] + [*(fixed or {}).items()]:
        data[at:at + len(piece)] = piece
    return bytes(data)


def padded(data):
    """A version 1 MAD whose padding was not cleared."""
    return data.rstrip(b"\0").ljust(256, b"\xee")


def segments(attr, records, room, version):
    """A table whose records run on from one segment into the next."""
    data = b"".join(records)
    for at in range(0, len(data), room):
        piece, last = data[at:at + room], at + room >= len(data)
        yield sa(GET_TABLE_RESP, attr, piece.ljust(room, b"\xee"), smkey=KEY,
                 size=len(records[0]), version=version,
                 segment=rmpp(1, 1 | (at == 0) << 1 | last << 2, at // room + 1,
                              20 + len(piece) if last else 0))


def kdeth(*spans, fixed=None):
    return holding(36, (4, 4), *spans, fixed=fixed)


def le(*words):
    return struct.pack(f"<{len(words)}I", *words)


def ipv6(protocol, data, length=None):
    return (be(0x86dd0000, 4) + struct.pack(">IHBB", 6 << 28, length or len(data), protocol, 1) +
            gid("fe80::1") + gid("fe80::2") + data)


KEY, WORD = int.from_bytes(secret(8), "big"), int.from_bytes(secret(4), "big")
PORT = holding(248, (104, 2), (112, 8), (176, 32), (220, 2), (224, 4), (240, 8))
PORT_RECORD = holding(8, (5, 3)) + PORT + holding(16, (10, 6)) * 8
GROUP = holding(56, (32, 4), (50, 6))
TCP = holding(32, (16, 2), fixed={12: b"\x80"})

MADS = [
    smp(SET, 0x15, PORT + secret(248), mkey=KEY),
    smp(GET_RESP, 0x15, PORT * 2 + secret(8), modifier=2 << 24),
    smp(GET, 0x15, secret(248), mkey=KEY, path=[1]),
    smp(GET_RESP, 0x15, secret(248), status=0x1c),
    padded(smp(SET, 0x15, secret(32) + holding(64, (0, 8)), mkey=KEY, version=1)),
    smp(GET_RESP, 0x80, aggregate((0x10, holding(64)), (0x15, PORT), (0x77, secret(16)),
                                  (0x15, PORT)) + secret(64), modifier=4),
    smp(GET, 0x80, aggregate((0x10, secret(64))), modifier=1),
    smp(GET_RESP, 0x11, holding(64, (4, 4), (44, 20))),
    smp(GET_RESP, 0x16, holding(136, (128, 8)), modifier=2 << 24),
    smp(GET_RESP, 0x20, holding(32, (8, 8), (26, 6))),
    smp(TRAP, 0x02, holding(96, (12, 4), (48, 8), (86, 10), fixed={0: b"\x82", 4: be(256, 2)})),
    smp(TRAP, 0x02, holding(96, (12, 4), (40, 4), (45, 3), (88, 8),
                            fixed={0: b"\x82", 4: be(258, 2)})),
    smp(TRAP, 0x02, holding(96, (12, 4), (32, 64), fixed={4: be(257, 2)})),  # a vendor's
    sa(GET_RESP, 0x01, holding(80, (36, 4), (68, 4), (77, 3)), smkey=KEY),
    padded(sa(SET, 0x38, GROUP, version=1)),
    padded(sa(GET_RESP, 0x35, holding(58), version=1)),
    sa(GET_RESP, 0x35, secret(64), status=0x300),
    sa(GET_TABLE, 0x38, secret(200), segment=rmpp(2, 1, 1, 65)),
    sa(GET_TABLE_RESP, 0x38, secret(200), size=56, segment=rmpp(1, 7, 1, 20)),
    sa(GET_TABLE_RESP, 0x38, secret(200), size=56, segment=rmpp(1, 7, 1, 0)),
    table(0x18, [holding(40, (4, 4), (16, 8), (34, 6))] * 3),
    table(0x31, [holding(184, (14, 2), (36, 20), (120, 64))] * 2),
    table(0x3b, [holding(80, (0, 16))] * 2),
    *segments(0x12, [PORT_RECORD] * 20, 1992, 0x80),
    *segments(0x31, [holding(176, (26, 2), (32, 16), (112, 64))] * 9, 200, 1),
    *segments(0x38, [GROUP] * 8, 200, 1),
    mad(0x32, GET, 0xa0, rmpp() + holding(40, (0, 8), (10, 2), (20, 20))),
    mad(0x31, GET_TABLE, 0x02, rmpp(1, 7, 1, 100) + secret(100)),
    mad(0x04, GET, 0x40, holding(64, (1, 3), (8, 56))),
    mad(0x04, GET_RESP, 0x40, holding(328, (1, 3), (210, 6))),
    mad(0x21, GET, 0x11, secret(40)),
    mad(0x07, SEND, 0x10, holding(232, (4, 4), (24, 8), (140, 92)), version=1),
    mad(0x07, SEND, 0x10, holding(232, (4, 4), (24, 8), (176, 56), fixed={8: be(0x0106, 6)}),
        version=1),
    mad(0x07, SEND, 0x12, holding(232, (12, 220)), version=1),
    mad(0x07, SEND, 0x13, holding(232, (8, 4), (36, 196)), version=1),
    mad(0x07, SEND, 0x18, holding(232, (6, 2), (20, 212)), version=1),
]
OTHERS = [
    (0x04, b"", secret(101)),
    (0x0b, reth(0x1000, WORD, 8) + secret(4), secret(8)),
    (0x13, holding(28, (8, 20)), b""),
    (0x17, secret(4), secret(4)),
    (0x64, deth(WORD, 5), ipv4(17, "10.0.0.1", "10.0.0.2", holding(40, (6, 34)))),
    (0x04, b"", ipv4(6, "10.0.0.1", "10.0.0.2", TCP + secret(9))),
    (0x00, b"", ipv4(6, "10.0.0.1", "10.0.0.2", TCP + secret(999))[:256]),
    (0x64, deth(WORD, 5), ipv4(47, "10.0.0.1", "10.0.0.2", secret(40))),
    (0x64, deth(WORD, 5), ipv6(58, holding(40, (2, 2), (8, 32)))),
    (0x64, deth(WORD, 5), arp(1, "10.0.0.1", "10.0.0.2")),
    (0xc1, kdeth((28, 8)), b""),
    (0xc2, kdeth((32, 4), fixed={28: le(67)}), secret(64)),
    (0xc3, kdeth(fixed={28: le(9000, 8192)}), secret(808)),
    (0xc4, kdeth(fixed={28: le(300000, 7)}), b""),
    (0xc6, kdeth((16, 4), (24, 4)), secret(8)),
    (0xc7, kdeth((12, 6), (28, 4)), secret(8)),
    (0xe4, kdeth((16, 4)), secret(8)),
    (0xf0, kdeth((8, 20)), b""),
]
# PSM2's control packets, which have the sender's stack in their PSN too.
CONTROL = [(0xc9, kdeth((16, 20))), (0xca, kdeth((16, 20))), (0xcb, kdeth((12, 24))),
           (0xce, kdeth((12, 24)), secret(160)), (0xd0, kdeth((12, 24)), secret(16))]


def known():
    for bypass in False, True:
        yield from (mad_packet(data, bypass=bypass) for data in MADS)
        yield from (packet(*other, bypass=bypass) for other in OTHERS)
        yield from (packet(*other, psn=WORD, bypass=bypass) for other in CONTROL)


def lookalikes():
    """An application's data that begins as IPoIB does."""
    good = ipv4(6, "238.238.238.238", "238.238.238.238", secret(40))
    yield from (be(ethertype << 16, 4) + first + secret(size - 1) for size in (24, 56, 100)
                for ethertype in (0x800, 0x806, 0x8035, 0x86dd) for first in (b"\x45", b"\x60"))
    yield good[:14] + secret(2) + good[16:]
    yield good + secret(40)
    yield ipv6(0xee, secret(40), 3000)[:12] + secret(72)


def unknown():
    for opcode in set(range(256)) - {0xee}:
        size = 36 if opcode >= 0xc0 else 28
        start = kdeth((8, 28)) if opcode == 0xc0 or 0xd5 <= opcode <= 0xdf else bytes(size)
        yield packet(opcode, start, secret(50))
    yield from (packet(opcode, deth()[:8 * (opcode == 0x64)], data)
                for data in lookalikes() for opcode in (0x00, 0x04, 0x64))
    # OPX's put, whose offset here equals its length; its RMA request; its clear to send
    yield packet(0xc2, kdeth((20, 8), fixed={16: le(64 << 16), 28: le(64, 0)}), secret(64))
    for opcode in 0xc2, 0xc3, 0xc4:
        yield packet(opcode, kdeth((20, 8), fixed={28: le(0x12345678, 0x7fff)}), secret(32))
    yield packet(0xc1, kdeth((28, 8)), secret(32))
    for version in 1, 0x80:
        for method in GET, SET, GET_RESP:
            yield from (mad_packet(mad(mclass, method, 0x10, secret(232), version=version))
                        for mclass in range(256)
                        if mclass not in (0x01, 0x03, 0x04, 0x07, 0x81, 0xee) and
                        not 0x30 <= mclass <= 0x4f)
            yield from (mad_packet(mad(mclass, method, 0x10, bytes(4) + secret(228),
                                       version=version))
                        for mclass in range(0x30, 0x50) if mclass != 0x32)
            for attr in 0x00, 0x7f, 0x100, 0xff10:
                yield mad_packet(smp(method, attr, secret(224), mkey=KEY, version=version))
                yield mad_packet(sa(method, attr, secret(200), size=8, version=version))
                yield mad_packet(mad(0x04, method, attr, secret(232), version=version))
                yield mad_packet(mad(0x07, method, attr, secret(232), version=version))
    yield mad_packet(mad(0x01, GET_RESP, 0x10, secret(232), version=2))


def dirty(pkt):
    """A record with the marker in its ICRC, its SnC header's gap and its padding."""
    end = len(pkt.data) - pkt.bypass
    rec = record(pkt._replace(data=pkt.data[:end - 4] + secret(4) + pkt.data[end:]))
    rec = rec[:26] + secret(6) + rec[32:40 + len(pkt.data)]
    rec += secret(8 + -len(rec) % 8)
    return rec[:10] + be(len(rec), 2) + rec[12:]


if __name__ == "__main__":
    write(sys.argv[2], [dirty(pkt) for pkt in globals()[sys.argv[1]]()])
