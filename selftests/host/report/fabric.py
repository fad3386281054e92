#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Several nodes: their clocks, and the packets lost between them."""
import random

from captures import *

TRIP = 2e-6
CHOSEN = {3, 20, 21, 22, 57, 120, 198}


def datagram(psn, **link):
    return packet(0x64, deth(1, 9), bytes(40), psn=psn, **{"qp": 8, **link})


def stream(a, b, dropped=(), make=datagram, start=0, count=200, step=.001, delay=TRIP, **options):
    """Returns the frames of those that are dropped."""
    frames = []
    for n in range(count):
        frame = a.send(start + n * step, make(n))
        if n in dropped:
            frames.append(frame)
        else:
            b.receive(start + n * step + delay, make(n), **options)
    return frames


def back(psn):
    return datagram(psn, slid=2, dlid=1)


def nodes(clock=5, **port):
    """Two, which packets have gone between both ways."""
    a, b = Capture("a"), Capture("b", clock, **port)
    stream(b, a, make=back, start=-.05, count=5)
    return a, b


@case
def seven_dropped_packets_and_a_clock_that_is_off():
    for clock in 5, -5, 0, 3e-4, -86400:
        a, b = nodes(clock)
        lost = stream(a, b, CHOSEN)
        report = Report(a, b).shows(lost_in_fabric=lost)
        near(report.offsets()["b"], clock, 1e-8)
        finding, = report["findings"]
        same((finding["host"], finding["receiver"]["host"], finding["slid"], finding["dlid"],
              finding["files"][0]["name"]), ("a", "b", 1, 2, "a.erf"))


@case
def align_makes_no_difference_but_to_the_clocks():
    a, b = nodes()
    lost = stream(a, b, CHOSEN)
    near(Report(a, b, args=["--align"]).shows(lost_in_fabric=lost).offsets()["b"], 0, 1e-8)


@case
def nor_does_merging_first():
    a, b = nodes()
    stream(a, b, CHOSEN)
    tool(*reading([a, b]), "-w", "both.erf")
    report = Report("both.erf")
    near(report.offsets()["b"], 5, 1e-8)
    psns = {frame: int.from_bytes(data[16:20], "big") for frame, _, _, data, _ in read("both.erf")}
    same({psns[frame] for frame in report["findings"][0]["frames"]}, CHOSEN)


@case
def queues_and_polling_do_not_move_the_estimate():
    jitter = random.Random(1)
    a, b = nodes()
    for n in range(300):
        a.send(n / 10, datagram(n))
        b.receive(n / 10 + TRIP + (n != 77) * jitter.uniform(0, .05), datagram(n), marks=POLLED)
    near(Report(a, b).shows().offsets()["b"], 5, 1e-8)


@case
def the_backlog_has_arrived_but_dates_nothing():
    a, b = nodes()
    stream(a, b, count=3, start=2, make=lambda n: datagram(n + 100))
    for n in range(50):
        a.send(-9 + n / 100, datagram(n))
        b.receive(-.06, datagram(n), marks=BACKLOG)
    near(Report(a, b).shows().offsets()["b"], 5, 1e-8)


@case
def a_chance_likeness_does_not_set_the_clock():
    a, b = nodes()
    stream(a, b, count=9)
    a.send(100, datagram(1000))
    b.receive(-100, datagram(1000))
    near(Report(a, b).shows().offsets()["b"], 5, 1e-8)


@case
def offsets_carry_over_through_other_nodes():
    a, b = nodes()
    stream(a, b, count=5)
    c, d = Capture("c", -2), Capture("d", 9).runs(0)
    stream(b, c, make=lambda n: datagram(n, slid=2, dlid=3), count=5)
    report = Report(a, b, c, d).shows()
    near(report.offsets()["c"], -2, 2 * TRIP)
    same({p["host"]: p["clock"]["reference"]["host"] for p in report["ports"]},
         {"a": "a", "b": "a", "c": "a", "d": "d"})
    assert "d hfi1_0: cannot tell" in screen(a, b, c, d)


@case
def switches_change_lanes_marks_and_directed_routes():
    a, b = nodes()
    marked = []
    for n in range(20):
        a.send(n, datagram(n, sc=1))
        marked.append(b.receive(n + TRIP, datagram(n, sc=18, fecn=1)))
        data = bytearray(smp(SEND, 0x11, path=[1, 4], tid=n))
        frame = a.send(n, mad_packet(bytes(data), dlid=0xffff, psn=n))
        data[6], data[105] = 2, 7
        if n == 9:
            lost = frame
        else:
            b.receive(n + TRIP, mad_packet(bytes(data), slid=0xffff, dlid=0xffff))
        a.send(n, mad_packet(smp(SEND, 0x11, path=[1, 5], tid=n + 100), dlid=0xffff))
    Report(a, b).shows(congestion=marked, lost_in_fabric=[lost])


