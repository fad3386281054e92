# SPDX-License-Identifier: GPL-2.0
"""Compare the reports on what faults.sh captured with the lab's own logs."""
from collections import namedtuple

from captures import *

OUT_DIR = os.environ["LAB_OUT"]
Seen = namedtuple("Seen", "direction word opcode qp psn data")


def number(data):
    return int.from_bytes(data, "big")


def frames_of(name):
    """Without a GRH or 16B, which no finding here involves."""
    return {frame: Seen(direction, word, data[8], number(data[13:16]),
                        number(data[16:20]) & 0x7fffffff, data)
            for frame, direction, word, data, _ in read(os.path.join(OUT_DIR, name))}


WIRE = [p for unit in (0, 1) for p in frames_of(f"hfi1_{unit}.erf").values()]
SENT = [p for p in WIRE if p.direction == OUT]


def report_on(name):
    return Report(os.path.join(OUT_DIR, name))


def found(report, kind, phrase=""):
    return [p for finding in report["findings"]
            if finding["kind"] == kind and phrase in finding["text"]
            for file in finding["files"] for frames in [frames_of(file["name"])]
            for p in map(frames.get, file["frames"])]


def ids(packets):
    return sorted((p.opcode, p.qp, p.psn) for p in packets)


def hits(scene, action, opcode=None):
    with open(f"{OUT_DIR}/{scene}.hits") as log:
        lines = [dict(word.split("=") for word in line.split()[1:])
                 for line in log if line.startswith(action + " ")]
    hit = [tuple(int(line[key], 0) for key in ("opcode", "qp", "psn")) for line in lines]
    return sorted(packet for packet in hit if opcode in (None, packet[0]))


def transaction(packets, p, response):
    return [q for q in packets if q.opcode == 0x64 and q.qp == p.qp and
            q.data[36:44] == p.data[36:44] and q.data[31] >> 7 == response]


def copies(p):
    return [q for q in SENT if (q.qp, q.psn, q.opcode) == (p.qp, p.psn, p.opcode)]


# What the wire log must show of a frame, for each kind that a loaded host can
# bring about with nothing done to the cable.
PROOFS = {
    "retried": lambda p: len(transaction(SENT, p, False)) > 1,
    "unanswered": lambda p: not transaction(SENT, p, True),
    "mad-status": lambda p: any(number(q.data[32:34]) & 0x7fff for q in transaction(SENT, p, True)),
    "retransmission": lambda p: len(copies(p)) > 1,
    "rnr": lambda p: any(q.data[20] >> 5 == 1 for q in copies(p)),
    "nak": lambda p: any(q.opcode == 0xca or q.data[20] >> 5 == 3 for q in copies(p)),
}


def borne_out(report, *caused):
    kinds = {finding["kind"] for finding in report["findings"]}
    assert kinds - set(PROOFS) <= set(caused) <= kinds, (kinds, report["findings"])
    for kind in kinds & set(PROOFS):
        assert all(map(PROOFS[kind], found(report, kind))), (kind, report["findings"])
    return report


@case
def a_healthy_run_has_nothing_that_the_wire_log_does_not_bear_out():
    report = borne_out(report_on("healthy.erf"))
    protocols = {p["protocol"] for p in report["traffic"]["protocols"]}
    assert protocols >= {"RC", "UD", "MAD", "IPoIB", "PSM2/OPX"}, protocols
    assert {"SA", "PM", "CM"} <= {row["class"] for row in report["latency"]}


@case
def a_live_report_is_that_of_its_file():
    def gist(report):
        """Only a file can say which frames are a port's events."""
        return [(f["kind"], f["count"], f["text"],
                 "rise" in f or f["kind"].startswith("port-") or f["frames"])
                for f in report["findings"]]

    for scene in "healthy", "damage", "silence":
        with open(f"{OUT_DIR}/{scene}.json") as live:
            same(gist(json.load(live)), gist(report_on(scene + ".erf")))


@case
def two_nodes_five_seconds_apart_lose_seven_packets():
    report = borne_out(report_on("captures"), "lost-in-fabric", "nak", "retransmission")
    lost = found(report, "lost-in-fabric", "node1 hfi1_0 sent packets that node2 hfi1_1")
    same((len(found(report, "lost-in-fabric")), ids(lost)), (7, hits("cluster", "drop")))
    sent = frames_of("captures/node1.erf")
    same(report["findings"][0]["frames"],
         [min(frame for frame, q in sent.items() if ids([q]) == ids([p])) for p in lost])
    clocks = {port["host"]: port["clock"]["offset"] for port in report["ports"]}
    near(clocks["node2"] - clocks["node1"], 5, .05)


@case
def damage_marks_and_counters():
    report = borne_out(report_on("damage.erf"), "receive-error", "nak", "rnr",
                       "retransmission", "congestion", "port-counter")
    same(ids(found(report, "receive-error", "ICRC")), hits("damage", "corrupt"))
    same(ids(found(report, "congestion", "FECN")), hits("damage", "fecn"))
    same(found(report, "nak", "sequence")[0].psn, hits("damage", "corrupt")[0][2])
    rises = {f["text"].split()[-2]: f["rise"] for f in report["findings"] if "rise" in f}
    same((rises["port_xmit_wait"], rises["port_xmit_discards"]), (10000000, 3))


@case
def a_hung_rank_a_stalled_transfer_and_unanswered_queries():
    report = borne_out(report_on("silence.erf"), "lost-in-fabric", "silent-peer", "retry-exceeded",
                       "unanswered", "retried", "retransmission")
    dropped = hits("silence", "drop")
    same(set(ids(found(report, "lost-in-fabric"))) - set(dropped), set())
    same({p.psn for p in found(report, "retry-exceeded")}, {psn for _, _, psn in hits("silence", "drop", 0x11)})
    unanswered = found(report, "unanswered", "PM")
    assert unanswered and set(ids(unanswered)) <= set(dropped)
    same([p.opcode for p in found(report, "silent-peer", " context")], [0xcc])


run()
