#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: masked.py FILE

Write packets in which each secret byte is 0xee, and all that must stay is not.
"""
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


def segments(attr, records, room, version):
    """A table whose records run on from one segment into the next."""
    data = b"".join(records)
    for at in range(0, len(data), room):
        flags = 1 | (at == 0) << 1 | (at + room >= len(data)) << 2
        yield sa(GET_TABLE_RESP, attr, data[at:at + room], size=len(records[0]),
                 version=version, segment=rmpp(1, flags, at // room + 1, 300))


KEY, WORD = int.from_bytes(secret(8), "big"), int.from_bytes(secret(4), "big")
PORT = holding(248, (112, 8))

MADS = [
    smp(SET, 0x15, PORT, mkey=KEY),
    smp(GET, 0x15, PORT, mkey=KEY, path=[1]),
    smp(GET_RESP, 0x15, PORT, status=0x1c),
    smp(SET, 0x15, bytes(32) + holding(64, (0, 8)), mkey=KEY, version=1),
    smp(GET_RESP, 0x80, aggregate((0x10, holding(64)), (0x15, PORT), (0x15, PORT)),
        modifier=3),
    smp(GET_RESP, 0x20, holding(32, (8, 8))),
    smp(TRAP, 0x02, holding(96, (48, 8), fixed={4: be(256, 2)})),
    smp(TRAP, 0x02, holding(96, (40, 4), fixed={4: be(258, 2)})),
    sa(GET_RESP, 0x01, holding(80, (36, 4), (68, 4)), smkey=KEY),
    sa(SET, 0x38, holding(56, (32, 4)), version=1),
    table(0x18, [holding(40, (16, 8))] * 3),
    table(0x31, [holding(184, (40, 16))] * 2),
    *segments(0x12, [holding(384, (120, 8))] * 20, 1992, 0x80),
    *segments(0x31, [holding(176, (32, 16))] * 9, 200, 1),
    mad(0x32, GET, 0xa0, rmpp() + holding(20, (0, 8))),
    mad(0x21, GET, 0x11, holding(40, (0, 8))),
    mad(0x07, SEND, 0x10, holding(232, (28, 4), (140, 92)), version=1),
    mad(0x07, SEND, 0x10, holding(232, (28, 4), (176, 56), fixed={8: be(0x0106, 6)}), version=1),
    mad(0x07, SEND, 0x13, holding(232, (8, 4), (36, 196)), version=1),
    mad(0x07, SEND, 0x18, holding(232, (20, 4), (96, 136)), version=1),
]
OTHERS = [
    (0x04, b"", secret(101)),
    (0x04, b"", b"\x08\0\0\0" + secret(60)),
    (0x0b, reth(0x1000, WORD, 8) + secret(4), secret(8)),
    (0x13, holding(28, (8, 20)), b""),
    (0x17, secret(4), secret(4)),
    (0x64, deth(WORD, 5), ipv4(17, "10.0.0.1", "10.0.0.2", holding(40, (8, 32)))),
    (0x64, deth(WORD, 5), arp(1, "10.0.0.1", "10.0.0.2")),
    (0xc1, psm2((1, 2, 3), jkey=0xeeee, data=secret(8)), b""),
    (0xc2, psm2((1, 2, 3), data=b"kkkk" + secret(4)), secret(64)),
    (0xe4, holding(36, (4, 4), (16, 4)), b""),
    (0xf0, holding(36, (4, 24)), b""),
]

write(sys.argv[1], [record(pkt, snap=snap) for bypass in (False, True) for pkt in
                    [mad_packet(data, bypass=bypass) for data in MADS] +
                    [packet(*other, bypass=bypass) for other in OTHERS]
                    for snap in (None, 56, 184)])
