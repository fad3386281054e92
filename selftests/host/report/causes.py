#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The captures in selftests/cases, each with the cause that it should be given."""
from captures import *

CASES = os.environ["OPASNC_TOP"] + "/selftests/cases/"


def path_of(name):
    return CASES + name + ("" if os.path.isdir(CASES + name) else ".erf.gz")


def finds(name, *kinds):
    report = Report(path_of(name))
    same([finding["kind"] for finding in report["findings"]], list(kinds))
    return report


@case
def an_address_that_nobody_has():
    finds("arp-unanswered", "unanswered").says("ARP request", "10.0.0.2")


@case
def each_service_that_nothing_listens_for():
    finds("no-listener", "refused", "refused").says("10.0.0.2", "4420 (NVMe)", "20049 (NFS)")


@case
def the_packet_that_used_up_its_retries():
    finds("wrong-pkey", "retry-exceeded", "retransmission").says("P_Key 0x7fff", "status 12")
    finds("retry-exceeded", "lost-in-fabric", "retry-exceeded", "retransmission").says(
        "8 tries of PSN 15031107")


@case
def a_packet_over_the_mtu():
    finds("mtu-mismatch", "nak").says("4096 bytes", "QP 0x7", "QP 0x9", "MTU")


@case
def resends_that_were_needless():
    finds("early-resend", "retransmission").says("cost 30 ms", "4 needlessly")


@case
def a_stall_at_a_psn_that_another_qp_passes():
    finds("two-qps", "stalled").says("QP 0x8 stopped with PSN 500", "did not answer")


@case
def replies_that_were_all_lost():
    lost = finds("replies-lost", "lost-in-fabric", "port-init", "port-init", "retried")["findings"][0]
    same((lost["count"], lost["adapter"]), (14, "hfi1_1"))


@case
def a_lid_that_moved():
    same(finds("lid-moved")["cannot_tell"], [])


@case
def the_rate_of_a_capture_that_ended_on_a_count():
    near(finds("steady-ping")["traffic"]["sent"]["bits_per_second"], 586500, 500)


@case
def traps_by_kind():
    report = finds("traps", "trap", "trap").says("link state change", "bad P_Key")
    same([(f["slid"], f["count"]) for f in report["findings"]], [(5, 30), (5, 10)])


@case
def each_sweep():
    sweeps = finds("sweep", "lost-in-fabric", "retried")["sweeps"]
    same([(s["requests"], s["retries"], len(s["changes"])) for s in sweeps],
         [(14, 0, 1), (5, 0, 1), (5, 1, 1)])
    near(sweeps[0]["length"], .147, .001)
    assert "Init" in sweeps[0]["cause"] and "new node description" in sweeps[2]["cause"]
    same(sweeps[2]["changes"], ['"node02 hfi1_0" is now "node02-renamed hfi1_0"'])


@case
def joins_that_are_refused():
    finds("refused-joins", "mad-status", "mad-status").says("ff12:401b:8001::101", "ff12:601b:8001::16")
    finds("ipv6-joins")


@case
def the_issuer_of_an_infiniband_notice():
    assert "from lid 5" in tool("-r", path_of("ib-notice"))


run()
