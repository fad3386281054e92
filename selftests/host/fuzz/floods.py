#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: floods.py KIND COUNT: write a file that has too much of one thing."""
import struct
import sys

from packets import *

PACKET = packet(0x04, payload=b"data")


def block(kind, body, size=None):
    size = size or 12 + len(body)
    return struct.pack("<II", kind, size) + body + struct.pack("<I", size)


SECTION = block(0x0a0d0d0a, struct.pack("<IHHq", 0x1a2b3c4d, 1, 0, -1))
INTERFACE = block(1, struct.pack("<HHI", 197, 0, 0))


def ports(count):
    one = record(PACKET)
    return b"".join(one[:18] + be(host + 1, 6) + one[24:] for host in range(count))


def backwards(count):
    one = record(PACKET)
    return b"".join(struct.pack("<Q", EPOCH - i << 32) + one[8:] for i in range(count))


KINDS = dict(
    ports=ports, backwards=backwards,
    same=lambda count: record(PACKET) * count,
    interfaces=lambda count: SECTION + INTERFACE * count,
    sections=lambda count: (SECTION + INTERFACE) * count,
    block=lambda size: SECTION + INTERFACE + block(6, bytes(64), size),
    pcap=lambda size: struct.pack("<IHH8I", 0xa1b2c3d4, 2, 4, 0, 0, size, 197,
                                  0, 0, size, size) + bytes(64))

sys.stdout.buffer.write(KINDS[sys.argv[1]](int(sys.argv[2], 0)))
