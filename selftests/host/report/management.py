#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Management requests, their answers, and the connection manager."""
from captures import *

NODE, PATH = 0x11, 0x35
REQ, MRA, REJ, REP, DREQ, DREP, SIDR_REQ, SIDR_REP = 0x10, 0x11, 0x12, 0x13, 0x15, 0x16, 0x17, 0x18


def query(tid, method=GET, attr=PATH, slid=1, bypass=False, **more):
    return mad_packet(sa(method, attr, bytes(64), tid=tid, **more), slid=slid, bypass=bypass)


def reply(tid, method=GET_RESP, attr=PATH, dlid=1, bypass=False, **more):
    return mad_packet(sa(method, attr, bytes(64), tid=tid, **more), slid=2, dlid=dlid,
                      bypass=bypass)


def segment(tid, number, last, **more):
    flags = 1 | (number == 1) << 1 | (number == last) << 2
    return reply(tid, GET_TABLE_RESP, NODE, segment=rmpp(1, flags, number), **more)


def table_query(c, time, tid, segments, of=None, **more):
    asked = c.send(time, query(tid, GET_TABLE, NODE))
    answers = []
    for n in range(1, segments + 1):
        answers.append(c.receive(time + n / 1000, segment(tid, n, of or segments, **more)))
        c.send(time + n / 1000, query(tid, GET_TABLE, NODE, segment=rmpp(2, 1, n)))
    return asked, answers


def cm(attr, local, remote=0, rest=b"", **link):
    data = be(local, 4) + be(remote, 4) + rest
    return mad_packet(mad(0x07, SEND, attr, data, version=1, tid=local), **link)


def cm_back(*args):
    return cm(*args, slid=2, dlid=1)


@case
def an_unanswered_request_and_its_retries():
    c = Capture().runs(20)
    tries = [c.send(time, query(5)) for time in (1, 2, 3)]
    c.send(4, query(6))
    c.receive(4.1, reply(6))
    Report(c).shows(unanswered=tries[:1], retried=tries[1:]).says(
        "Get(PathRecord) from a to LID 2 got no answer")


@case
def a_retry_that_is_answered():
    c = Capture().runs(20)
    tries = [c.send(time, query(5)) for time in (1, 2)]
    c.receive(2.5, reply(5))
    near(Report(c).shows(retried=tries[1:])["latency"][0]["worst"], 1.5, 1e-6)


@case
def an_answer_that_takes_a_second_is_slow():
    c = Capture().runs(20)
    c.send(1, query(5))
    c.receive(1.9, reply(5))
    asked = c.send(2, query(6))
    c.receive(3.5, reply(6))
    found = Report(c).shows(slow_reply=[asked]).says("1.5 s")["findings"][0]
    same((found["protocol"], found["operation"]), ("SA", "PathRecord"))


@case
def a_client_that_asks_again_after_its_answer_left():
    c = Capture().runs(20)
    c.receive(1, query(5))
    c.send(1.9, reply(5))
    again = c.receive(2, query(5))
    Report(c).shows(retried=[again])


@case
def an_id_that_is_used_again_much_later_is_no_retry():
    c = Capture()
    first = c.send(1, query(5))
    c.send(600, query(5))
    c.receive(600.5, reply(5))
    near(Report(c).shows(unanswered=[first])["latency"][0]["worst"], .5, 1e-6)


@case
def repeats_fold_into_one_finding():
    c = Capture().runs(99)
    frames = [c.send(n, query(n)) for n in range(1, 51)]
    same(len(Report(c).shows(unanswered=frames)["findings"]), 1)


@case
def ids_are_per_requester_and_64_bits_wide():
    c = Capture().runs(20)
    c.receive(1, query(5, slid=3))
    other_node = c.receive(1, query(5, slid=4))
    other_client = c.receive(1, query(1 << 32 | 5, slid=3))
    c.send(1.1, reply(5, dlid=3))
    Report(c).shows(unanswered=[other_node, other_client])


