# SPDX-License-Identifier: GPL-2.0
"""Build the messages of Lustre, NFS and NVMe. It shares nothing with the tool.

Whatever is a name, a handle, a credential or data is made of the byte 0xee.
"""
import struct
from array import array

from packets import *

CLIENT_NID, SERVER_NID = 0x500000a000001, 0x500000a000002
READ3, WRITE3, LOOKUP3, READ4, WRITE4, OPEN4 = 6, 7, 3, 25, 38, 18


def secret(size):
    return b"\xee" * size


def xdr(*words):
    return struct.pack(f">{len(words)}I", *words)


def opaque(size):
    return xdr(size) + secret(size + -size % 4)


def segment(address, size, key=0x77):
    return struct.pack(">IIQ", key, size, address)


def rpcrdma(xid, rpc=b"", read=None, write=None, reply=None):
    """read is a position and a segment."""
    return (xdr(xid, 1, 32, 0 if rpc else 1) + (xdr(1, read[0]) + read[1] if read else b"") +
            xdr(0) + (xdr(1, 1) + write if write else b"") + xdr(0) +
            (xdr(1, 1) + reply if reply else xdr(0)) + rpc)


def rpc_call(xid, version, procedure, arguments, service=None):
    credential = (xdr(1) + opaque(36) if service is None else
                  xdr(6, 24) + secret(12) + xdr(service) + secret(8))
    return (xdr(xid, 0, 2, 100003, version, procedure) + credential + xdr(0) + opaque(0) +
            arguments)


def rpc_reply(xid, results, state=0):
    return xdr(xid, 1, 0, 0, 0, state) + results


def call3(xid, procedure, count=0):
    rest = xdr(0, 4096, count) if count else b""
    return rpc_call(xid, 3, procedure, opaque(32) + rest + opaque(50))


def reply3(xid, status=0, count=None):
    """With a count, it is a READ's."""
    rest = b"" if count is None else xdr(1) + secret(84) + xdr(count)
    return rpc_reply(xid, xdr(status) + rest + secret(60))


def compound(opcode, count=0):
    rest = {READ4: secret(16) + xdr(0, 0, count), WRITE4: secret(16) + xdr(0, 0, 2, count)}
    return (opaque(5) + xdr(2, 4, 53) + secret(32) + xdr(22) + opaque(20) + xdr(opcode) +
            rest.get(opcode, b"") + secret(40))


def call4(xid, opcode, count=0):
    return rpc_call(xid, 4, 1, compound(opcode, count))


def reply4(xid, opcode, status=0, count=0):
    rest = {READ4: xdr(0, count), WRITE4: xdr(count)}.get(opcode, b"")
    return rpc_reply(xid, xdr(status) + opaque(5) + xdr(3, 53, 0) + secret(36) +
                     xdr(22, 0, opcode, status) + rest + secret(40))


def command(opcode, cid, size=0, blocks=None, namespace=1, inline=False, address=0x1000):
    descriptor = (struct.pack("<QI3xB", 0, size, 1) if inline else
                  struct.pack("<Q", address) + size.to_bytes(3, "little") + b"key!\x40")
    blocks = size // 512 if blocks is None else blocks
    return (struct.pack("<BBHI16x", opcode, 0x40, cid, namespace) + descriptor +
            struct.pack("<QH", 8, max(blocks - 1, 0)) + secret(14 + size * inline))


def response(cid, status=0, queue=1):
    return secret(8) + struct.pack("<4H", 1, queue, cid, status << 1)


def o2ib(kind, body, order="<"):
    return (struct.pack(order + "IHBBII", 0x0be91b91, 0x12, kind, 1, 48 + len(body), 0) +
            (bytes(8) + secret(8)) * 2 + body)


def lnet(to_server, bits, portal, size, offset=0, get=False):
    nids = (SERVER_NID, CLIENT_NID) if to_server else (CLIENT_NID, SERVER_NID)
    head = struct.pack("<QQ4I", *nids, 12345, 12345, 1 + get, 0 if get else size) + secret(16)
    if get:
        return head + struct.pack("<Q3I", bits, portal, 0, size) + secret(4)
    return head + struct.pack("<Q", bits) + secret(8) + struct.pack("<II", portal, offset)


