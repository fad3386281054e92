#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: seeds.py FOLDER

Write each fuzzer's first inputs to FOLDER/TARGET, and a dictionary.
"""
import gzip
import os
import random
import re
import struct
import subprocess
import sys

import corpus
import storage_packets
from packets import *

EXPRESSIONS = [
    "mad and status != 0", "qp 0x12 and inbound", "not (lid 1 or dlid >= 0xc000)",
    "len > 100 && !error", "opcode == 4 or psn & 0xff == 1", "ip.addr 10.0.0.1",
    "payload[0:4] == 0x08000000", "gid fe80::1", 'nodedescription.nodestring "a"',
    "lid in {1..5, 9}", "slid == dlid", "nfs.status == NOENT or lustre", "mad.transactionid == 0x100000001",
]
RULES = "COND OR\nSLID 7 # one\n!PKEY 0x8001\nPTYPE UD\n~ATTRID 0x15\nTRANSIDH 1\n" \
        "TRANSIDL 2\nMCLASS 3\nQP 1\nSVCLEV 0\nDLID 2\n"
EVENTS = [
    "counts\nseen_in=3\ncaptured=1\nlost_ring_full=2\nfirst_loss=9\nunseen_known=1\nfinal=1",
    "state\nlogical=1\nphysical=2\nlid=3", "note\ntext=a\\nb",
    "counter\nname=port_xmit_wait\nvalue=5\nrise=2",
]


def event(text):
    comment = b"opasnc " + text.encode()
    tag = struct.pack(">HH", 1, len(comment)) + comment
    tag += bytes(-len(tag) % 8)
    return (struct.pack("<Q", EPOCH + 1 << 32) +
            struct.pack(">BBHHHBB", 0x80 | 27, 4, 24 + len(tag), 0, len(tag), 17, 1) +
            be(0xa1, 6) + tag)


def tool(*args, data=None):
    return subprocess.run([os.environ["OPASNC"], *args], input=data,
                          capture_output=True, check=True).stdout


def both_ends(packets):
    """Each packet as its sender and its receiver captured it."""
    for i, pkt in enumerate(packets):
        host = pkt.data[7] & 1
        yield record(pkt, OUT, time=i / 1000, host=0xa0 + host)
        yield record(pkt, IN, time=i / 1000 + 1e-5, host=0xa1 - host)


def conversations(packets):
    back = dict(slid=2, dlid=1, qp=3)
    for syndrome in 0x1f, 0x21, 0x60, 0x62:
        yield [packet(0x04, psn=psn, ackreq=1) for psn in (1, 3, 1, 2, 3)] + [
            packet(0x11, aeth(syndrome), psn=2, **back)]
    yield [packet(0x0c, reth(length=9000)), packet(0x0d, aeth(), **back)] * 2
    yield [packet(0xc1, psm2(), qp=0x800003, psn=psn) for psn in (0, 2, 1, 2)]
    yield [mad_packet(sa(GET, 0x35))] * 2 + [
        mad_packet(sa(GET_RESP, 0x35, status=0x300), slid=2, dlid=1)]
    for i in range(0, len(packets), 2):
        yield packets[i:i + 2]


def storage():
    """Whole conversations, and short stretches of them, which mutate faster."""
    for talk in storage_packets.TALKS:
        records = []
        talk(storage_packets.Connection(
            lambda time, pkt, out: records.append(record(pkt, OUT if out else IN, time=time))))
        yield b"".join(records)
        yield from (b"".join(records[at:at + 8]) for at in range(0, len(records), 4))


def payloads():
    sent = []
    for talk in storage_packets.TALKS:
        talk(storage_packets.Connection(lambda time, pkt, out: sent.append(pkt.data)))
    return [data[20:-4] for data in sent if data[8] == 0x04]


def files():
    bare = b"".join(both_ends([packet(0x04, payload=b"data")]))
    yield bare
    yield gzip.compress(bare, mtime=0)
    yield bare[:8] + struct.pack(">BBHHH", 29, 4, 40, 0, 24) + packet(4).data
    bare += b"".join(map(event, EVENTS))
    for form in "erf", "pcap", "pcapng":
        yield tool("-r-", "-w-", "--format", form, "len > 1", data=bare)


def main(folder):
    rng = random.Random(1)
    packets = list(corpus.whole(rng))
    captures = list(files())
    texts = [text.encode() for text in EXPRESSIONS]
    seeds = dict(
        files=captures, expression=texts, storage=payloads(),
        print=captures + [*storage()] + [corpus.as_record(rng, pkt) for pkt in packets],
        report=captures + [*storage()] +
        [b"".join(both_ends(c)) for c in conversations(packets)],
        rules=texts + [RULES.encode(code) for code in ("ascii", "utf-16")])
    for target, inputs in seeds.items():
        os.makedirs(f"{folder}/{target}", exist_ok=True)
        for i, data in enumerate(inputs):
            write(f"{folder}/{target}/seed-{i}", [data])
    names = re.findall(rb"^\s*([a-z0-9_.]+)\s", tool("--list-fields"), re.M)
    write(f"{folder}/words", [b'"%s "\n' % name for name in names])


main(sys.argv[1])
