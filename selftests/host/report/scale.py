#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""More packets and connections than the report's tables hold."""
import resource

from captures import *
import storage_packets

LIMIT = 256 << 10  # KiB


def flood(*args):
    """Returns the frames that were dropped."""
    output = subprocess.check_output([HERE + "/flood", *map(str, args)])
    return [int(frame) for frame in output.split()]


def memory_is_bounded():
    if not is_sanitized():
        assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < LIMIT


def lost_frames(report):
    return sorted(frame for finding in report["findings"] for frame in finding["frames"]
                  if finding["kind"] == "lost-in-fabric")


@case
def seven_lost_among_millions():
    dropped = flood("-n", 1200000, "-c", 100000, "-r", 100000, "-d", 7, "-o", 5, "a", "b")
    report = Report("a", "b")
    same((len(dropped), lost_frames(report)), (7, dropped))
    near(report.offsets()["b"], 5, 1e-6)
    same({finding["kind"] for finding in report["findings"]}, {"lost-in-fabric", "retransmission"})
    memory_is_bounded()


@case
def clocks_too_far_apart_for_one_pass():
    dropped = flood("-n", 1600000, "-c", 700000, "-d", 7, "-o", 3600, "a", "b")
    report = Report("a", "b")
    assert set(lost_frames(report)) < set(dropped)
    assert "clocks" in {doubt["reason"] for doubt in report["cannot_tell"]}
    near(report.offsets()["b"], 3600, 1e-6)
    same(lost_frames(Report("a", "b", args=["--align"])), dropped)
    memory_is_bounded()


@case
def a_million_storage_requests_are_open_at_once():
    storage_packets.flood("a", 1000000, 1000000)
    row, = Report("a").shows(doubts=None)["operations"]
    same((row["count"], row["bytes"]), (1000000, 4096000000))
    if not is_sanitized():
        # A child's own peak would begin at ours, which writing the file has raised.
        subprocess.check_output(["time", "-f", "%M", "-o", "peak", OPASNC, "-r", "a", "--report"])
        with open("peak") as peak:
            assert int(peak.read()) < LIMIT


run()
