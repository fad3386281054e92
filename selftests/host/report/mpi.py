#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""PSM2 and OPX, of which the tap sees the inbound packets and the large outbound ones."""
import collections
import random
import resource

from captures import *

TINY, EAGER, EXPTID, ACK, NAK, ERR_CHK, CONNECT, DISCONNECT = (
    0xc1, 0xc3, 0xc7, 0xc9, 0xca, 0xcc, 0xce, 0xd0)
SHORT, RTS, CTS, ERR_CHK_GEN = 0xc2, 0xc4, 0xc5, 0xcd
ALLREDUCE, BARRIER = -12, -16
CASES = os.environ["OPASNC_TOP"] + "/selftests/cases/"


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
    Report(c).shows(silent_peer=probes[:1]).says("came back", "after 8.7 s")


@case
def so_does_its_backlog():
    c = Capture(user=1).runs(1)
    probes = [hear(c, 0, ERR_CHK, 7, marks=BACKLOG) for _ in range(6)]
    report = Report(c).shows(doubts=["idle"], silent_peer=probes[:1])
    report.says("data before the capture began")
    same(sum(report["traffic"]["received"]["bins"]), 40)


def kinds(report):
    return sorted(finding["kind"] for finding in report["findings"])


def lines(capture, *args):
    return tool("-r", capture.save(), "-t", *args).splitlines()


def message(tag, rank, psn=0, comm=0, opcode=TINY, length=0, token=0, **link):
    """Ranks take contexts from 3 up, on nodes of 32."""
    header = struct.pack("<4Ii4I", 1 << 30 | psn, 0, rank % 4096 + 1 << 6, 0, tag, rank, comm, length, token)
    return packet(opcode, header, psn=psn, **{"qp": 0x800003, **link})


def opx(opcode, spare=0, psn=0, rank=0, rest=bytes(16), tag=0, payload=b""):
    header = struct.pack("<3I16sQ", 1 << 30, 0, rank, rest, tag)
    return packet(opcode, header, payload, qp=0x800003 | spare << 8, slid=2, dlid=1,
                  psn=psn << 24 | 7)


@case
def the_shared_faults():
    for name, wanted in (("psm2-two-windows", "silent-peer"), ("psm2-neighbour-rank", "silent-peer"),
                         ("psm2-connect", "unanswered"), ("eager-full", "receiver-overflow")):
        same(kinds(Report(CASES + name + ".erf.gz")), [wanted])
    same(tool("-r", CASES + "eager-full.erf.gz", "--count", "error"), "0\n")


@case
def a_straggler_a_pause_and_a_deadlock_in_one_job():
    report = Report(CASES + "mpi-whole-job")
    same(kinds(report), ["silent-peer", "straggler", "unmatched-send"])
    report.says("with ranks 2 and 3, came last to Allreduce", "by 3.0 s", "came back",
                "300000 bytes with tag 41 to rank 3 (pid 234)")
    same([f.get("rank") for f in report["findings"]], [3, 0, None])
    same(kinds(Report(CASES + "mpi-tag-mismatch")), ["silent-peer", "unmatched-send"])


@case
def a_connect_that_is_answered_late():
    c = Capture(user=1).runs(0, 10)
    for n in range(9):
        hear(c, 1 + n / 2, CONNECT)
    hear(c, 6, TINY)
    same(kinds(Report(c)), [])


@case
def a_stopped_rank_beside_one_that_acknowledges():
    def connect(context):
        return packet(0xcf, struct.pack("<3I", 1 << 30, 0, context << 6) + bytes(24),
                      struct.pack("<IIQ", 1, 9, 2 | context << 8 | 2 << 16) + bytes(144),
                      qp=0x800003, slid=2, dlid=1)
    c = Capture(user=1).runs(0, 10)
    for context in 3, 4:
        c.receive(1, connect(context), marks=POLLED)
    sent = [c.send(2, psm(EAGER, ackreq=1, qp=0x800000 + context)) for context in (3, 4)]
    hear(c, 2.1, ACK, index=4)
    Report(c).shows(doubts=None, silent_peer=sent[:1]).says("LID 2 context 3 went silent")
    hear(c, 7, ACK, index=3)
    Report(c).shows(doubts=None, silent_peer=sent[:1]).says("after 5.0 s")


@case
def an_offer_is_taken_if_its_grant_or_its_data_shows():
    def pair(**port):
        a, b = Capture(user=1).runs(0, 10), Capture("b", user=1, **port).runs(0, 10)
        offer = b.receive(1, message(41, 0, opcode=RTS, length=99999, token=7), marks=POLLED)
        return a, b, offer
    a, b, offer = pair()
    Report(a, b).shows(doubts=None, unmatched_send=[offer]).says("for 9.0 s")
    a.receive(2, message(0, 1, opcode=CTS, token=8, slid=2, dlid=1), marks=POLLED)
    Report(a, b).shows(doubts=None, unmatched_send=[offer])
    a.receive(3, message(0, 1, 1, opcode=CTS, token=7, slid=2, dlid=1), marks=POLLED)
    Report(a, b).shows(doubts=None)
    a, b, offer = pair()
    b.receive(9, psm(EXPTID, word0=1 << 26, index=1), marks=POLLED)
    Report(b).shows(doubts=None)
    same(kinds(Report(pair(filter="opcode 0xc4")[1])), [])


