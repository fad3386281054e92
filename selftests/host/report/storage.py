#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Lustre, NFS and NVMe: operations, findings, filters, the trigger, and what may be kept."""
import glob
import gzip
import random
import re

from captures import *
from storage_packets import *

CASES = os.environ["OPASNC_TOP"] + "/selftests/cases/"


def client(c, **how):
    return Connection(lambda time, pkt, out: c.packet(time, pkt, OUT if out else IN), **how)


def talking(*talks):
    c = Capture().runs(0, 20)
    for n, talk in enumerate(talks):
        talk(client(c, qps=(9 + 10 * n, 7 + 10 * n), psn=100 + 20000 * n))
    return c


def operations(report):
    return {row["operation"]: (row["count"], row["errors"], row["bytes"])
            for row in report["operations"]}


def told(report):
    return [(f["kind"], f["count"], f.get("operation"), f.get("job")) for f in report["findings"]]


def count(path, expression):
    return int(tool("-r", path, "--count", expression, stderr=subprocess.DEVNULL))


@case
def real_lustre_is_counted_once_from_either_end_or_both():
    for name in "/client.erf.gz", "/server.erf.gz", "":
        report = Report(CASES + "lustre-work" + name).shows(doubts=None)
        rows = operations(report)
        same(sum(row[0] for row in rows.values()), 47)
        same([rows[name] for name in ("LDLM_ENQUEUE", "MDS_REINT", "OST_WRITE", "OST_READ")],
             [(18, 0, 0), (3, 0, 0), (1, 0, 1 << 20), (1, 0, 1 << 20)])
        job = report["lustre_jobs"][0]
        same((job["job"], job["count"], job["bytes"] >> 20), ("4711", 39, 2))


@case
def real_faults_are_found_whole_and_from_headers_alone():
    for name, finding, phrase in (
            ("lustre-stall", ("slow-reply", 1, "OST_WRITE", 4712), "15.1 s"),
            ("lustre-full", ("error-reply", 1, "OST_WRITE", 4713), "ENOSPC"),
            ("lustre-resend", ("retried", 1, "MDS_REINT", 4715), "reconnected"),
            ("nvme-no-completion.erf.gz", ("unanswered", 1, "Connect", None), "in the server")):
        whole = Report(CASES + name).says(phrase)
        same(told(whole), [finding])
        for how in "--headers", "--mask":
            tool("-r", CASES + name, how, "-w", "less.erf", stderr=subprocess.DEVNULL)
            less = Report("less.erf").says(phrase)
            same((told(less), operations(less)), ([finding], operations(whole)))


@case
def long_wrapped_and_byte_swapped_messages_are_read():
    report = Report(talking(nfs_talk)).says("DQUOT")
    same(operations(report), {"READ": (2, 0, 170), "LOOKUP": (1, 0, 0), "WRITE": (1, 0, 800),
                              "OPEN": (1, 1, 0), "COMPOUND": (1, 0, 0)})
    same(operations(Report(talking(nvme_talk)).says("write fault")),
         {"Write": (1, 0, 1024), "Read": (1, 0, 2048), "Flush": (1, 1, 0)})
    report = Report(talking(lustre_talk)).says("EDQUOT")
    same(operations(report),
         {"OST_WRITE": (1, 0, 1200), "OST_READ": (1, 0, 320), "MDS_REINT": (1, 1, 0)})
    same({row["job"]: row["count"] for row in report["lustre_jobs"]}, {"4711": 2, "dd.0": 1})


@case
def no_name_or_data_is_kept_whole_or_cut_and_the_answers_stay():
    path = talking(*TALKS).save()
    whole = Report(path)
    for how in "--headers", "--mask":
        for snap in 0, *range(24, 400, 40):
            tool("-r", path, "-s", str(snap), "-w", "cut.erf", stderr=subprocess.DEVNULL)
            tool("-r", "cut.erf", how, "-w", "less.erf", stderr=subprocess.DEVNULL)
            for frame, _, _, data, _ in read("less.erf"):
                assert 0xee not in data[20:], (how, snap, frame, data.hex())
                assert how == "--headers" or b"key!" not in data
            less = Report("less.erf")
            assert {f[0] for f in told(less)} <= {f[0] for f in told(whole)}, (snap, told(less))
            if not snap:
                same((told(less), operations(less)), (told(whole), operations(whole)))


