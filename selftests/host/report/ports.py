#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Receive errors, congestion, and the port's state and counters."""
from captures import *

DOWN, INIT, ARMED, ACTIVE = 1, 2, 3, 4


def states(*changes, end):
    c = Capture()
    frames = [c.event(time, "state", logical=state, physical=2 if state == DOWN else 5)
              for time, state in changes]
    c.event(end, "counts", final=1)
    return c, frames


@case
def receive_errors_by_kind():
    c = Capture()
    frames = [c.receive(1, send(1), bits=ICRC_ERROR), c.receive(2, send(2), bits=ICRC_ERROR),
              c.receive(3, send(3), bits=1 << 60), c.receive(4, send(4), bits=5 << 56, rcvtype=3),
              c.receive(5, send(5), rcvtype=3, snap=8)]
    report = Report(c).shows(receive_error=frames).says("ICRC", "length error", "context error")
    same([finding["count"] for finding in report["findings"]], [2, 1, 1, 1])


@case
def congestion_marks_by_lid():
    c = Capture()
    frames = [c.receive(1, send(n, slid=lid, fecn=1, ackreq=0, bypass=lid > 0xffff))
              for n, lid in enumerate([3, 3, 0x10002])]
    frames.append(c.send(2, packet(0x80, slid=2, dlid=3, becn=1)))
    report = Report(c).shows(congestion=frames).says("LID 0x10002", "a told LID 3")
    same([(f["slid"], f["count"]) for f in report["findings"]], [(3, 2), (0x10002, 1), (2, 1)])


@case
def congestion_and_errors_by_the_counters():
    c = Capture().runs(0)
    waits = [c.event(n, "counter", name="port_xmit_wait", value=n * 500, rise=500) for n in (1, 2)]
    discards = c.event(3, "counter", name="port_xmit_discards", value=9, rise=2)
    report = Report(c).shows(congestion=waits, port_counter=[discards])
    same([finding["rise"] for finding in report["findings"]], [2, 1000])


@case
def a_busy_link_may_wait_more():
    c = Capture()
    for n in range(100):
        c.send(1, packet(0x24, payload=bytes(8000), psn=n))
    c.event(1.5, "counter", name="port_xmit_wait", rise=5000)
    many = c.event(1.6, "counter", name="port_xmit_wait", rise=50000)
    Report(c).shows(congestion=[many])


@case
def a_flapping_port_has_a_timeline_with_reasons():
    c, frames = states((0, ACTIVE), (1, DOWN), (2, INIT), (3, ACTIVE), (10, DOWN), (14, ACTIVE),
                       (20, DOWN), end=30)
    init = lay(248, {19: be(0x52, 1), 45: be(41, 1)})
    c.send(2.5, mad_packet(smp(GET_RESP, 0x15, init, path=[1], status=0x8000)))
    c.receive(9.9, mad_packet(smp(SET, 0x15, lay(248, {19: be(0x20, 1)}), tid=2)))
    c.send(9.91, mad_packet(smp(GET_RESP, 0x15, bytes(248), tid=2), slid=2, dlid=1))
    report = Report(c).shows(port_down=[frames[1], frames[4], frames[6]]).says("3 times", "16 s in all")
    same([[o[key] and o[key] - EPOCH for key in ("down", "link_up", "active")]
          for o in report["outages"]], [[1, 2, 3], [10, 14, 14], [20, None, None]])
    reasons = [o["reason"] for o in report["outages"]]
    assert "width policy" in reasons[0] and "taken down" in reasons[1] and not reasons[2], reasons


@case
def a_port_that_comes_up():
    Report(states((0, DOWN), (1, INIT), (9, ARMED), (10, ACTIVE), end=20)[0]).shows()


@case
def a_port_left_in_init():
    c, frames = states((0, DOWN), (1, INIT), end=20)
    Report(c).shows(port_init=frames[1:]).says("Init after 19.0 s")
    Report(states((0, DOWN), (1, INIT), end=1.5)[0]).shows(doubts=["edge"])


@case
def a_port_that_goes_down():
    c, frames = states((0, ACTIVE), (1, DOWN), (2, INIT), (3, ACTIVE), (4, INIT), (5, ACTIVE), end=9)
    Report(c).shows(port_down=[frames[1], frames[4]])


@case
def a_port_that_goes_down_with_its_first_state_lost():
    c, frames = states((1, DOWN), (2, ACTIVE), end=9)
    Report(c.runs(0)).shows(port_down=frames[:1]).says("went down")


@case
def a_port_that_never_comes_up():
    c, frames = states((0, DOWN), end=9)
    Report(c).shows(port_down=frames).says("down throughout")


run()