@case
def the_dropped_copy_is_named_and_not_its_retransmission():
    for dropped in [0], [1], [0, 1], [2]:
        a, b = nodes()
        stream(a, b, make=lambda n: send(n, ackreq=0), count=5)
        lost = stream(a, b, dropped, lambda n: send(5, ackreq=0), start=.01, count=3, step=2e-5)
        stream(a, b, make=lambda n: send(6, ackreq=0), start=.02, count=1)
        finding = Report(a, b)["findings"][0]
        same((finding["kind"], finding["frames"]), ("lost-in-fabric", [f.number for f in lost]))


@case
def captures_begin_and_end_at_different_times():
    a, b = nodes()
    a.items.clear()
    b.items.clear()
    stream(a, b, {*range(50), *range(150, 200)})
    Report(a, b).shows(doubts=["edge"])


@case
def the_counts_can_show_that_a_quiet_port_was_watched():
    for seen in 193, 200:
        a, b = Capture("a"), Capture("b", 5)
        lost = stream(a, b, range(7))
        b.event(-1, "counts")
        b.event(1, "counts", seen_in=seen, captured=seen, final=1)
        Report(a, b).shows(**({"lost_in_fabric": lost} if seen == 193 else {"doubts": ["edge"]}))


@case
def also_when_all_packets_are_alike():
    for count in 12, 200:
        a, b = nodes()
        b.items.clear()
        stream(a, b, start=.0025, count=3, step=1e-4)
        stream(a, b, {0, 1, count - 2, count - 1}, lambda n: packet(0x80), count=count, delay=.0015)
        Report(a, b).shows(doubts=None)


@case
def a_packet_overtaken_at_the_end_is_not_lost():
    a, b = nodes()
    stream(a, b, {4}, count=5)
    stream(a, b, make=lambda n: datagram(n, qp=11), start=.1, count=5)
    Report(a, b).shows(doubts=["edge"])


@case
def a_link_that_goes_dead():
    a, b = nodes()
    lost = stream(a, b.runs(5), range(190, 200))
    Report(a, b).shows(lost_in_fabric=lost)


@case
def one_that_is_dead_one_way_from_the_start():
    a, b = nodes()
    lost = stream(a, b.runs(5), range(200))
    Report(a, b).shows(lost_in_fabric=lost)


@case
def the_receivers_own_loss_is_not_the_fabrics():
    a, b = nodes()
    lost = stream(a, b, {20, 57})[:1]
    Report(a, b.runs(.0571, lost=1)).shows(doubts=["capture-loss"], lost_in_fabric=lost)
    a, b = nodes()
    lost = stream(a, b, {20, 57}, step=.1)[:1]
    b.loss(9, 5.7, 5.7, 1)
    Report(a, b).shows(doubts=["capture-loss"], lost_in_fabric=lost)
    Report(a, b, args=["--align"]).shows(doubts=["capture-loss"], lost_in_fabric=lost)


@case
def nor_is_the_senders():
    a, b = nodes()
    stream(a, b)
    del a.items[50:60]
    Report(a, b).shows()


@case
def nor_what_the_receiver_filtered_out():
    a, b = nodes(filter="psn != 20")
    stream(a, b, {20})
    Report(a, b).shows(doubts=["filter"])


@case
def snap_lengths_may_differ():
    def mixed(n):
        return mad_packet(smp(SEND, 0x11, tid=n)) if n % 2 else datagram(n)

    a, b = nodes(snap=56)
    lost = stream(a, b, {20, 57}, mixed)
    Report(a, b).shows(lost_in_fabric=lost)
    a, b = nodes(snap=32)
    stream(a, b.runs(5), (), mixed)
    Report(a, b).shows(doubts=["snap-length"])


@case
def a_damaged_packet_has_arrived():
    a, b = nodes()
    stream(a, b, {20})
    damaged = b.receive(.020002, datagram(20), bits=ICRC_ERROR)
    Report(a, b).shows(receive_error=[damaged])


@case
def packets_for_other_nodes_are_not_missed():
    a, b = nodes()
    stream(a, b.runs(5))
    for dlid in 3, 0xc001:
        stream(a, b, range(1, 200) if dlid > 3 else range(200), lambda n: datagram(n, dlid=dlid))
    Report(a, b).shows()


@case
def nor_those_for_the_same_lid_on_another_fabric():
    a, b = nodes()
    stream(a, b.runs(5))
    for n in range(9):
        a.send(n / 100, datagram(n + 5000), interface=1)
    Report(a, b).shows()


@case
def packets_that_the_tap_cannot_see():
    for make in lambda n: psm(0xc3, n), lambda n: psm(0xc7, n, word0=1 << 29 | 1 << 26):
        a, b = nodes()
        stream(a, b.runs(5))
        stream(a, b, range(200), make)
        Report(a, b).shows(doubts=["unseen"])


@case
def a_job_that_is_seen_loses_packets_until_it_ends():
    a, b = nodes(user=1)
    lost = stream(a, b.runs(5), {20, 198, 199}, lambda n: psm(0xc3, n), marks=POLLED, rcvtype=1)
    Report(a, b).shows(doubts=["unseen"], lost_in_fabric=lost[:1])


