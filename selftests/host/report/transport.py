#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Reliable connections."""
from captures import *


def burst(c, time, psns, direction=OUT, **link):
    return [c.packet(time + n / 1e5, send(psn, **link), direction)
            for n, psn in enumerate(psns)]


def read(psn, length):
    return packet(0x0c, reth(length=length), qp=7, psn=psn)


def respond(c, time, first, count, upto=None):
    for n in range(upto or count):
        opcode = 0x10 if count == 1 else 0x0d if n == 0 else 0x0f if n == count - 1 else 0x0e
        c.receive(time + n / 1e5, packet(opcode, b"" if opcode == 0x0e else aeth(), bytes(4096),
                                         slid=2, dlid=1, qp=9, psn=first + n))


@case
def a_nak_and_what_is_sent_again():
    for bypass in False, True:
        c = Capture().runs(10)
        burst(c, 1, range(100, 105), bypass=bypass)
        nak = c.receive(1.01, ack(102, NAK_SEQUENCE, bypass=bypass))
        again = burst(c, 1.02, range(102, 105), bypass=bypass)
        c.receive(1.03, ack(104, bypass=bypass))
        report = Report(c).shows(nak=[nak], retransmission=again).says("PSN sequence error")
        same([(f["slid"], f["dlid"], f["qp"]) for f in report["findings"]], [(2, 1, 9), (1, 2, 7)])


@case
def a_cost_that_the_receiver_cannot_see_is_not_called_zero():
    c = Capture().runs(10)
    burst(c, 1, (100, 101, 103, 104), IN)
    again = burst(c, 1.02, range(102, 105), IN)[1:]
    c.send(1.03, ack(104))
    assert Report(c).shows(retransmission=again)["findings"][0]["text"].endswith("packets again")


@case
def an_rnr_wait():
    c = Capture().runs(10)
    burst(c, 1, [5])
    wait = c.receive(1.01, ack(5, RNR))
    again = burst(c, 1.02, [5])
    c.receive(1.03, ack(5))
    Report(c).shows(rnr=[wait], retransmission=again).says("0.64 ms")


@case
def a_fatal_nak_is_an_answer():
    c = Capture().runs(10)
    burst(c, 1, [5])
    nak = c.receive(1.01, ack(5, NAK_ACCESS))
    Report(c).shows(nak=[nak]).says("remote access error")


@case
def findings_are_by_connection():
    c = Capture()
    for qp in 9, 10, 10:
        c.receive(1, ack(5, NAK_SEQUENCE, qp=qp))
    same([(f["qp"], f["count"]) for f in Report(c)["findings"]], [(10, 2), (9, 1)])


@case
def sequence_numbers_wrap_at_24_bits_or_31():
    for bits in 24, 31:
        psns = [n % (1 << bits) for n in range(-3, 3)]
        c = Capture().runs(10)
        burst(c, 1, psns)
        c.receive(1.1, ack(2))
        Report(c).shows()
        again = burst(c, 1.05, psns[1:])
        Report(c).shows(retransmission=again)


@case
def a_gap_or_a_change_of_order_proves_nothing():
    c = Capture().runs(10)
    burst(c, 1, [1, 2, 5, 4, 3, 6, 900], IN)
    c.send(1.1, ack(900))
    Report(c).shows()


@case
def a_qp_that_is_used_again_starts_afresh():
    c = Capture().runs(20)
    for time in 1, 5:
        burst(c, time, range(10))
        c.receive(time + .1, ack(9))
    Report(c).shows()


@case
def a_read_uses_a_psn_for_each_response():
    c = Capture().runs(10)
    for n, (psn, count) in enumerate([(0, 16), (16, 1), (17, 3)]):
        c.send(1 + n / 100, read(psn, count * 4096))
        respond(c, 1.001 + n / 100, psn, count)
    burst(c, 1.1, [20])
    c.receive(1.2, ack(20))
    Report(c).shows()


@case
def a_read_that_is_taken_up_again_halfway():
    c = Capture().runs(10)
    c.send(1, read(0, 65536))
    respond(c, 1.001, 0, 16, upto=12)
    again = c.send(1.1, read(12, 16384))
    Report(c).shows(retransmission=[again], stalled=[again])
    respond(c, 1.101, 12, 4)
    Report(c).shows(retransmission=[again])


