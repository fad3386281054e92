#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Whose packets are whose, by the owners that a file tells of."""
from captures import *


def own(c, time, qp, pid, job, rank=0, user="alice", **more):
    c.event(time, "owner", lid=1, qp=qp, pid=pid, job=job, rank=rank, rank_known=1,
            uid=1000, uid_known=1, user=user, command="lmp", **more)


def sent_by(c, time, pid):
    c.send(time, psm(0xc3), marks=4)
    _, data, frame = c.items.pop()
    c.items.append((time, data[:28] + be(pid, 4) + data[32:], frame))


def counts(path, **wanted):
    """Of the file, and of a copy that holds only those packets."""
    for words, count in wanted.items():
        expression = words.replace("_", " ")
        tool("-r", path, "-w", "copy.erf", expression, stderr=subprocess.DEVNULL)
        for file in path, "copy.erf":
            same((words, int(tool("-r", file, "--count", expression))), (words, count))


@case
def peers_with_one_qp_number_are_told_apart():
    c = Capture()
    own(c, 0, 10, 100, 41, peer_lid=2, peer_qp=7)
    own(c, 0, 12, 200, 42, peer_lid=3, peer_qp=7)
    c.send(1, send(1))
    c.send(2, send(1, dlid=3))
    c.receive(3, ack(1, slid=3, qp=12))
    c.send(4, send(1, dlid=4))
    counts(c.save(), job_41=1, job_42=2, pid_200=2, user_alice=3, user_1000=3, user_bob=0)


@case
def a_filter_says_when_the_input_cannot_answer_it():
    def said(path, words):
        return subprocess.run([OPASNC, "-r", path, "--count", words], check=True,
                              capture_output=True, text=True).stderr
    c = Capture()
    c.receive(1, send(1, slid=2, dlid=1, qp=10))
    assert "does not say who owned" in said(c.save(), "pid 100")
    own(c, 0, 10, 100, 41, peer_lid=2, peer_qp=7)
    same(said(c.save(), "user bob"), "")
    tool("-r", c.save(), "--mask", "-w", "masked.erf", stderr=subprocess.DEVNULL)
    assert "give the uid" in said("masked.erf", "user alice")
    assert "filter" not in said("masked.erf", "user 1000")


@case
def a_qp_that_is_used_again_gets_nothing_of_its_former_peer():
    c = Capture()
    own(c, 0, 9, 100, 41, peer_lid=2, peer_qp=7)
    c.receive(1, ack(1))
    own(c, 2, 9, 200, 42, peer_lid=3, peer_qp=8)
    c.receive(3, ack(1))
    c.send(4, send(2))
    c.receive(5, ack(1, slid=3))
    counts(c.save(), job_41=1, job_42=1)


@case
def a_peers_qp_that_is_used_again_leads_to_the_new_owner():
    c = Capture()
    own(c, 0, 9, 100, 41, peer_lid=2, peer_qp=7)
    c.send(1, send(1))
    own(c, 2, 11, 200, 42, peer_lid=2, peer_qp=7)
    c.receive(3, ack(1))
    c.send(4, send(1))
    c.receive(5, ack(1, qp=11))
    c.send(6, send(2))
    counts(c.save(), job_41=2, job_42=3)


@case
def shares_of_a_context_and_senders_have_their_own_ranks():
    c = Capture()
    own(c, 0, 0x800003, 100, 41, rank=4)
    own(c, 0, 0x800103, 101, 41, rank=5)
    for qp in 0x800003, 0x800803, 0x800903:
        c.receive(1, psm(0xc1, slid=2, dlid=1, qp=qp), rcvtype=1)
    for pid in 101, 101, 100, 999:
        sent_by(c, 2, pid)
    counts(c.save(), rank_4=3, rank_5=3, job_41=6)


@case
def a_finding_has_its_job_and_rank():
    c = Capture()
    own(c, 0, 9, 100, 4711, rank=3, peer_lid=2, peer_qp=7)
    c.send(1, send(1))
    c.receive(1.001, ack(1, NAK_ACCESS))
    same([(f["kind"], f["job"], f["rank"]) for f in Report(c)["findings"]],
         [("nak", 4711, 3)])


@case
def a_name_stays_text_and_the_mask_removes_it():
    c = Capture()
    own(c, 0, 9, 100, 41, user='e\\x1b[2J"ve', peer_lid=2, peer_qp=7)
    c.send(1, send(1))
    assert "\x1b" not in tool("-r", c.save(), "-v")
    assert '[2J\\"ve' in tool("-r", c.path, "--json")
    assert "[2J" not in tool("-r", c.path, "--mask", "-v")
    tool("-r", c.path, "--mask", "-w", "masked.erf", stderr=subprocess.DEVNULL)
    masked = open("masked.erf", "rb").read()
    assert b"[2J" not in masked and b"lmp" not in masked
    counts("masked.erf", job_41=1)


run()