def ptlrpc(kind, opcode, status=0, job=b"", bits=0, flags=0, connects=1, order="<", flavour=0):
    def pack(form, *values):
        return struct.pack(order + form, *values)

    body = bytearray(secret(184))
    for at, piece in {8: pack("3Ii", kind, 3, opcode, status), 56: pack("I", flags),
                      64: pack("3I", connects, 11, 0), 120: pack("Q", bits),
                      152: job + b"\0"}.items():
        body[at:at + len(piece)] = piece
    return pack("10I", 2, flavour, 0x0bd00bd3, 0, 0, 1, 0, 0, 184, 96) + body + secret(96)


def lustre_request(xid, opcode, order="<", **more):
    message = ptlrpc(4711, opcode, order=order, **{"bits": xid, **more})
    return o2ib(0xd1, lnet(True, xid, 6, len(message)) + message, order)


def lustre_reply(bits, opcode, status=0, offset=224, order="<"):
    message = ptlrpc(4713, opcode, status, order=order)
    return o2ib(0xd1, lnet(False, bits, 4, len(message), offset) + message, order)


def buffer(address, size):
    return struct.pack("<3IQ", 0x77, 1, size, address)


class Connection:
    """An RC connection from LID 1 to LID 2. Each packet goes to put(time, packet, to_server)."""

    def __init__(self, put, qps=(9, 7), psn=100, acks=True):
        self.put, self.qps, self.psns, self.acks = put, qps, [psn + 5000, psn], acks

    def packet(self, time, to_server, opcode, psn, headers=b"", payload=b""):
        return self.put(time, packet(opcode, headers, payload, slid=2 - to_server,
                                     dlid=1 + to_server, qp=self.qps[to_server], psn=psn,
                                     ackreq=opcode < 0x0d), to_server)

    def acknowledge(self, time, to_server, syndrome=0x1f):
        """The latest packet that went that way."""
        self.packet(time, not to_server, 0x11, self.psns[to_server], aeth(syndrome))

    def send(self, time, to_server, payload, again=False, ack=True, opcode=0x04, headers=b""):
        self.psns[to_server] += not again
        frame = self.packet(time, to_server, opcode, self.psns[to_server], headers, payload)
        if ack and self.acks:
            self.acknowledge(time + 80e-6, to_server)
        return frame

    def ask(self, time, payload, **how):
        return self.send(time, True, payload, **how)

    def answer(self, time, payload, **how):
        return self.send(time, False, payload, **how)

    def write(self, time, to_server, address, data, key=0x77):
        return self.send(time, to_server, data, opcode=0x0a, headers=reth(address, key, len(data)))

    def read(self, time, address, data, delay=1e-4, key=0x77):
        """By the server."""
        self.answer(time, b"", ack=False, opcode=0x0c, headers=reth(address, key, len(data)))
        return self.packet(time + delay, True, 0x10, self.psns[False], aeth(), data)


def long_lustre_message(link, time, to_server, bits, message):
    link.send(time, to_server, o2ib(0xd2, lnet(to_server, bits, 6 if to_server else 4,
                                               len(message), 224) + struct.pack("<Q", 5)))
    link.send(time + .001, not to_server,
              o2ib(0xd4, struct.pack("<QQ", 5, 6) + buffer(0x9000, len(message))))
    frame = link.write(time + .002, to_server, 0x9000, message)
    link.send(time + .003, to_server, o2ib(0xd5, struct.pack("<QI", 6, len(message))))
    return frame


def nfs_talk(link):
    link.ask(1, rpcrdma(1, call3(1, READ3, 4096), write=segment(0x1000, 4096)))
    link.write(1.01, False, 0x1000, rpc_reply(1, secret(76)))  # a file may look like anything
    link.answer(1.02, rpcrdma(1, reply3(1, count=100), write=segment(0x1000, 100)))
    link.ask(2, rpcrdma(2, call3(2, LOOKUP3)))
    link.answer(2.01, rpcrdma(2, reply3(2, 2)))
    link.ask(3, rpcrdma(3, call4(3, WRITE4, 900), read=(100, segment(0x2000, 900))))
    link.read(3.01, 0x2000, secret(900))
    link.answer(3.02, rpcrdma(3, reply4(3, WRITE4, count=800)))
    link.ask(4, rpcrdma(4, read=(0, segment(0x3000, 300)), reply=segment(0x4000, 4000)))
    link.read(4.01, 0x3000, call4(4, OPEN4))
    link.write(4.02, False, 0x4000, reply4(4, OPEN4, 69))
    link.answer(4.03, rpcrdma(4, reply=segment(0x4000, 200)))
    link.ask(5, rpcrdma(5, rpc_call(5, 4, 1, secret(8) + compound(READ4, 70), service=2)))
    link.answer(5.01, rpcrdma(5, rpc_reply(5, secret(8) + reply4(5, READ4, count=70)[24:])))
    link.ask(6, rpcrdma(6, rpc_call(6, 4, 1, opaque(200), service=3)))
    link.answer(6.01, rpcrdma(6, rpc_reply(6, opaque(200))))