@case
def a_transfer_that_stops_unacknowledged():
    c = Capture().runs(10)
    last = burst(c, 1, range(5))[-1]
    c.receive(1.01, ack(2))
    burst(c, 1, range(50, 55), qp=8)
    c.receive(1.01, ack(54, qp=10))
    c.receive(1.01, ack(4, slid=3))
    Report(c).shows(stalled=[last]).says("QP 0x7 stopped with PSN 4")


@case
def one_that_is_still_being_retried_at_the_end():
    c = Capture()
    tries = [c.send(n / 4, send(5)) for n in range(12)]
    Report(c).shows(stalled=tries[:1], retransmission=tries[1:])


@case
def the_end_loss_or_a_filter_may_hide_the_ack():
    for c, reason in ((Capture().runs(1.5), "edge"),
                      (Capture().runs(1.5, lost=1).runs(10), "capture-loss"),
                      (Capture(filter="opcode 4").runs(10), "filter")):
        burst(c, 1, range(5))
        Report(c).shows(doubts=[reason])


@case
def an_ack_can_be_stamped_before_its_request():
    c = Capture().runs(10)
    c.receive(1, ack(5))
    burst(c, 1.0002, [5])
    Report(c).shows()


@case
def no_ack_is_due_unless_it_is_asked_for():
    c = Capture().runs(10)
    burst(c, 1, range(5), ackreq=0)
    burst(c, 2, [1, 1, 2], opcode=0x24, qp=8)
    Report(c).shows()


@case
def connections_with_the_same_psns_do_not_stall_each_other():
    c = Capture().runs(10)
    for qp in range(10, 20):
        burst(c, 1, range(5), qp=qp)
        c.receive(1.1, ack(4, qp=qp + 100))
    Report(c).shows()


@case
def tid_rdma_acknowledges_what_went_before():
    c = Capture().runs(10)
    burst(c, 1, [5])
    c.send(1.1, packet(0xe0, lay(36, {32: be(7, 4)}), qp=0x800002, psn=6))
    nak = c.receive(1.2, packet(0xe7, lay(36, {8: aeth(NAK_SEQUENCE), 32: be(9, 4)}),
                                slid=2, dlid=1, qp=0x800002))
    Report(c).shows(nak=[nak]).says("QP 0x9")


@case
def a_damaged_packet_says_nothing_else():
    c = Capture().runs(10)
    damaged = [c.receive(1, ack(5, NAK_ACCESS, fecn=1), bits=ICRC_ERROR),
               c.receive(2, send(5), bits=ICRC_ERROR)]
    Report(c).shows(receive_error=damaged)


@case
def resends_are_told_whole_of_each_holder_of_a_lid():
    c = Capture().runs(10)
    for time, name in enumerate(["old", "new"], 1):
        c.event(time, "host", lid=2, name=name, guid=hex(time))
        c.send(time + 0.1, send(time))
        c.send(time + 0.1 + time / 10, send(time))
        c.receive(time + 0.4, ack(time))
    same([found["text"].partition(" to ")[2] for found in Report(c)["findings"]],
         ["old QP 0x7 sent packets again, which cost 100 ms",
          "new QP 0x7 sent packets again, which cost 200 ms"])


@case
def both_ends_in_one_capture_are_no_retransmission():
    c = Capture().runs(10).runs(10, interface=1)
    frames = []
    for n, (pkt, sender) in enumerate([(send(1), 0), (send(2), 0), (ack(2, RNR), 1),
                                       (send(2), 0), (ack(2), 1)]):
        frames.append(c.send(1 + n / 100, pkt, interface=sender))
        c.receive(1.001 + n / 100, pkt, interface=1 - sender)
    Report(c).shows(rnr=frames[2:3], retransmission=frames[3:4])


@case
def nor_are_two_captures_of_one_port():
    captures = [Capture(path="1.erf"), Capture(path="2.erf", clock=1e-7)]
    for c in captures:
        burst(c.runs(10), 1, range(5))
        c.receive(1.1, ack(4))
    Report(*captures).shows()


run()