def allreduces(delay, first=lambda n: 0, rounds=6):
    """Two nodes of one rank. delay(n) is each one's time before round n."""
    nodes, now = [Capture(host, user=1).runs(0, 100) for host in "ab"], 1
    for n in range(rounds):
        for rank in 0, 1:
            nodes[1 - rank].receive(now + delay(n)[rank] + (rank != first(n)) / 1e4,
                                    message(ALLREDUCE, rank, n, slid=rank + 1, dlid=2 - rank),
                                    marks=POLLED)
        now += max(delay(n)) + .001
    return Report(*nodes)


@case
def only_the_same_rank_keeping_others_waiting_is_a_straggler():
    report = allreduces(lambda n: (1, 3)).says("rank 1 on ", "6 times, typically by 2.0 s")
    same([(f["kind"], f["rank"], f["operation"]) for f in report["findings"]],
         [("straggler", 1, "Allreduce")])
    same(kinds(allreduces(lambda n: (0, .2))), ["straggler"])
    for first in lambda n: 0, lambda n: 1, lambda n: n % 2:
        same(kinds(allreduces(lambda n: (5, 5), first)), [])
    same(kinds(allreduces(lambda n: (n % 2, 1 - n % 2))), [])
    same(kinds(allreduces(lambda n: (0, 9 * (n == 3)))), [])


def doubling(entries):
    """Messages of a recursive doubling that rank r enters at entries[r]: (time, from, to)."""
    ready, sent, bit = list(entries), [], 1
    while bit < len(ready):
        sent += [(ready[r], r, r ^ bit) for r in range(len(ready))]
        ready, bit = [max(ready[r], ready[r ^ bit]) + 2e-6 for r in range(len(ready))], 2 * bit
    return sent


def through_root(entries):
    others = range(1, len(entries))
    return [(entries[r], r, 0) for r in others] + [(max(entries) + 2e-6, 0, r) for r in others]