@case
def real_lustre_loses_its_names():
    path = CASES + "lustre-work/client.erf.gz"
    assert b"_UUID" in gzip.open(path).read()
    tool("-r", path, "--headers", "-w", "less.erf", stderr=subprocess.DEVNULL)
    same({word for _, _, _, data, _ in read("less.erf") if data[8] != 0x64
          for word in re.findall(rb"[a-zA-Z_.-]{7,}", data)}, {b"llog_process_th."})


@case
def data_that_only_begins_as_storage_does_is_not_taken_for_it():
    c, rng = Capture().runs(0, 99), random.Random(1)
    starts = (xdr(0x911be90b) + b"\x12\0\xd1\0", xdr(5, 1, 32, 0, 0, 0, 0), xdr(5, 1, 32, 1),
              xdr(5, 1, 32, 4, 1), command(2, 1, 4096)[:8], command(0x18, 1)[:40],
              lay(40, {1: b"\x40", 39: b"\x40"}), lustre_request(1, 4)[:120])
    for n, start in enumerate(starts * 4):
        link = client(c, qps=(100 + n, 200 + n), psn=1000 * n)
        link.ask(1 + n, start.ljust(rng.choice((64, 128, 200)), b"\xee"))
        link.answer(1.1 + n, secret(16))
    same(Report(c).shows(doubts=None)["operations"], [])
    same(count(c.path, "storage"), 0)
    tool("-r", c.path, "--mask", "-w", "less.erf", stderr=subprocess.DEVNULL)
    assert not any(any(data[20:]) for _, _, _, data, _ in read("less.erf") if data[8] == 4)


def slow_read(c, **how):
    link = client(c)
    return link, link.ask(1, rpcrdma(1, call3(1, READ3, 9)), **how)


@case
def a_request_that_the_fabric_loses_is_the_fabrics_fault():
    c = Capture().runs(0, 20)
    link, asked = slow_read(c, ack=False)
    again = link.ask(3, rpcrdma(1, call3(1, READ3, 9)), again=True)
    link.answer(3.01, rpcrdma(1, reply3(1, count=9)))
    report = Report(c).shows(slow_reply=[asked], retransmission=[again]).says("in the fabric")
    same([f["protocol"] for f in report["findings"]], ["NFS", "NFS"])
    same(operations(report), {"READ": (1, 0, 9)})


@case
def so_is_data_that_comes_late():
    c = Capture().runs(0, 20)
    link = client(c)
    link.ask(1, rpcrdma(3, call4(3, WRITE4, 900), read=(100, segment(0x2000, 900))))
    link.read(1.01, 0x2000, secret(900), delay=3)
    link.answer(4.02, rpcrdma(3, reply4(3, WRITE4, count=900)))
    Report(c).says("3 s: the delay is in the fabric")


@case
def a_server_without_buffers_is_at_fault_itself():
    c = Capture().runs(0, 20)
    link, _ = slow_read(c, ack=False)
    link.acknowledge(1.001, True, RNR)
    link.ask(3, rpcrdma(1, call3(1, READ3, 9)), again=True)
    link.answer(3.01, rpcrdma(1, reply3(1, count=9)))
    Report(c).says("no receive buffer for it: the delay is in the server")


@case
def the_servers_capture_shows_that_a_reply_was_lost():
    a, b = Capture().runs(0, 20), Capture("b").runs(0, 20)

    def cable(time, pkt, out):
        a.packet(time, pkt, OUT if out else IN) if time != 1.01 else None
        b.packet(time + (1e-6 if out else -1e-6), pkt, IN if out else OUT)

    link = Connection(cable)
    link.ask(1, rpcrdma(1, call3(1, READ3, 9)))
    link.answer(1.01, rpcrdma(1, reply3(1, count=9)), ack=False)
    link.answer(3, rpcrdma(1, reply3(1, count=9)), again=True)
    report = Report(a, b).says("needed only 10 ms: the delay is in the fabric")
    same(operations(report), {"READ": (1, 0, 9)})


