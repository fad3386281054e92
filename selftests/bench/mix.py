# SPDX-License-Identifier: GPL-2.0
"""A seeded mix of small Omni-Path packets, and Ethernet ones of the same sizes.

The filters take the same packets of each, by the same number of terms.
"""
import random
import struct

import packets as p

FILTER = "ud and dlid 7 and len > 100"
WIRESHARK_FILTER = "opa.bth.opcode == 0x64 and opa.9b.dlid == 7 and frame.len > 116"
ETHERNET_FILTER = "udp and dst host 10.0.0.7 and len > 100"
PER_SECOND = 10000


def omni_path(rng, src, dst):
    data = rng.randbytes(rng.choice([16, 32, 40, 64, 96, 128, 256]))
    link = dict(slid=src, dlid=dst, qp=rng.randrange(2, 500), psn=rng.getrandbits(24))
    word = rng.getrandbits(32)
    return rng.choices([
        lambda: p.packet(0x04, b"", data + data, **link),
        lambda: p.packet(0x11, p.aeth(msn=word >> 8), **link),
        lambda: p.packet(0x0a, p.reth(word << 12, word, len(data)), data, **link),
        lambda: p.packet(0x0c, p.reth(word << 12, word, 4096), **link),
        lambda: p.packet(0x04, b"", data, bypass=True, **link),
        lambda: p.packet(0xc2, p.psm2((word, 1, 2)), data, **link),
        lambda: p.packet(0x64, p.deth(0xb1b, 9),
                         p.ipv4(17, f"10.0.0.{src}", f"10.0.0.{dst}", data), **link),
        lambda: p.mad_packet(p.sa(p.GET, 0x35, p.path_record(), mask=0x180c, tid=word),
                             slid=src, dlid=dst),
        lambda: p.mad_packet(p.smp(p.GET, 0x15, tid=word), slid=src, dlid=dst),
    ], [20, 30, 10, 5, 5, 15, 11, 2, 2])[0]()


def is_ud(pkt):
    return not pkt.bypass and pkt.data[8] == 0x64


def frame(protocol, transport, size, src, dst):
    headers = struct.pack(">12xHHHIBBH8B", 0x800, 0x4500, size - 14, 0, 64, protocol, 0,
                          10, 0, 0, src, 10, 0, 0, dst)
    return (headers + transport).ljust(size, b"\0")


def ethernet(rng, pkt, src, dst):
    """An acknowledgement is shorter than any TCP segment, so its twin is longer."""
    size = len(pkt.data)
    ports = rng.randrange(40000, 40500), 40000
    if is_ud(pkt):
        protocol, transport = 17, struct.pack(">4H", *ports, size - 34, 0)
    else:
        protocol, transport = 6, struct.pack(">HHIIHHI", *ports, rng.getrandbits(32),
                                             1, 0x5010, 512, 0)
    return frame(protocol, transport, max(size, 54), src, dst)


def one_second():
    """For each packet: its ERF record, its pcap record, and whether it matches."""
    rng = random.Random(1)
    for n in range(PER_SECOND):
        src, dst = rng.sample(range(1, 17), 2)
        pkt = omni_path(rng, src, dst)
        twin = ethernet(rng, pkt, src, dst)
        yield (p.record(pkt, rng.randrange(2), time=n / PER_SECOND),
               struct.pack("<4I", 0, n * 10**6 // PER_SECOND, len(twin), len(twin)) + twin,
               is_ud(pkt) and dst == 7 and len(pkt.data) > 100)


ERF, PCAP, MATCHES = zip(*one_second())


def repeat(file, records, at, count):
    """Every second has the same packets. Its number is at this offset in each."""
    for second, done in enumerate(range(0, count, len(records)), p.EPOCH):
        part = records[:count - done]
        if not done or len(part) < len(records):
            pieces = [before[at + 4:] + after[:at]
                      for before, after in zip((b"", *part), (*part, b""))]
        file.write(struct.pack("<I", second).join(pieces))


def write_erf(path, count, records=ERF, before=b""):
    with open(path, "wb") as file:
        file.write(before)
        repeat(file, records, 4, count)


def write_pcap(path, count, records=PCAP):
    with open(path, "wb") as file:
        file.write(struct.pack("<IHH4I", 0xa1b2c3d4, 2, 4, 0, 0, 65535, 1))
        repeat(file, records, 0, count)


def write_names(path):
    with open(path, "w") as file:
        file.writelines(f"{0x11750101000000 + lid:#018x};1;FI;cn{lid:05} hfi1_0;{lid:#06x}\n"
                        for lid in range(1, 10001))


def comment(text):
    tags = struct.pack(">HH", 1, len(text)) + text.encode() + bytes(-(4 + len(text)) % 8)
    return struct.pack("<Q", p.EPOCH << 32) + \
        struct.pack(">BBHHH", 27, 4, 16 + len(tags), 0, len(tags)) + tags


def connection(n):
    """What a file says of one of the connections that flood makes."""
    return comment(f"opasnc connection\nservice=0x1064853\nclient_lid=1\n"
                   f"client_qp={0x400000 + n:#x}\nclient_address=10.0.0.1\nclient_port=1023\n"
                   f"server_lid=2\nserver_qp={2 + n:#x}\nserver_address=10.0.0.2\n"
                   f"server_port=18515")


def owner(n):
    """The same, of its owner."""
    return comment(f"opasnc owner\nlid=1\nqp={0x400000 + n:#x}\npeer_lid=2\n"
                   f"peer_qp={2 + n:#x}\ncommand=solver\npid={1000 + n % 128}\nuser=user\n"
                   f"job=4711\nrank_known=1\nrank={n % 128}")


def matches(count):
    return count // PER_SECOND * sum(MATCHES) + sum(MATCHES[:count % PER_SECOND])
