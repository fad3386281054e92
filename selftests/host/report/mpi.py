#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""PSM2, of which the tap sees the inbound packets and the large outbound ones."""
from captures import *

TINY, EAGER, EXPTID, ACK, NAK, ERR_CHK, CONNECT, DISCONNECT = (
    0xc1, 0xc3, 0xc7, 0xc9, 0xca, 0xcc, 0xce, 0xd0)
OPX_INJECT = 0xf0


def hear(c, time, opcode, psn=0, marks=POLLED, **more):
    return c.receive(time, psm(opcode, psn, **{"slid": 2, "dlid": 1, **more}),
                     marks=marks, rcvtype=1)


def job(**port):
    c = Capture(**{"user": 1, **port}).runs(0, 10)
    hear(c, .5, CONNECT)
    return c


@case
def a_healthy_job_whose_acks_are_unseen():
    c = job()
    for n in range(20):
        hear(c, 1 + n / 100, TINY, n, ackreq=1)
    c.send(2, psm(EAGER, 0, ackreq=1))
    hear(c, 2.1, ACK)
    hear(c, 2.2, ACK)
    hear(c, 2.3, ERR_CHK, 19)
    hear(c, 3, DISCONNECT)
    Report(c).shows()


@case
def naks_and_retransmissions():
    c = job()
    c.send(1, psm(EAGER, 7))
    nak = hear(c, 1.1, NAK)
    again = c.send(1.2, psm(EAGER, 7))
    hear(c, 3, DISCONNECT)
    Report(c).shows(nak=[nak], retransmission=[again])


@case
def other_senders_and_expected_flows_use_the_same_psns():
    c = job()
    for index in 5, 6:
        hear(c, 1, TINY, 0, index=index)
        c.send(1, psm(EXPTID, 0, word0=1 << 26))
    hear(c, 3, DISCONNECT)
    Report(c).shows()


@case
def opx_is_not_taken_for_psm2():
    c = Capture(user=1).runs(10)
    for time in 1, 1.1:
        hear(c, time, 0xc5)
        hear(c, time, OPX_INJECT)
        c.send(time + .2, psm(0xc2, ackreq=1))
    Report(c).shows()


@case
def a_peer_that_leaves_data_unacknowledged():
    c = job()
    hear(c, 9, TINY, slid=3)
    sent = c.send(2, psm(EAGER, ackreq=1))
    os.environ["TZ"] = "UTC"
    Report(c).shows(silent_peer=[sent]).says("LID 2 went silent by 22:13:22.000")


@case
def unless_its_ack_could_not_be_seen():
    c = Capture().runs(0, 10)
    c.send(2, psm(EXPTID, word0=1 << 26, ackreq=1))
    Report(c).shows(doubts=["unseen"])
    for c, reason in (job(filter="outbound"), "filter"), (job().runs(9, lost=1), "capture-loss"):
        c.send(2, psm(EAGER, ackreq=1))
        Report(c).shows(doubts=[reason])


@case
def or_came_from_another_of_its_lids():
    c = job()
    c.send(2, psm(EAGER, ackreq=1))
    hear(c, 9, ACK, slid=3, dlid=4)
    Report(c).shows(doubts=["ambiguous"])


@case
def a_quiet_peer_may_only_be_idle():
    c = job()
    last = hear(c, 2, TINY)
    report = Report(c).shows(doubts=["idle"]).says("from LID 2")
    same(report["cannot_tell"][0]["frames"], [last.number])


@case
def the_silent_node_itself_sees_the_probes():
    c = job()
    hear(c, 1, TINY, 7)
    probes = [hear(c, 1.2 + n * .64, ERR_CHK, 7) for n in range(14)]
    Report(c).shows(silent_peer=probes[:1]).says("LID 1 context 3 stopped", "14 times")
    hear(c, 9.9, TINY, 8)
    Report(c).shows()


@case
def so_does_its_backlog():
    c = Capture(user=1).runs(1)
    probes = [hear(c, 0, ERR_CHK, 7, marks=BACKLOG) for _ in range(6)]
    report = Report(c).shows(doubts=["idle"], silent_peer=probes[:1])
    report.says("data before the capture began")
    same(sum(report["traffic"]["received"]["bins"]), 40)


run()
