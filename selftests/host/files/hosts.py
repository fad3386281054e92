# SPDX-License-Identifier: GPL-2.0
"""Packets and comments that tell of hosts, for names.sh."""
import struct

from captures import event, port
from packets import *

GUID = 0x0011750101000000
REPLY = 0x81


def send(time, slid=1, dlid=2, qp=2, **where):
    """By the port at LID 1, unless it is to that."""
    return record(packet(4, payload=b"data", slid=slid, dlid=dlid, qp=qp, psn=round(time * 10),
                         bypass=dlid > 0xffff),
                  IN if dlid == 1 else OUT, time=time, **where)


def arrives(time, pkt):
    return record(pkt, IN, time=time)


def node(name="cn1", lid=1, time=0, at=0xa1, guid=None):
    return (port(name, time=time, at=at, lid=lid, guid=guid or GUID + lid) +
            event("state", time, at, logical=4, physical=5, lid=lid))


def end(time, captured=0, at=0xa1):
    return event("counts", time, at, captured=captured, final=1)


def psm_connect(time, lid, name, epid_lid=None):
    payload = lay(160, {8: struct.pack("<Q", (epid_lid or lid) << 16 | 3 << 8 | 2), 32: name})
    return arrives(time, packet(0xce, psm2(), payload, slid=lid, dlid=1, qp=0x800003))


def ip_from(time, lid, address, hops=64):
    data = bytearray(ipv4(17, address, "10.0.0.1", bytes(8)))
    data[12] = hops
    return arrives(time, packet(0x64, deth(0xb1b, 9), bytes(data), slid=lid, dlid=1, qp=9))


def node_records(time, names, version=0x80):
    """An SA table of LIDs 2 and up, in segments that cut through its records."""
    size, room, lid, text = (120, 1992, 4, 52) if version == 0x80 else (112, 200, 2, 44)
    table = b"".join(lay(size, {0: be(n, lid), text: name}) for n, name in enumerate(names, 2))
    parts = [table[at:at + room] for at in range(0, len(table), room)]
    for n, part in enumerate(parts, 1):
        flags = 1 | 2 * (n == 1) | 4 * (n == len(parts))
        length = 20 + len(part) if flags & 4 else len(table)
        yield arrives(time, mad_packet(sa(0x92, 0x11, part, size=size, version=version,
                                          segment=rmpp(1, flags, n, length)), slid=99, dlid=1))


def swept(time, path, attribute, data):
    return arrives(time, mad_packet(smp(REPLY, attribute, data, path=path, status=0x8000),
                                    slid=0xffff, dlid=0xffff))


def handshake(time, lid, own_qp, peer_qp, service_port):
    """LID 1, at 10.0.0.1, connects."""
    ip = lay(36, {1: b"\x40", 2: be(1023, 2), 16: bytes([10, 0, 0, 1]), 32: bytes([10, 0, 0, lid])})
    req = lay(232, {0: be(own_qp, 4), 8: be(0x1060000 + service_port, 8), 32: be(own_qp, 3), 140: ip})
    rep = lay(232, {0: be(7, 4), 4: be(own_qp, 4), 12: be(peer_qp, 3)})
    yield record(mad_packet(mad(7, 3, 0x10, req, version=1), dlid=lid), OUT, time=time)
    yield arrives(time, mad_packet(mad(7, 3, 0x13, rep, version=1), slid=lid, dlid=1))


def owner(time, qp, peer_lid, peer_qp, **keys):
    return event("owner", time, lid=1, qp=qp, peer_lid=peer_lid, peer_qp=peer_qp, **keys)


def busy():
    """All is told by 1 s. Then come 300 packets to each of LIDs 2, 3 and 4 in turn."""
    yield node()
    for lid, name in (2, b"oss2"), (3, b"nfs3"), (4, b"cn4"):
        yield psm_connect(0.1, lid, name)
    yield from handshake(0.2, 2, 0x12, 0x22, 987)
    yield from handshake(0.3, 3, 0x13, 0x23, 20049)
    yield owner(0.4, 0x14, 4, 0x24, pid=77, job=4711, user="alice", command="lmp")
    for n in range(900):
        lid = 2 + n // 300
        if n == 750:
            yield owner(8.5, 0x14, 4, 0x24, pid=78, job=4712, user="bob", command="wrf")
        yield send(1 + n / 100, dlid=lid, qp=0x20 + lid)
    yield end(10, 907)
