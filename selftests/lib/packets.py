# SPDX-License-Identifier: GPL-2.0
"""Build Omni-Path packets and ERF files. It shares nothing with the tool.

    write("a.erf", [record(mad_packet(sa(GET, 0x35, mask=0x180c)), time=5.5),
                    record(packet(0x11, aeth(0x60), qp=7, slid=2), IN)])

A Packet is its bytes, ICRC included, and whether it is 16B ("bypass").
"""
import ipaddress
import struct
from collections import namedtuple

Packet = namedtuple("Packet", "data bypass sc")

OUT, IN = 0, 1
GET, SET, SEND, TRAP, GET_TABLE, DELETE = 0x01, 0x02, 0x03, 0x05, 0x12, 0x15
GET_RESP, GET_TABLE_RESP = 0x81, 0x92
ICRC_ERROR = 1 << 63
EPOCH = 1700000000


def gid(text):
    return ipaddress.IPv6Address(text).packed


def lay(size, pieces):
    """size zeros, with pieces, {offset: bytes}, laid over them."""
    data = bytearray(size)
    for offset, piece in pieces.items():
        data[offset:offset + len(piece)] = piece
    return bytes(data)


def be(value, size):
    return value.to_bytes(size, "big")


def deth(qkey=0x80010000, srcqp=1):
    return struct.pack(">II", qkey, srcqp)


def reth(va=0, rkey=0, length=0):
    return struct.pack(">QII", va, rkey, length)


def aeth(syndrome=0x1f, msn=0):
    return be(syndrome << 24 | msn, 4)


def psm2(tag=(0, 0, 0), word0=0, jkey=0, ack=0, data=bytes(8)):
    """KDETH and the 28 bytes of PSM2 that follow it."""
    return struct.pack("<7I", 1 << 30 | word0, jkey, 0, ack, *tag) + data


def grh(sgid="fe80::1", dgid="fe80::2"):
    return struct.pack(">IHBB", 6 << 28, 0, 0x1b, 1) + gid(sgid) + gid(dgid)


def link_16b(l4, body, slid, dlid, sc, pkey, fecn=0, becn=0):
    """body is padded already, but for the ICRC and the tail."""
    words = (becn << 31 | (16 + len(body) + 5) // 8 << 20 | slid & 0xfffff,
             2 << 29 | fecn << 28 | sc << 20 | dlid & 0xfffff,
             pkey << 16 | dlid >> 20 << 12 | slid >> 20 << 8 | l4, 0)
    return Packet(struct.pack("<4I", *words) + body + bytes(5), True, sc)