def nvme_talk(link):
    link.ask(1, command(1, 5, 1024, inline=True))
    link.answer(1.01, response(5))
    link.ask(2, command(2, 5, 2048))
    link.write(2.01, False, 0x1000, secret(2048), key=int.from_bytes(b"key!", "little"))
    link.answer(2.02, response(5))
    link.ask(3, command(0, 6))
    link.answer(3.01, response(6, 0x280))


def lustre_talk(link):
    link.ask(1, lustre_request(0x1000, 4, job=b"4711", bits=0x1001))
    for n in 0, 1:
        link.answer(1.01 + n / 100, o2ib(0xd6, lnet(False, 0x1000 + n, 8, 600, get=True) +
                                         struct.pack("<Q", 3 + n) + buffer(0x5000, 600)))
        link.write(1.011 + n / 100, True, 0x5000, ptlrpc(4713, 0xee, job=secret(20)))
        link.ask(1.012 + n / 100, o2ib(0xd7, struct.pack("<QI", 3 + n, 600)))
    link.answer(1.05, lustre_reply(0x1001, 4))
    link.ask(2, lustre_request(0x1040, 3, job=b"dd.0", order=">"))
    data = ptlrpc(4713, 0xee, job=secret(20))
    link.answer(2.01, o2ib(0xd1, lnet(False, 0x1040, 8, len(data)) + data))
    link.answer(2.02, lustre_reply(0x1040, 3, len(data), order=">"))
    long_lustre_message(link, 3, True, 0x1080, ptlrpc(4711, 36, job=b"4711", bits=0x1080))
    long_lustre_message(link, 3.1, False, 0x1080, ptlrpc(4713, 36, -122))
    sealed = struct.pack("<3I", 2, 2, 0x0bd00bd3) + secret(200)
    link.ask(4, o2ib(0xd1, lnet(True, 0x10c0, 6, len(sealed)) + sealed))


TALKS = nfs_talk, nvme_talk, lustre_talk


def flood(path, requests, window):
    """NFS READs, cut as by --headers, of which window are open at once, with their ACKs."""
    def lay_out(payload, to_server, opcode, first):
        """Each kind of record for one window, numbered from first."""
        pkt = packet(opcode, aeth() * (opcode == 0x11), payload, slid=2 - to_server,
                     dlid=1 + to_server, qp=9 - 2 * to_server, ackreq=opcode == 0x04)
        numbers = array("I", range(first, first + window))
        numbers.byteswap()
        return record(pkt, OUT if to_server else IN, snap=160), numbers.tobytes()

    def write_pairs(file, payload, to_server, first, tick):
        sent, numbers = lay_out(payload, to_server, 0x04, first)
        acked, _ = lay_out(b"", not to_server, 0x11, first)
        data, size = bytearray((sent + acked) * window), len(sent + acked)
        start = (EPOCH << 32) + tick * 1000
        times = array("Q", range(start, start + window * 1000, 1000)).tobytes()
        for base in 0, len(sent):
            for byte in range(8):
                data[base + byte::size] = times[byte::8]
            for byte in 1, 2, 3:
                data[base + 56 + byte::size] = numbers[byte::4]
        for byte in range(4):
            data[60 + byte::size] = data[88 + byte::size] = numbers[byte::4]
        file.write(data)

    with open(path, "wb") as file:
        for first in range(0, requests, window):
            call = rpc_call(0, 3, READ3, opaque(8) + xdr(0, 0, 4096))
            write_pairs(file, rpcrdma(0, call), True, first, 2 * first)
            write_pairs(file, rpcrdma(0, rpc_reply(0, xdr(0, 0, 4096))), False, first,
                        2 * first + window)
