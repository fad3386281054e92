#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The traffic figures, the screen, and input that makes no sense."""
import random

from captures import *


def steady():
    """1,000 bytes a second go out for 100 s, and 500 come in."""
    c = Capture()
    for n in range(101):
        c.send(n, packet(0x24, payload=bytes(976), psn=n, qp=7, sc=17), lost=n == 50)
        c.receive(n, packet(0x64, deth(1, 9), bytes(468), slid=3, dlid=1, qp=8))
    return c


@case
def rates_mix_and_conversations():
    traffic = Report(steady()).shows()["traffic"]
    same((traffic["packets"], traffic["capture_lost"]), (202, 1))
    same((traffic["sent"]["bits_per_second"], sum(traffic["sent"]["bins"])), (8080, 101000))
    same([(p["protocol"], p["bytes"]) for p in traffic["protocols"]], [("UC", 101000), ("UD", 50500)])
    same([(lane["sc"], lane["packets"]) for lane in traffic["lanes"]], [(0, 101), (17, 101)])
    same([(c["slid"], c["qp"], c["bytes"]) for c in traffic["conversations"]],
         [(1, 7, 101000), (3, 8, 50500)])


@case
def rates_leave_out_the_time_between_captures():
    captures = [Capture(path="1.erf"), Capture(path="2.erf")]
    for start, c in zip((0, 1000), captures):
        c.event(start, "counts")
        c.send(start + 1, packet(0x24, payload=bytes(976), psn=start))
        c.event(start + 10, "counts", final=1)
    same(Report(*captures)["traffic"]["sent"]["bits_per_second"], 800)


@case
def the_captures_loss_stands_beside_every_rate():
    c = steady()
    c.event(100, "counts", lost=1, final=1)
    rates = [line for line in screen(c).splitlines() if "b/s" in line]
    same(["capture lost 1 " in line for line in rates], [True, True])
    assert "8.08 kb/s" in rates[0], rates


@case
def a_conversation_seen_at_both_ends_counts_once():
    c = Capture()
    c.send(1, send(1))
    c.receive(1.1, send(1), interface=1)
    same([c["packets"] for c in Report(c)["traffic"]["conversations"]], [1])


@case
def very_many_findings_fit_on_a_screen_and_none_is_uncounted():
    c = steady()
    for qp in range(2, 3002):
        c.receive(1, ack(5, NAK_ACCESS, qp=qp))
    for attr in range(600):
        c.send(2, mad_packet(smp(GET, attr, tid=attr)))
        c.receive(3, mad_packet(smp(GET_RESP, attr, tid=attr, status=12), slid=2, dlid=1))
    c.receive(4, send(1), bits=ICRC_ERROR)
    lines = screen(c).splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 80, lines
    same((lines[0], lines[1].split()[:2]), ("Findings", ["1", "receive-error"]))
    assert any("mad-status" in line for line in lines), lines
    report = Report(c)
    same(sum(f["count"] for f in report["findings"] if f["kind"] == "nak"), 3000)
    same(len(report["latency"]) + report["latency_left_out"], 600)


@case
def names_from_a_file_stay_text():
    name = 'x\x1b[2J"%s'
    c, other = Capture(name, path="\x1b.erf"), Capture("b").runs(2)
    c.event(1, "counter", name=name, rise=1)
    c.receive(1, send(1), bits=ICRC_ERROR)
    assert "\x1b" not in screen(c, other)
    same(Report(c, other)["findings"][0]["host"], name)


@case
def an_empty_capture():
    write("empty.erf", [])
    same(Report("empty.erf").shows()["traffic"]["packets"], 0)
    assert screen("empty.erf").startswith("Findings: cannot rule any out: there are no packets")
    same(Report("empty.erf")["traffic"]["capture_lost"], None)


@case
def only_a_whole_capture_gets_an_all_clear():
    for counts, lost, caveats, words in [
            (dict(final=1), 0, [], "Findings: none\n"),
            (dict(final=1, lost=48), 48, ["capture-loss"], "lost packets (96%)"),
            (dict(final=1, filtered=1), 0, ["filter"], "was filtered"),
            (dict(final=1, captured=3), 0, ["missing-packets"], "may be missing"),
            (dict(lost=2), 2, ["capture-loss", "unknown-loss"], "lost at least 2"),
            ({}, None, ["unknown-loss"], "capture loss unknown")]:
        c = Capture().runs(1, 2)
        c.event(3, "counts", **counts)
        report, text = Report(c), screen(c)
        same((report["incomplete"], report["traffic"]["capture_lost"],
              report["ports"][0]["capture_lost"]), (caveats, lost, lost))
        assert words in text and ("none" in text) == (not caveats), text


@case
def a_file_without_its_counts_blames_nobody():
    for counted in True, False:
        a, b = Capture("a", version="0.1.0"), Capture("b", version="0.1.0")
        frames = [a.send(5 + n / 100, send(n, ackreq=0, opcode=0x24)) for n in range(9)]
        for n in 0, 1, 2, 3, 5, 6, 7, 8:
            b.receive(5.0001 + n / 100, send(n, ackreq=0, opcode=0x24))
        for c in a.runs(0, 10), b.runs(0, 10):
            if counted:
                c.event(10, "counts", final=1)
        if counted:
            Report(a, b).shows(lost_in_fabric=[frames[4]])
        else:
            Report(a, b).shows(doubts=["uncounted"])


@case
def a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run([OPASNC, *reading([steady()]), "--report"], stdout=full,
                                stderr=subprocess.PIPE)
    same((result.returncode, b"No space" in result.stderr), (1, True))


@case
def packets_and_times_that_make_no_sense():
    noise = random.Random(7)
    seeds = [send(1), ack(1, RNR), packet(0x0c, reth(length=2**32 - 1)), psm(0xcc), psm(0xc3),
             mad_packet(smp(GET, 1, path=[1] * 63)), mad_packet(sa(GET_TABLE, 1, segment=rmpp(1, 7))),
             mad_packet(mad(7, SEND, 0x12, version=1), bypass=True), send(1, bypass=True)]
    captures = [Capture("a").runs(*range(20)), Capture("b").runs(*range(20))]
    for n in range(20000):
        seed = noise.choice(seeds)
        data = bytearray(seed.data)
        for _ in range(noise.randrange(3)):
            data[noise.randrange(min(len(data), 64))] = noise.randrange(256)
        for c in captures:
            c.packet(20 + n / 100, seed._replace(data=bytes(data)), noise.choice([OUT, IN]),
                     snap=noise.choice([None, None, 8 * noise.randrange(9)]),
                     lost=noise.random() < .05, marks=noise.choice([0, POLLED, BACKLOG]))
    same(Report(*captures)["traffic"]["packets"], 40040)
    for c in captures:
        c.items[20:] = [(time, noise.randbytes(8) + data[8:], frame)
                        for time, data, frame in c.items[20:]]
    Report(*captures)
    screen(*captures)


run()
