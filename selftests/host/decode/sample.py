#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: sample.py FILE

Write packets whose meaning is known, a quarter of a second apart, and print the
line that each should get, from its LIDs on.
"""
import sys

from corpus import aggregate, table
from packets import *

KEY = 0x1122334455667788
PORT = lay(248, {0: be(7, 4), 19: b"\x21", 45: b"\x27", 112: be(KEY, 8)})
JOIN = lay(56, {0: gid("ff12::1"), 48: b"\x21"})
REQ = lay(232, {0: be(5, 4), 8: be(0x010603dc, 8), 32: be(9, 3), 141: b"\x40",
                142: be(1023, 2), 156: bytes([10, 0, 0, 1]), 172: bytes([10, 0, 0, 2])})
SEND_ONLY = packet(0x04, payload=b"hello", psn=5)

CASES = [
    (SEND_ONLY, {}, "1 > 2 qp 0x2 RC Send Only, psn 5, payload 5, len 32"),
    (packet(0x04, payload=b"hello", slid=0x100001, pkey=0xffff, sc=17, bypass=True), {},
     "0x100001 > 2 qp 0x2 RC Send Only, psn 0, payload 5, 16B, len 40"),
    (packet(0x11, aeth(0x62, 3), slid=2, dlid=1), dict(direction=IN),
     "2 > 1 qp 0x2 RC Acknowledge, NAK remote access error, msn 3, psn 0, len 28"),
    (packet(0x11, aeth(0x20)), {},
     "1 > 2 qp 0x2 RC Acknowledge, RNR NAK, wait 655.36 ms, msn 0, psn 0, len 28"),
    (packet(0x11, aeth(0x7e)), {},
     "1 > 2 qp 0x2 RC Acknowledge, NAK 0x7e, msn 0, psn 0, len 28"),
    (packet(0x2b, reth(0x1000, 7, 4) + be(9, 4), b"data", sl=3), {},
     "1 > 2 qp 0x2 UC RDMA Write Only with Immediate, address 0x1000, dmalen 4, "
     "immediate 0x9, psn 0, payload 4, len 48"),
    (packet(0x80, becn=1), {}, "1 > 2 qp 0x2 CNP, psn 0, BECN, len 24"),
    (packet(0x15), {}, "1 > 2 qp 0x2 opcode 0x15, psn 0, len 24"),
    (packet(0xc1, psm2((1, 2, 3), 7 << 16)), {},
     "1 > 2 qp 0x2 PSM2 TINY or OPX RZV_CTS, psn 0, len 60"),
    (packet(0xc9, psm2(ack=6)), {},
     "1 > 2 qp 0x2 PSM2 ACK, ackpsn 6, len 60"),
    (packet(0xf2, psm2()), {}, "1 > 2 qp 0x2 OPX INJECT, tag 0x0, msglen 0, psn 0, len 60"),
    (SEND_ONLY, dict(direction=IN, bits=ICRC_ERROR),
     "1 > 2 qp 0x2 RC Send Only, psn 5, payload 5, ICRC error, len 32"),
    (SEND_ONLY, dict(direction=IN, rcvtype=0, bits=2 << 56),
     "1 > 2 qp 0x2 RC Send Only, psn 5, payload 5, flow sequence error, len 32"),
    (SEND_ONLY, dict(direction=IN, rcvtype=3, bits=2 << 56),
     "1 > 2 qp 0x2 RC Send Only, psn 5, payload 5, KDETH too short, len 32"),
    (SEND_ONLY, dict(snap=16),
     "1 > 2 qp 0x2 RC Send Only, payload 5, len 32 [snapped at 16]"),
    (packet(0x64, deth(srcqp=9), arp(1, "10.0.0.1", "10.0.0.2"), dlid=0xc001,
            route=grh()), {},
     "1 > 0xc001 qp 0x2 ARP request who-has 10.0.0.2 tell 10.0.0.1, GRH, len 132"),
    (mad_packet(sa(GET, 0x35, path_record(), mask=0x180c, smkey=KEY, version=1)), {},
     "1 > 2 qp 0x1 SA Get PathRecord by GidPair from fe80::1 to fe80::2, tid 0x1, "
     "len 288"),
    (mad_packet(sa(GET_RESP, 0x35, status=0x300, tid=5 << 32 | 1)), {},
     "1 > 2 qp 0x1 SA GetResp PathRecord, status no records, tid 0x500000001, len 88"),
    (mad_packet(sa(GET_RESP, 0x34, status=0x900)), {},
     "1 > 2 qp 0x1 SA GetResp attribute 0x34, status 0x900, tid 0x1, len 88"),
    (mad_packet(sa(SET, 0x38, JOIN, mask=0x10003, version=1)), {},
     "1 > 2 qp 0x1 SA Set McMemberRecord, multicast join ff12::1 as full member, "
     "tid 0x1, len 288"),
    (mad_packet(sa(GET_TABLE, 0x11, be(77, 4) + bytes(116), mask=1)), {},
     "1 > 2 qp 0x1 SA GetTable NodeRecord by Lid 77, tid 0x1, len 208"),
    (mad_packet(table(0x12, [lay(384, {8: PORT})] * 2)), {},
     "1 > 2 qp 0x1 SA GetTableResp PortInfoRecord, lid 7, state Down, physical "
     "state Polling, down reason FM bounce, 2 records, tid 0x1, len 856"),
    (mad_packet(sa(GET_TABLE, 0x12, segment=rmpp(2, 1, 1, 65))), {},
     "1 > 2 qp 0x1 SA RMPP ack PortInfoRecord, segment 1, window 65, tid 0x1, len 88"),
    (mad_packet(smp(GET_RESP, 0x80, aggregate(
        (0x10, b'a\x1b[2J"\\\xc3\xa9\xff'.ljust(64, b"\0")), (0x15, PORT)),
        modifier=2, path=[1, 9], status=0x8000, mkey=KEY), bypass=True), {},
     '1 > 2 qp 0x0 SM GetResp Aggregate of NodeDescription, '
     r'"a\x1b[2J"\\\xc3\xa9\xff" + PortInfo, lid 7, state Down, physical state '
     "Polling, down reason FM bounce, path 0,1,9, tid 0x1, 16B, len 536"),
    (mad_packet(mad(0x07, SEND, 0x10, REQ, version=1)), {},
     "1 > 2 qp 0x1 CM REQ, service 0x10603dc, 10.0.0.1 port 1023 > 10.0.0.2 port 988, "
     "from qp 0x9, id 0x5, tid 0x1, len 288"),
    (mad_packet(mad(0x07, SEND, 0x12, lay(12, {7: b"\5", 11: b"\10"}), version=1)), {},
     "1 > 2 qp 0x1 CM REJ of REQ, reason invalid service id, id 0x0 > 0x5, tid 0x1, "
     "len 288"),
    (SEND_ONLY, dict(lost=3),
     "1 > 2 qp 0x2 RC Send Only, psn 5, payload 5, after a loss, len 32"),
]

if __name__ == "__main__":
    write(sys.argv[1], [record(pkt, time=n / 4, **options)
                        for n, (pkt, options, _) in enumerate(CASES)])
    print(*(line for *_, line in CASES), sep="\n")