@case
def a_request_at_the_end_may_yet_be_answered():
    c = Capture().runs(0, 10)
    c.send(9, query(5))
    Report(c).shows(doubts=["edge"])


@case
def an_answer_whose_request_came_before_the_start():
    c = Capture().runs(10)
    c.receive(0, reply(5))
    same(Report(c).shows()["latency"], [])


@case
def an_answer_can_be_stamped_before_its_request():
    c = Capture().runs(10)
    c.receive(1, reply(5))
    c.send(1.0002, query(5))
    Report(c).shows()


@case
def an_error_reply_may_end_with_the_common_header():
    c = Capture().runs(10)
    c.send(1, query(5))
    failed = c.receive(1.1, mad_packet(mad(0x03, GET_RESP, PATH, tid=5, status=0x0c), slid=2, dlid=1))
    Report(c).shows(mad_status=[failed])


@case
def loss_hinted_in_a_record_hides_the_answer():
    c = Capture().runs(1.5, 30, 60).runs(2, lost=1)
    c.send(1, query(5))
    later = c.send(40, query(6))
    Report(c).shows(doubts=["capture-loss"], unanswered=[later])


@case
def loss_in_the_counts_hides_the_answer():
    c = Capture().runs(0, 60)
    before, _, after = [c.send(time, query(time)) for time in (1, 10, 40)]
    c.loss(20, 10.5, 11, 3)
    Report(c).shows(doubts=["capture-loss"], unanswered=[before, after])


@case
def loss_reported_after_an_early_verdict_withdraws_it():
    c = Capture().runs(0, 60)
    c.send(1, query(5))
    c.send(30, query(5, attr=NODE))
    c.receive(30.1, reply(5, attr=NODE))
    c.loss(50, 1.5, 1.6, 1)
    Report(c).shows(doubts=["capture-loss"])


@case
def a_filter_hides_the_answer():
    c = Capture(filter="outbound").runs(20)
    c.send(1, query(5))
    Report(c).shows(doubts=["filter"])


@case
def so_does_one_on_the_command_line():
    c = Capture()
    for time in (1, 20):
        c.send(time, query(time))
        c.receive(time + .1, reply(time))
    Report(c, args=["outbound"]).shows(doubts=["filter", "edge"])


@case
def a_snap_length_hides_the_answer():
    c = Capture().runs(20)
    c.send(1, query(5))
    c.receive(1.1, reply(5), snap=40)
    Report(c).shows(doubts=["snap-length"])


@case
def a_short_snap_length_finds_nothing_false():
    for snap in range(0, 104, 8):
        c = Capture(snap=snap).runs(20)
        table_query(c, 1, 5, 3)
        c.send(2, cm(REQ, 7))
        c.receive(2.1, cm_back(REP, 8, 7))
        Report(c).shows(doubts=None)


@case
def a_missing_file_hides_the_answer():
    first, third = Capture(path="1.erf").runs(0), Capture(path="3.erf").runs(10, 20)
    first.send(1, query(5))
    Report(first, third).shows(doubts=["between-files"])


@case
def a_file_given_twice_counts_once():
    c = Capture().runs(20)
    table_query(c, 1, 5, 1)
    failed = c.receive(3, reply(6, status=0x300))
    c.save()
    c.path = "copy.erf"
    same(Report("a.erf", c).shows(mad_status=[failed])["latency"][0]["count"], 1)


@case
def error_statuses_are_put_in_words():
    c = Capture()
    frames = [c.receive(1, reply(5, status=0x300)),
              c.receive(2, reply(6, status=0x0c, bypass=True))]
    Report(c).shows(mad_status=frames).says("no records", "unsupported method")


@case
def the_direction_bit_of_a_directed_route_is_no_error():
    c = Capture().runs(20)
    for tid, status in (1, 0x8000), (2, 0x801c):
        c.send(tid, mad_packet(smp(GET, NODE, path=[1, 5], tid=tid), slid=1, dlid=0xffff))
        last = c.receive(tid + .1, mad_packet(
            smp(GET_RESP, NODE, path=[1, 5], tid=tid, status=status), slid=0xffff, dlid=0xffff))
    lost = c.send(3, mad_packet(smp(GET, NODE, path=[1, 6], tid=3), dlid=0xffff))
    Report(c).shows(mad_status=[last], unanswered=[lost]).says("route 1,5", "route 1,6")