def packet(opcode, headers=b"", payload=b"", *, slid=1, dlid=2, qp=2, psn=0,
           pkey=0x8001, sl=0, sc=0, fecn=0, becn=0, ackreq=0, route=b"",
           bypass=False):
    """headers are those after the BTH, and route is a GRH."""
    size = len(route) + 12 + len(headers) + len(payload)
    pad = -(size + 5) % 8 if bypass else -size % 4
    first = opcode << 24 | pad << 20 | (0 if bypass else pkey)
    second = qp | (0 if bypass else fecn << 31 | becn << 30)
    body = route + struct.pack(">III", first, second, ackreq << 31 | psn)
    body += headers + payload + bytes(pad)
    if bypass:
        return link_16b(0x0a if route else 0x09, body, slid, dlid, sc, pkey,
                        fecn, becn)
    lrh = struct.pack(">4H", (sc & 15) << 12 | sl << 4 | (3 if route else 2),
                      dlid, (8 + len(body) + 4) // 4, slid)
    return Packet(lrh + body + bytes(4), False, sc)


def mad(mclass, method, attr, data=b"", *, status=0, tid=1, modifier=0,
        version=0x80, specific=0):
    """data follows the common header. Version 1 is padded to 256 bytes."""
    whole = struct.pack(">4B2HQ2HI", version, mclass, version, method, status,
                        specific, tid, attr, 0, modifier) + data
    return whole.ljust(256, b"\0") if version == 1 else whole


def smp(method, attr, data=b"", *, mkey=0, path=None, **common):
    """With a path, a list of ports, it goes by directed route."""
    if path is None:
        return mad(0x01, method, attr, be(mkey, 8) + data, **common)
    route = lay(144, {0: b"\xff" * 8, 9: bytes(path)})
    return mad(0x81, method, attr, be(mkey, 8) + route + data,
               specific=len(path), **common)


def rmpp(kind=0, flags=0, segment=0, length=0, status=0):
    """kind: 1 data, 2 ack, 3 stop, 4 abort. flags: 1 active, 2 first, 4 last."""
    return struct.pack(">4BII", 1 if kind else 0, kind, flags, status, segment,
                       length)


def sa(method, attr, data=b"", *, mask=0, size=0, smkey=0, segment=rmpp(),
       **common):
    """size is that of one record, in bytes."""
    return mad(0x03, method, attr, segment +
               struct.pack(">QHHQ", smkey, size // 8, 0, mask) + data, **common)


def path_record(sgid="fe80::1", dgid="fe80::2", slid=0, dlid=0, pkey=0):
    return lay(64, {8: gid(dgid), 24: gid(sgid), 40: be(dlid, 2),
                    42: be(slid, 2), 50: be(pkey, 2)})


def mad_packet(data, *, slid=1, dlid=2, pkey=0xffff, bypass=False, **link):
    qp = 0 if data[1] & 0x7f == 1 else 1
    sc = link.pop("sc", 0 if qp else 15)
    if bypass:
        body = struct.pack(">II", qp, qp) + data + bytes(-len(data) % 8 + 3)
        return link_16b(0x08, body, slid, dlid, sc, pkey)
    return packet(0x64, deth(0x80010000 * qp, qp), data, slid=slid, dlid=dlid,
                  qp=qp, pkey=pkey, sc=sc, **link)


def ipv4(protocol, source, dest, data=b""):
    """An IPoIB payload."""
    header = struct.pack(">HHIBBH4s4s", 0x4500, 20 + len(data), 0, 64, protocol, 0,
                         ipaddress.IPv4Address(source).packed,
                         ipaddress.IPv4Address(dest).packed)
    checksum = be(-int.from_bytes(header, "big") % 0xffff, 2)
    return be(0x08000000, 4) + header[:10] + checksum + header[12:] + data


def arp(operation, source, dest):
    """An IPoIB payload."""
    return lay(60, {0: struct.pack(">IHHBBH", 0x08060000, 32, 0x800, 20, 4,
                                   operation),
                    32: ipaddress.IPv4Address(source).packed,
                    56: ipaddress.IPv4Address(dest).packed})


def snc_word(pkt, direction, vl=0, rcvtype=None):
    words = len(pkt.data) // 4
    high_sc = 0 if pkt.bypass else pkt.sc >> 4
    if direction == OUT:
        return (words + 1 + pkt.bypass | vl << 12 | 2 << 26 | pkt.bypass << 28 |
                high_sc << 30)
    if rcvtype is None:
        rcvtype = 4 if pkt.bypass else 2
    return words | rcvtype << 12 | high_sc << 27 | 1 << 28


def raw_record(direction, word, data, length, *, time=0, host=0xa1, source=1,
               interface=0, lost=0):
    """An ERF record of a packet of that length, which begins with data."""
    data = struct.pack("<BB6xQ", 1, direction, word) + data
    if len(data) == 16 + length:
        data += bytes(-len(data) % 8)
    flags = 0x04 | interface | (0x10 if direction == IN and word >> 53 else 0)
    return (struct.pack("<Q", (EPOCH << 32) + round(time * 2**32)) +
            struct.pack(">BBHHHBB", 0x80 | 28, flags, 24 + len(data), lost,
                        16 + length, 17, source) + be(host, 6) + data)


def record(pkt, direction=OUT, *, bits=0, snap=None, vl=0, rcvtype=None, **erf):
    """An ERF record. bits go into the PBC or the RHF; snap is the packet bytes
    to keep; time is in seconds after EPOCH."""
    return raw_record(direction, snc_word(pkt, direction, vl, rcvtype) | bits,
                      pkt.data[:snap], len(pkt.data), **erf)


def write(path, records):
    with open(path, "wb") as file:
        file.writelines(records)


def read(path):
    """The SnC records of an ERF file: (frame, direction, word, bytes, length)."""
    with open(path, "rb") as file:
        data = file.read()
    at = frame = 0
    while at < len(data):
        kind, _, size, _, length = struct.unpack_from(">BBHHH", data, at + 8)
        start, more = at + 16, kind
        while more & 0x80:
            start, more = start + 8, data[start]
        at, frame = at + size, frame + 1
        if kind & 0x7f == 28:
            direction, word = struct.unpack_from("<xB6xQ", data, start)
            yield (frame, direction, word,
                   data[start + 16:min(at, start + length)], length - 16)
