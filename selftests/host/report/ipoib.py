#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""ARP, ping and TCP's handshake."""
from captures import *

A, B = "10.0.0.1", "10.0.0.2"
SYN, RST, ACK = 0x02, 0x04, 0x10


def there(payload, **link):
    return packet(0x64, deth(0xb1b, 0x20), payload, qp=0x20, **link)


def back(payload):
    return there(payload, slid=2, dlid=1)


def echo(kind, seq):
    return struct.pack(">BBHHH", kind, 0, 0, 77, seq)


def tcp(source, dest, flags, seq=100, acked=0):
    return struct.pack(">HHIIBBHI", source, dest, seq, acked, 0x50, flags, 0, 0)


def ipv6(protocol, source, dest, data):
    return (struct.pack(">IIHBB", 0x86dd0000, 6 << 28, len(data), protocol, 64) +
            gid(source) + gid(dest) + data)


def unreachable(code, payload):
    return back(ipv4(1, B, A, struct.pack(">BBHI", 3, code, 0, 0) + payload[4:32]))


@case
def arp_that_wants_no_answer_here_or_gets_one():
    c = Capture().runs(20)
    c.receive(1, there(arp(1, "10.0.0.7", "10.0.0.8"), dlid=0xc000))
    for source in A, "0.0.0.0":
        c.send(1, there(arp(1, source, A), dlid=0xc000))
    for time in 2, 3:
        c.send(time, there(arp(1, A, B), dlid=0xc000))
    c.receive(3.1, back(arp(2, B, A)))
    same(Report(c).shows()["latency"], [])


@case
def pings_that_get_no_answer_are_one_finding():
    c = Capture().runs(20)
    pings = [c.send(n, there(ipv4(1, A, B, echo(8, n)))) for n in range(1, 5)]
    c.receive(2.1, back(ipv4(1, B, A, echo(0, 2))))
    del pings[1]
    same(len(Report(c).shows(unanswered=pings).says("ping", B)["findings"]), 1)


@case
def the_same_over_ipv6():
    c = Capture().runs(20)
    frames = []
    for time, host in (1, "fe80::2"), (2, "fe80::3"):
        frames += [c.send(time, there(ipv6(58, "fe80::1", "ff02::1:ff00:2", echo(135, 0) + gid(host)),
                                      dlid=0xc001)),
                   c.send(time, there(ipv6(58, "fe80::1", host, echo(128, 1))))]
    c.receive(1.1, back(ipv6(58, "fe80::2", "fe80::1", echo(136, 0) + gid("fe80::2"))))
    c.receive(1.1, back(ipv6(58, "fe80::2", "fe80::1", echo(129, 1))))
    Report(c).shows(unanswered=frames[2:]).says("solicitation", "fe80::3")


@case
def a_syn_is_accepted_refused_filtered_or_ignored():
    c = Capture().runs(20)
    syns = {port: ipv4(6, A, B, tcp(40000, port, SYN)) for port in (22, 80, 81, 988)}
    asked = [c.send(1, there(syn)) for syn in syns.values()]
    c.send(2, there(syns[988]))
    c.receive(1.1, back(ipv4(6, B, A, tcp(22, 40000, SYN | ACK, 5, 101))))
    c.receive(1.2, back(ipv4(6, B, A, tcp(22, 40000, RST | ACK, 6, 101))))
    refused = [c.receive(1.1, back(ipv4(6, B, A, tcp(80, 40000, RST | ACK, 0, 101)))),
               c.receive(1.1, unreachable(10, syns[81]))]
    Report(c).shows(refused=refused, unanswered=asked[3:]).says(
        "port 80 was refused: nothing listens", "port 81 was refused by a firewall", "port 988 got no")


@case
def a_closed_udp_port_unless_it_was_a_clients():
    c = Capture().runs(20)
    frames = [c.receive(1, unreachable(3, ipv4(17, A, B, struct.pack(">4H", 53, port, 8, 0))))
              for port in (111, 45000)]
    Report(c).shows(refused=frames[:1]).says("port 111")


run()
