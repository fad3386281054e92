#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What the subnet manager's own node sees: requests, traps and sweeps."""
from captures import *

NODE, PORT, PATH, GROUP = 0x11, 0x15, 0x35, 0x38


def queries(count, rate):
    c = Capture()
    for n in range(count):
        lid = 77 if n % 4 == 0 else 100 + n % 200
        record = path_record(dgid="fe80::dead")
        c.receive(n / rate, mad_packet(sa(GET, PATH, record, tid=n), slid=lid, dlid=1))
        c.send(n / rate, mad_packet(sa(GET_RESP, PATH, record, tid=n), dlid=lid))
    return Report(c)


@case
def a_flood_names_who_asks_for_what():
    report = queries(3000, 1000).says("3000 requests", "fe80::dead", "LID 77 sent 25%")
    same([(f["kind"], f["slid"]) for f in report["findings"]], [("request-flood", 77)])
    same([report["askers"][0][key] for key in ("slid", "request", "count")],
         [77, "SA Get(PathRecord)", 750])


@case
def a_short_burst_or_a_steady_trickle_is_none():
    queries(1000, 5000).shows()
    queries(2000, 100).shows()


@case
def failures_are_by_group_but_silence_is_one_finding():
    c = Capture().runs(20)
    refused, ignored = [], []
    for n, group in enumerate(["ff12:401b:8001::ffff:ffff", "ff12:601b:8001::2"]):
        join = lay(56, {0: gid(group), 48: be(1, 1)})
        c.send(1, mad_packet(sa(SET, GROUP, join, tid=n)))
        refused.append(c.receive(1.1, mad_packet(sa(GET_RESP, GROUP, tid=n, status=0x200), slid=2, dlid=1)))
        ignored.append(c.send(2, mad_packet(sa(SET, GROUP, join, tid=n + 9))))
    same(len(Report(c).shows(mad_status=refused, unanswered=ignored)["findings"]), 3)


def trap(c, time, number, details):
    notice = lay(96, {0: b"\x81", 4: be(number, 2), 8: be(5, 4), **details})
    c.send(time + .001, mad_packet(smp(0x07, 2, notice, tid=time), dlid=5))
    return c.receive(time, mad_packet(smp(TRAP, 2, notice, tid=time), slid=5, dlid=1))


@case
def a_trap_tells_its_port_or_its_key_and_sender():
    c = Capture().runs(20)
    frames = [trap(c, 1, 129, {36: be(17, 1)}),
              trap(c, 2, 257, {32: be(8, 4), 36: be(5, 4), 42: be(0x8002, 2)})]
    trap(c, 3, 144, {})
    Report(c).shows(trap=frames).says("port 17", "P_Key 0x8002, in a packet from LID 8")


def sweep(c, time, guids, state):
    asked = [([1], NODE, 0, lay(48, {16: be(0xa, 8)})),
             ([1], PORT, 1 << 24 | 3, lay(248, {19: be(state, 1), 45: be(35 * (state == 1), 1)}))]
    asked += [([1, guid], NODE, 0, lay(48, {16: be(guid, 8)})) for guid in guids]
    for n, (path, attr, modifier, answer) in enumerate(asked):
        common = dict(path=path, tid=100 * time + n, modifier=modifier)
        c.send(time + n / 100, mad_packet(smp(GET, attr, **common), dlid=0xffff))
        c.receive(time + n / 100 + .001, mad_packet(smp(GET_RESP, attr, answer, status=0x8000, **common)))


@case
def a_sweep_tells_what_came_and_went():
    c = Capture().runs(0, 400)
    sweep(c, 1, [2, 3], 4)
    trap(c, 50, 128, {})
    sweep(c, 51, [2, 4], 1)
    sweep(c, 351, [2, 4], 1)
    same([(s["cause"], s["changes"]) for s in Report(c)["sweeps"]],
         [(None, []),
          ("trap 128 (link state change) from LID 5",
           ["node 0xa port 3 is down: reboot", "node 0x4 was found", "node 0x3 was not reached"]),
          (None, [])])


run()