@case
def a_trap_is_answered_by_its_repress():
    c = Capture().runs(20)
    c.send(1, mad_packet(smp(TRAP, 2, tid=1)))
    c.receive(1.1, mad_packet(smp(0x07, 2, tid=1), slid=2, dlid=1))
    c.send(2, mad_packet(mad(0x09, SEND, 1, bytes(8), tid=2)))
    Report(c).shows()


@case
def an_rmpp_reply_is_one_answer_and_its_acks_are_no_requests():
    c = Capture().runs(20)
    table_query(c, 1, 5, 4)
    row, = Report(c).shows()["latency"]
    same((row["attribute"], row["count"]), ("NodeRecord", 1))
    near(row["worst"], .004, 1e-6)


@case
def an_rmpp_reply_has_one_status():
    c = Capture().runs(20)
    _, answers = table_query(c, 1, 5, 3, status=0x400)
    Report(c).shows(mad_status=answers[:1])


@case
def an_rmpp_request_is_one_request_and_its_acks_are_no_answers():
    c = Capture().runs(20)
    parts = [c.send(n, query(5, 0x14, segment=rmpp(1, 1 | 2 * n, n))) for n in (1, 2)]
    c.receive(2.1, reply(5, 0x94, segment=rmpp(2, 1, 2)))
    Report(c).shows(unanswered=parts[:1])


@case
def an_rmpp_reply_that_breaks_off():
    c = Capture().runs(20)
    asked, _ = table_query(c, 1, 5, 2, of=3)
    table_query(c, 2, 6, 2, of=3)
    abort = c.receive(3, reply(6, GET_TABLE_RESP, NODE, segment=rmpp(4, 1, status=126)))
    Report(c).shows(unanswered=[asked], mad_status=[abort]).says(
        "only part", "too many retries")


@case
def connections_that_are_made_refused_and_ignored():
    c = Capture().runs(20)
    for n, (asks, answers) in enumerate([(REQ, REP), (REQ, MRA), (DREQ, DREP)], 1):
        c.send(n, cm(asks, n))
        c.receive(n + .1, cm_back(answers, 100, n))
    c.send(4, cm(REQ, 4))
    c.send(5, cm(SIDR_REQ, 5))
    refused = [c.receive(4.1, cm_back(REJ, 0, 4, be(8, 4))),
               c.receive(5.1, cm_back(SIDR_REP, 5, 1 << 24))]
    ignored = c.send(6, cm(REQ, 6))
    Report(c).shows(refused=refused, unanswered=[ignored]).says("invalid service")


@case
def latency_has_a_median_a_percentile_and_a_worst():
    c = Capture()
    for n in range(1, 201):
        slowest = c.send(n, query(n))
        c.receive(n + n / 10000, reply(n))
    row, = Report(c).shows()["latency"]
    near(row["median"], .01, .01 / 32)
    near(row["p99"], .0198, .0198 / 32)
    near(row["worst"], .02, 1e-8)
    same((row["worst_frame"], sum(row["histogram"])), (slowest.number, 200))
    same(row["histogram"][:2] + row["histogram"][5:], [0] * 4)


@case
def both_ends_in_one_capture_count_once():
    c = Capture().runs(20).runs(20, interface=1)
    frames = []
    for time, pkt, sender in ((1, query(5), 0), (2, query(5), 0), (3, query(6), 0),
                              (3.1, reply(6, status=0x300), 1)):
        frames.append(c.send(time, pkt, interface=sender))
        c.receive(time + 1e-6, pkt, interface=1 - sender)
    Report(c).shows(unanswered=frames[:1], retried=frames[1:2], mad_status=frames[3:])


run()
