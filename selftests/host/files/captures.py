# SPDX-License-Identifier: GPL-2.0
"""Capture files as Documentation/formats.rst has them, apart from the tool.

Packet n of a stream has the PSN n, so a list of numbers says what a file holds.
"""
import gzip
import struct
import sys

from packets import EPOCH, IN, OUT, be, packet, record


def tag(code, value):
    return struct.pack(">HH", code, len(value)) + value + bytes(-len(value) % 4)


def section(code, number, tags):
    return tag(code, struct.pack(">HH", number, 8 + len(tags))) + tags


def meta(tags, time=0, host=0xa1, interface=0):
    return (struct.pack("<Q", (EPOCH << 32) + round(time * 2**32)) +
            struct.pack(">BBHHHBB", 0x80 | 27, 4 | interface,
                        24 + len(tags) + -len(tags) % 8, 0, len(tags), 17, 1) +
            be(host, 6) + tags + bytes(-len(tags) % 8))


def event(kind, time=0, at=0xa1, unit=0, **keys):
    text = "\n".join([f"opasnc {kind}"] + [f"{k}={v}" for k, v in keys.items()])
    return meta(section(0xff05, unit + 1, tag(1, text.encode())), time, at, unit)


def port(host="node1", adapter="hfi1_0", time=0, at=0xa1, unit=0, **keys):
    return event("port", time, at, unit, host=host, adapter=adapter, host_id=at,
                 source=1, interface=unit, version="0.1.0", **keys)


def numbered(n, time=None, size=64, qp=2, **where):
    """One every 10 ms, inbound if n is odd."""
    return record(packet(4, payload=b"secret.." * (size // 8), psn=n, qp=qp),
                  IN if n % 2 else OUT, time=n / 100 if time is None else time,
                  **where)


def sample():
    """1000 packets in 10 s. 300, 310 and 700 go to QP 9. 7 are lost at 5 s."""
    yield port(guid=0x1175010100000001, kernel="Linux 6.1.0", firmware="1.27")
    yield event("state", logical=4, physical=5, lid=1)
    for n in range(1000):
        if n == 500:
            yield event("counts", 4.995, captured=500, lost_ring_full=7)
        if n == 600:
            yield event("counter", 5.995, name="port_xmit_wait", value=9, rise=9)
        if n == 800:
            yield event("counter", 7.995, name="port_rcv_errors", value=3, rise=2)
        if n == 900:
            yield event("state", 8.995, logical=1, physical=2)
        yield numbered(n, size=8 * (n % 50), qp=9 if n in (300, 310, 700) else 2)
    yield event("counts", 9.995, captured=1000, lost_ring_full=7, final=1)


def pcap(records, order="<", vendor=False):
    yield struct.pack(order + "IHH4I", 0xa1b23c4d, 2, 4, 0, 0, 65535, 197)
    for rec in records:
        fraction, seconds = struct.unpack_from("<II", rec)
        time = seconds, fraction * 10**9 >> 32
        yield struct.pack(order + "4I", *(time[::-1] if vendor else time),
                          len(rec), len(rec)) + rec


def block(kind, body, order="<"):
    body += bytes(-len(body) % 4)
    size = struct.pack(order + "I", len(body) + 12)
    return struct.pack(order + "I", kind) + size + body + size


def pcapng(records, order="<", shift=0):
    """In microseconds, beside an Ethernet interface with one packet."""
    yield block(0x0a0d0d0a, struct.pack(order + "IHHq", 0x1a2b3c4d, 1, 0, -1), order)
    for link in 1, 197:
        yield block(1, struct.pack(order + "HHI", link, 0, 0), order)
    yield block(6, struct.pack(order + "5I", 0, 0, 0, 60, 60) + bytes(60), order)
    for rec in records:
        time = (struct.unpack_from("<Q", rec)[0] * 10**6 >> 32) + shift * 10**6
        yield block(6, struct.pack(order + "5I", 1, *divmod(time, 2**32),
                                   len(rec), len(rec)) + rec, order)


def bare(rec, kind=28):
    """With no extension header and no padding; type 29 has no SnC either."""
    data = rec[24:24 + struct.unpack_from(">H", rec, 14)[0]][16 * (kind == 29):]
    return rec[:8] + struct.pack(">BBHHH", kind, 5, 16 + len(data), 0,
                                 len(data)) + data


def options(data):
    while data:
        code, size = struct.unpack_from("<HH", data)
        yield code, data[4:4 + size]
        data = data[4 + size + -size % 4:]


def units(data):
    """Each ERF record, or pcapng comment. It fails if the last is not whole."""
    kind = {b"\x4d\x3c\xb2\xa1": "pcap", b"\n\r\r\n": "pcapng"}.get(data[:4])
    at = 24 if kind == "pcap" else 0
    while at < len(data):
        if kind == "pcap":
            size = 16 + struct.unpack_from("<I", data, at + 8)[0]
            yield data[at + 16:at + size]
        elif kind == "pcapng":
            code, size = struct.unpack_from("<II", data, at)
            body = data[at + 8:at + size - 4]
            if code == 6:
                yield body[20:20 + struct.unpack_from("<I", body, 12)[0]]
            elif code in (1, 5):
                found = dict(options(body[8 if code == 1 else 12:]))
                if code == 1 or 1 in found:
                    yield found.get(1, b"").decode(errors="replace")
        else:
            size = struct.unpack_from(">H", data, at + 10)[0]
            yield data[at:at + size]
        at += size
    assert at == len(data), "the file ends inside a record"


def contents(path):
    """A packet's record as bytes, and each comment as a string."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        data = file.read()
    for unit in units(data):
        if isinstance(unit, str) or unit[8] & 0x7f == 28:
            yield unit
        elif unit[8] & 0x7f == 27:
            at = unit.index(b"opasnc ")
            yield unit[at:at + struct.unpack_from(">H", unit, at - 2)[0]].decode()


def numbers(paths):
    """As runs: 0-9 12 14-15."""
    runs = []
    for unit in (unit for path in paths for unit in contents(path)):
        if isinstance(unit, bytes):
            n = int.from_bytes(unit[57:60], "big")
            if runs and runs[-1][1] == n - 1:
                runs[-1][1] = n
            else:
                runs.append([n, n])
    return " ".join(f"{a}-{b}" if a != b else f"{a}" for a, b in runs)


def comments(paths):
    return "\n".join(unit.replace("\n", " ") for path in paths
                     for unit in contents(path) if isinstance(unit, str))


if __name__ == "__main__":
    print({"numbers": numbers, "comments": comments}[sys.argv[1]](sys.argv[2:]))
