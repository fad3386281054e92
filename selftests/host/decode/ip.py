#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: ip.py OURS THEIRS

Write the same IP and ARP packets over IPoIB, as ERF, and over Ethernet, as pcap.
"""
import ipaddress
import random
import struct
import sys

from packets import *

HOSTS = ["10.0.0.1", "10.0.0.2", "10.0.1.2", "10.9.0.1", "192.168.0.7"]
HOSTS6 = ["fe80::1", "fe80::2", "2001:db8::5"]
PORTS = [22, 53, 80, 1023, 1024, 2049, 48702]


def transport(rng, protocol):
    ports = struct.pack(">HH", rng.choice(PORTS), rng.choice(PORTS))
    if protocol == 6:
        return ports + struct.pack(">IIBBHI", 1, 0, 0x50, rng.choice([2, 0x12, 0x10, 0x14]), 9, 0)
    if protocol == 17:
        return ports + struct.pack(">HH", 8, 0)
    return struct.pack(">BBHHH", rng.choice([0, 8] if protocol == 1 else [128, 129]), 0, 0, 7, 1)


def ip(rng):
    protocol, options = rng.choice([1, 6, 6, 17, 47]), b"\1" * rng.choice([0, 0, 4, 40])
    data = transport(rng, protocol)
    header = struct.pack(">BBHHHBBH4s4s", 0x45 + len(options) // 4, 0,
                         20 + len(options) + len(data), 0, rng.choice([0, 0x4000, 0x2000, 9]),
                         64, protocol, 0, *(ipaddress.ip_address(host).packed
                                            for host in rng.sample(HOSTS, 2))) + options
    checksum = be(-int.from_bytes(header, "big") % 0xffff, 2)
    return 0x0800, header[:10] + checksum + header[12:] + data, None


def ip6(rng):
    protocol = rng.choice([6, 17, 58])
    data = transport(rng, protocol)
    return 0x86dd, (struct.pack(">IHBB", 6 << 28, len(data), protocol, 1) +
                    b"".join(map(gid, rng.sample(HOSTS6, 2))) + data), None


def who_has(rng):
    source, dest = rng.sample(HOSTS, 2)
    return 0x0806, arp(1, source, dest)[4:], struct.pack(
        ">HHBBH6x4s6x4s", 1, 0x800, 6, 4, 1, *(ipaddress.ip_address(h).packed for h in (source, dest)))


def main(ours, theirs):
    rng, records = random.Random(1), []
    with open(theirs, "wb") as pcap:
        pcap.write(struct.pack("<IHHIIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, 1))
        for n in range(400):
            ethertype, data, short = rng.choice([ip, ip, ip, ip6, who_has])(rng)
            frame = bytes(12) + be(ethertype, 2) + (short or data)
            pcap.write(struct.pack("<4I", EPOCH + n, 0, len(frame), len(frame)) + frame)
            opcode = rng.choice([0x04, 0x64])
            records.append(record(packet(opcode, deth()[:8 * (opcode == 0x64)],
                                         be(ethertype << 16, 4) + data,
                                         bypass=rng.random() < 0.2), time=n))
    write(ours, records)


main(*sys.argv[1:])
