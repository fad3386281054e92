#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What findings say of a connection: its ends, its service and the cause."""
from captures import *

REQ, REJ, REP = 0x10, 0x12, 0x13


def cm(attr, pieces, **link):
    return mad_packet(mad(0x07, SEND, attr, lay(232, pieces), version=1), **link)


def request(c, time, port, retries=7):
    return c.send(time, cm(REQ, {0: be(time, 4), 8: be(0x1060000 | port, 8), 32: be(9, 3),
                                 47: be(retries, 1), 141: b"\x40", 156: bytes([10, 0, 0, 1]),
                                 172: bytes([10, 0, 0, 2])}))


def connect(c, time, port, **options):
    request(c, time, port, **options)
    c.receive(time + .01, cm(REP, {4: be(time, 4), 12: be(7, 3)}, slid=2, dlid=1))


def reject(c, time, port, private):
    request(c, time, port)
    return c.receive(time + .01, cm(REJ, {4: be(time, 4), 10: be(28, 2), 84: private}, slid=2, dlid=1))


@case
def the_handshake_gives_the_service_the_addresses_and_the_retries():
    c = Capture().runs(10)
    connect(c, 1, 4420, retries=2)
    tries = [c.send(2 + n / 10, send(5)) for n in range(3)]
    Report(c).shows(retry_exceeded=tries[:1], retransmission=tries[1:]).says(
        "NVMe (port 4420)", "10.0.0.1", "10.0.0.2", "QP 0x9", "QP 0x7", "3 tries of PSN 5")


@case
def the_receivers_capture_shows_that_it_did_answer():
    a, b = Capture("a").runs(0, 10), Capture("b").runs(0, 10)
    for n in range(8):
        a.send(2 + n / 10, send(5))
        b.receive(2.001 + n / 10, send(5))
        b.send(2.002 + n / 10, ack(5))
    report = Report(a, b).says("acknowledged it, but")
    same([(f["kind"], f["slid"]) for f in report["findings"][:2]],
         [("lost-in-fabric", 2), ("retry-exceeded", 1)])


@case
def a_few_tries_are_only_a_stall():
    c = Capture().runs(10)
    tries = [c.send(2 + n / 10, send(5)) for n in range(3)]
    Report(c).shows(stalled=tries[:1], retransmission=tries[1:]).says("after 3 tries")


@case
def a_receiver_without_buffers_uses_up_no_retries():
    c = Capture().runs(10)
    tries = [c.send(2 + n / 10, send(5)) for n in range(8)]
    waits = [c.receive(2.01 + n / 10, ack(5, RNR)) for n in range(8)]
    Report(c).shows(stalled=tries[:1], retransmission=tries[1:], rnr=waits).says(
        "since LID 2 had no receive buffer")


@case
def a_failure_is_not_forgotten_when_its_qp_is_used_again():
    for psn in 0, 5000:
        c = Capture().runs(20)
        tries = [c.send(2 + n / 10, send(0)) for n in range(8)]
        c.send(9, send(psn))
        c.receive(9.1, ack(psn))
        Report(c).shows(retry_exceeded=tries[:1], retransmission=tries[1:])


@case
def a_new_connection_may_use_the_same_psns_at_once():
    c = Capture().runs(10)
    for time in 1, 2:
        connect(c, time, 987)
        c.send(1.5 + time * .3, send(0))
        c.receive(1.51 + time * .3, ack(0))
    Report(c).shows()


@case
def a_resend_that_was_needed_is_not_called_needless():
    c = Capture().runs(10)
    c.send(1, send(5))
    again = c.send(1.5, send(5))
    c.receive(1.51, ack(5))
    assert Report(c).shows(retransmission=[again])["findings"][0]["text"].endswith("cost 500 ms")


@case
def a_program_that_refuses_gives_its_own_code():
    c = Capture().runs(10)
    lustre = be(0x911be90b, 4) + be(0x1200, 2)
    frames = [reject(c, 1, 4420, bytes([0, 0, 3, 0])), reject(c, 2, 4420, bytes([0, 0, 6, 0])),
              reject(c, 3, 987, lustre + b"\x07"), reject(c, 4, 1234, be(0xbad, 4))]
    reject(c, 5, 987, lustre + b"\x01")  # both ends connected at once
    report = Report(c).shows(refused=frames).says(
        "invalid queue id", "no resources", "queue depths differ", "0xbad", "reason 28")
    same(len(report["findings"]), 4)


@case
def a_request_that_is_ignored_names_its_service():
    c = Capture().runs(10)
    ignored = request(c, 1, 987)
    Report(c).shows(unanswered=[ignored]).says("port 987 (Lustre)")


run()