@case
def without_acknowledgments_nobody_is_blamed():
    c = Capture().runs(0, 20)
    link, _ = slow_read(c, ack=False)
    link.answer(3, rpcrdma(1, reply3(1, count=9)))
    Report(c).says("does not show")


@case
def a_call_is_known_again_after_a_reconnect():
    c = Capture().runs(0, 99)
    slow_read(c)
    link = client(c, qps=(19, 17), psn=7777)
    again = link.ask(61, rpcrdma(1, call3(1, READ3, 9)))
    link.answer(61.1, rpcrdma(1, reply3(1, count=9)))
    Report(c).shows(retried=[again]).says("after 60 s, when the client had reconnected")


@case
def an_early_reply_is_not_the_answer():
    c = Capture().runs(0, 20)
    link = client(c)
    asked = link.ask(1, lustre_request(0x1000, 4))
    link.answer(6, lustre_reply(0x1000, 4, offset=0))
    Report(c).shows(unanswered=[asked]).says("early reply")


@case
def nvme_queues_have_ids_of_their_own_and_use_them_again():
    c = Capture().runs(0, 20)
    one, other, admin = (client(c, qps=(9 + n, 7 + n), psn=1000 * n) for n in (0, 10, 20))
    held = other.ask(1, command(1, 5, 512))
    for n in range(10):
        one.ask(2 + n / 100, command(2, 5, 512))
        one.answer(2.001 + n / 100, response(5))
    admin.ask(3, command(2, 5, 512, namespace=1))
    admin.answer(3.1, response(5, 0x109, queue=0))
    admin.ask(4, command(0x0c, 6, namespace=0))
    same(operations(Report(c).shows(unanswered=[held])),
         {"Read": (10, 0, 5120), "Get Log Page": (1, 0, 0)})


@case
def nvme_is_paired_by_its_ids_where_there_are_no_acknowledgments():
    c = Capture()
    nvme_talk(client(c, acks=False))
    same(operations(Report(c))["Read"], (1, 0, 2048))


@case
def a_reply_that_is_stamped_first_still_counts():
    c = Capture().runs(0, 20)
    link = client(c)
    link.answer(1, rpcrdma(1, reply3(1)))
    link.ask(1.001, rpcrdma(1, call3(1, LOOKUP3)))
    same(operations(Report(c).shows()), {"LOOKUP": (1, 0, 0)})


@case
def words_fields_and_lines():
    path = talking(*TALKS).save()
    same(sum(count(path, word) for word in ("nfs", "nvme", "lustre")), count(path, "opcode < 32"))
    for expression, wanted in {
            "nfs.status == NOENT": 1, "nfs.procedure_v3 == READ": 2, "nfs.opcode == 38": 2,
            "nvme.cmd.opc == 1": 1, "nvme.cqe.status.sct == 2": 1, "rpc.xid == 2": 2,
            "lustre.ptlrpc_body.pb_opc == OST_WRITE": 2, "lustre.ptlrpc_body.pb_status == -122": 1,
            "lustre.ptlrpc_body.pb_status == EDQUOT": 1, "job 4711 and opcode 0x0a": 4,
            'lustre.ptlrpc_body.pb_jobid == "dd.0"': 1}.items():
        same((expression, count(path, expression)), (expression, wanted))
    lines = tool("-r", path, stderr=subprocess.DEVNULL)
    for phrase in ("NFS3 LOOKUP reply NOENT after ", "Lustre OST_WRITE, xid 0x1000, job 4711",
                   "NVMe Read, 2048 bytes at block 8, cid 0x5", "NFS4 WRITE data, xid 0x3"):
        assert phrase in lines, (phrase, lines)


@case
def the_recorder_fires_once_on_a_request_that_waits_too_long():
    for limit, files in ("10s", 1), ("16s", 0):
        os.mkdir(limit)
        tool("-r", CASES + "lustre-stall/client.erf.gz", "--trigger-slow", limit, "--after", "1",
             "-w", limit + "/event.erf", stderr=subprocess.DEVNULL)
        same(len(glob.glob(limit + "/*.erf")), files)


run()