def collectives(delays, algorithm=doubling, per_node=1, start=0, seed=0, captured=None):
    """Eight calls. Each queue is polled up to 1 ms late, by a clock up to 2 ms out."""
    chance, count = random.Random(seed), len(delays) // per_node
    nodes = [Capture(f"cn{n}", user=1).runs(start, 100) for n in range(count)]
    skews, now, arrivals = [chance.random() / 500 for _ in nodes], 5, []
    for call in range(8):
        sent = algorithm([now + delay for delay in delays])
        now = max(sent)[0] + 1e-5
        arrivals += [(time + skews[to // per_node] + chance.random() / 1000, call, rank, to)
                     for time, rank, to in sent if rank // per_node != to // per_node]
    numbers = collections.Counter()
    for time, _, rank, to in sorted(arrivals):
        numbers[rank, to] += 1
        if time > start:
            nodes[to // per_node].receive(time, message(
                ALLREDUCE, rank, numbers[rank, to] - 1, slid=rank // per_node + 1,
                dlid=to // per_node + 1, qp=0x800003 + to % per_node), marks=POLLED)
    report = Report(*nodes[:captured])
    return ({f["slid"] - 1: f["count"] for f in report["findings"] if f["kind"] == "straggler"},
            [doubt["reason"] for doubt in report["cannot_tell"] if doubt["kind"] == "straggler"])


@case
def a_straggler_is_found_though_answers_seem_to_come_before_it():
    for seed in range(4):
        for ranks, per_node in (2, 1), (4, 2), (8, 1), (16, 4):
            for computing in 0, .3:
                delays = [computing + (rank == ranks - 1) for rank in range(ranks)]
                same(collectives(delays, per_node=per_node, seed=seed),
                     ({ranks // per_node - 1: 8}, []))


@case
def a_node_that_waits_is_no_straggler():
    for seed in range(4):
        for per_node in 1, 2:
            same(collectives([0, 0, 0, 0, 0, 1], through_root, per_node, seed=seed), ({}, []))
        same(collectives([0] * 4 + [1] * 12, per_node=4, seed=seed), ({}, []))
        same(collectives([0] * 15 + [1], per_node=4, seed=seed, captured=3), ({}, []))
    same(collectives([1, 0, 0, 0], through_root), ({0: 8}, []))


@case
def a_capture_that_begins_while_a_job_waits():
    same(collectives([.3] * 7 + [1.3], start=6.9), ({7: 6}, []))
    same(collectives([.3] * 3 + [1.3], start=6.9), ({3: 6}, []))
    same(collectives([.7, 2], start=8.2), ({}, ["midway"]))
    same(collectives([0, 2], start=8.2), ({}, ["midway"]))
    same(collectives([2, 2]), ({}, []))


@case
def earlier_messages_of_other_kinds_put_no_rank_behind():
    def behind(numbers):
        nodes = [Capture(f"cn{n}", user=1).runs(0, 10) for n in range(4)]
        for rank, seen in enumerate(numbers):
            for number in seen:
                nodes[rank ^ 1].receive(1, message(BARRIER, rank, number, slid=rank + 1,
                                                   dlid=(rank ^ 1) + 1), marks=BACKLOG)
        return {rank: row["behind"] for row in Report(*nodes)["ranks"]
                for rank in row["ranks"] if "behind" in row}
    same(behind([range(50, 60)] * 3 + [range(50, 59)]), {3: 1})
    same(behind([range(50, 60)] * 3 + [range(40, 50)]), {})
    same(behind([[20]] * 3 + [[19]]), {})


@case
def a_rank_that_ends_before_the_others():
    def job(ends, stops=(10, 10)):
        nodes = [Capture(host, user=1).runs(0, stop) for host, stop in zip("ab", stops)]
        for rank, c in enumerate(nodes):
            owner = dict(lid=rank + 1, qp="0x800003", pid=70 + rank, job=9, rank=rank, rank_known=1)
            c.event(.5, "owner", **owner)
            c.receive(1, message(ALLREDUCE, 1 - rank, slid=2 - rank, dlid=rank + 1), marks=POLLED)
            if ends[rank]:
                c.event(ends[rank], "owner", ended=1, **owner)
        return nodes
    Report(*job([0, 3])).says("rank 1 (pid 71) on LID 2 had ended", "rank 0 (pid 70) on LID 1 still")
    tool(*reading([c.save() for c in job([0, 3])]), "--headers", "-w", "copy.erf",
         stderr=subprocess.DEVNULL)
    same(kinds(Report("copy.erf")), ["silent-peer"])
    same(kinds(Report(*job([3.1, 3]))), [])
    same(kinds(Report(*job([0, 7], stops=(6, 10)))), [])


@case
def drops_at_a_full_queue_are_not_the_fabrics():
    a, b = Capture(user=1).runs(0, 10), Capture("b", user=1).runs(0, 10)
    for n in range(9):
        a.send(1 + n / 100, psm(EAGER, n))
        if n != 4:
            b.receive(1.001 + n / 100, psm(EAGER, n), marks=POLLED, rcvtype=1)
    same(kinds(Report(a, b)), ["lost-in-fabric"])
    b.event(2, "counter", name="RcvHdrOvr3", value=1, rise=1)
    same(kinds(Report(a, b)), ["receiver-overflow"])


@case
def a_layout_that_is_not_known_stays_raw():
    c = Capture()
    c.receive(1, message(0x500007, 1 << 28 | 0x1230, comm=3))
    c.receive(2, message(7, 1 << 28, comm=3))
    same([("MPI" in line, "tag 0x" in line) for line in lines(c)], [(False, True)] * 2)
    c.receive(3, message(BARRIER, 1 << 28 | 5 << 2, comm=3))
    assert "MPI Barrier in comm 5 from rank 3" in lines(c, "mpi.comm 5 and mpi.rank 3")[0]


@case
def opx_has_one_qp_its_own_psn_and_no_guessed_release():
    c = Capture()
    c.receive(1, opx(0xf7, psn=1, rest=b"abcdef" + b"\1\0" + bytes(8), payload=bytes(8)))
    c.receive(2, opx(0xf3, 4, psn=2, rank=6, tag=41))
    c.receive(3, opx(0xc6, 3))
    c.receive(4, opx(0xf7, 5, psn=2, rank=6, rest=bytes(6) + b"\1\0" + bytes(8), tag=42,
                     payload=bytes(8)))
    for how, first in ([], "MP_EAGER_NTH or EAGER"), (["--mask"], "MP_EAGER_NTH"):
        found = lines(c, *how, "qp 0x800003 and opx")
        assert f"OPX {first}, psn 1," in found[0], found
        assert "MPI tag 41 from rank 6, OPX INJECT, psn 2," in found[1], found
        assert "OPX NACK" in found[2], found
        assert "MPI tag 42 from rank 6, 13 bytes, OPX EAGER" in found[3], found
    same(lines(c, "psm or psm2.tag0"), [])
    same(kinds(Report(c)), ["nak", "retransmission"])


@case
def four_thousand_ranks_with_one_node_behind():
    nodes = [Capture(f"cn{n:03}", user=1) for n in range(128)]
    for n, node in enumerate(nodes):
        for local in range(32):
            for turn in range(3):
                for step in range(7):
                    peer = n ^ 1 << step
                    if turn < 2 or peer != 77:
                        node.receive(1, message(ALLREDUCE, 32 * peer + local, turn, slid=peer + 1,
                                                dlid=n + 1, qp=0x800003 + local), marks=BACKLOG)
    files = [node.runs(4).save() for node in nodes]
    same([(row["ranks"], row.get("behind")) for row in Report(*files)["ranks"]],
         [([*range(2464, 2496)], 1), ([*range(2464), *range(2496, 4096)], None)])
    assert "32 ranks 2464-2495 on " in screen(*files).split("odd ones first\n")[1].splitlines()[0]
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 1 << 20


run()