@case
def both_ends_in_one_capture_share_a_clock():
    c = Capture()
    for n in range(20):
        frame = c.send(n, datagram(n))
        if n == 9:
            lost = frame
        else:
            c.receive(n + .01, datagram(n), interface=1)
    same([p["clock"]["offset"] for p in Report(c).shows(lost_in_fabric=[lost])["ports"]], [0, 0])
    assert "Clocks" not in screen(c)


@case
def a_dead_link_is_found_by_lids_alone():
    a, b = Capture("a", lid=1), Capture("b", lid=2).runs(-5, 5)
    lost = stream(a, b, range(9), count=9)
    Report(a, b).shows(lost_in_fabric=lost)
    a.receive(1, back(1))  # from another holder of LID 2
    Report(a, b).shows()


@case
def even_if_the_receiver_has_no_packet_at_all():
    a, b = Capture("a", lid=1), Capture("b", lid=2)
    b.event(-5, "counts")
    b.event(5, "counts", final=1)
    lost = stream(a, b, range(9), count=9)
    Report(a, b).shows(lost_in_fabric=lost)


@case
def a_lid_is_followed_to_its_next_port():
    a, b, c = Capture("a", lid=1), Capture("b", lid=2).runs(30), Capture("c", lid=3).runs(-1, 30)
    lost = stream(a, b, {20})
    b.event(10, "state", logical=4, lid=7)
    c.event(10, "state", logical=4, lid=2)
    lost += stream(a, c, {57}, lambda n: datagram(n + 1000), start=20)
    report = Report(a, b, c).shows(lost_in_fabric=lost)
    same([f["receiver"]["host"] for f in report["findings"]], ["b", "c"])


@case
def a_drop_among_jobs_that_send_the_same_packets():
    for jobs, clock in (3, 0), (10, 5), (100, 0), (100, .01):
        a, b = Capture("a").runs(-9, 400), Capture("b", clock).runs(-9, 400)
        lost = []
        for job in range(jobs):
            lost += stream(a, b, {7} if job == jobs // 2 else (),
                           send, start=3 * job, count=20)
            stream(b, a, (), lambda _: ack(19), start=3 * job + .1, count=1)
        Report(a, b).shows(lost_in_fabric=lost)


def both_ways(clock_at, dropped=()):
    """A minute of packets, while the clock of b is clock_at(time) ahead."""
    a, b = Capture("a"), Capture("b")
    lost = []
    for n in range(600):
        ahead = clock_at(n / 10)
        lost += stream(a, b, {0} if n in dropped else (), lambda _: datagram(n),
                       start=n / 10, count=1, delay=TRIP + ahead)
        stream(b, a, (), lambda _: back(n), start=n / 10 + .01 + ahead, count=1, delay=TRIP - ahead)
    report = Report(a, b).shows(lost_in_fabric=lost) if lost else Report(a, b).shows()
    return report["ports"][1]["clock"]


@case
def a_clock_that_steps():
    for size, when in (5, 30), (.2, 10), (-.05, 45):
        clock = both_ways(lambda time: 1 + size * (time >= when), {50, 500})
        step, = clock["steps"]
        near(step["size"], size, 1e-5)
        near(clock["offset"], 1, 1e-5)
        assert step["after"] <= EPOCH + when <= step["before"] <= step["after"] + 8, step
        same(clock["drift"], 0)


@case
def a_clock_that_drifts():
    for rate in 50e-6, -400e-6, 0:
        clock = both_ways(lambda time: 1 + rate * time, {50, 500})
        near(clock["drift"], rate, abs(rate) / 20)
        same(clock["steps"], [])


@case
def a_thousand_nodes():
    os.mkdir("all")
    ring = [Capture(f"n{n}" if n else "a", n / 8, path=f"all/{n}.erf") for n in range(1000)]
    for n in range(999):
        lost = stream(ring[n], ring[n + 1], {1} if n == 998 else (),
                      lambda psn: datagram(psn, slid=n + 1, dlid=n + 2), count=3)
        stream(ring[n + 1], ring[n], (), lambda psn: datagram(psn, slid=n + 2, dlid=n + 1), count=1)
    for capture in ring:
        capture.save()
    near(Report("all").shows(lost_in_fabric=lost).offsets()["n999"], 999 / 8, 1e-6)
    assert len(screen("all").splitlines()) < 30


@case
def runs_of_middles_are_reported_as_their_packets_are():
    """A limit makes the tool take each packet alone."""
    a, b = Capture("a").runs(0, 10), Capture("b", clock=0.5).runs(0, 10)
    frames = []
    for psn in range(200):
        pkt = packet(0x07 + (psn % 40 == 39), b"", bytes(256), qp=7, psn=psn, ackreq=psn % 40 == 39)
        frames.append(a.send(1 + psn / 300, pkt, snap=24))
        if psn != 101:
            b.receive(1.001 + psn / 300, pkt, snap=24)
    in_runs, alone = (tool(*reading([a, b]), "--report", "--json", *more) for more in ([], ["-c", "999"]))
    same(in_runs, alone)
    lost = json.loads(in_runs)["findings"][0]
    same((lost["kind"], lost["frames"]), ("lost-in-fabric", [frames[101].number]))


run()
