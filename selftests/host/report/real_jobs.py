#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""usage: real_jobs.py [FOLDER]

Judge the captures that guest/jobs/ranks.sh leaves, by default some saved ones.
They are named LIBRARY-SCENE-NODE. Rank 3 is always the one at fault.
"""
import glob

from captures import *

FOLDER = os.path.abspath(sys.argv[1] if sys.argv[1:] else
                         os.environ["OPASNC_TOP"] + "/selftests/cases/mpi-jobs")
# What follows from a full queue or a lost packet
RECOVERY = {"nak", "retransmission", "congestion"}


def found(files, *wanted, besides=()):
    """Its findings of these kinds. Management packets are no part of the job."""
    report = Report(*files)
    mine = [f for f in report["findings"] if f.get("protocol") not in ("SM", "SA", "PM")]
    same({f["kind"] for f in mine} - (set(besides) - set(wanted)), set(wanted))
    return [f for f in mine if f["kind"] in wanted]


def messages(files, *args):
    return {(p["mpi.rank"], p["mpi.comm"] > 0, p.get("mpi.tag"), p.get("mpi.collective"))
            for p in map(json.loads, tool(*reading(files), "--json", *args).splitlines())
            if "mpi.rank" in p}


def healthy(library, files):
    found(files)
    seen = messages(files)
    assert seen >= {(rank, False, tag, None) for rank in (1, 3) for tag in range(100, 105)}, seen
    assert seen >= {(rank, other, None, 12) for rank in range(4) for other in (False, True)}, seen
    for how in "--mask", "--headers":
        same(messages(files, how), seen)
        tool(*reading(files), how, "-w", "less.erf", stderr=subprocess.DEVNULL)
        same(messages(["less.erf"]), seen)
        found(["less.erf"])
    lines = tool(*reading(files), "mpi.rank 3 and mpi.tag in {100..104}")
    for tag, size in enumerate((4, 1000, 12000, 40000, 300000), 100):
        assert f"MPI tag {tag} from rank 3, {size} bytes" in lines or size == 4, lines
    same(tool(*reading(files), "--count", "psm" if "opx" in library else "opx"), "0\n")
    pairs = Report(*files)["jobs"][0]["pairs"]
    same({(pair["from_rank"], pair["to_rank"]) for pair in pairs[:2]}, {(1, 2), (3, 0)})


apart = brief = healthy


def late(library, files):
    finding, = found(files, "straggler")
    same((finding["count"], finding["operation"], finding["slid"]), (3, "Allreduce", 2))
    assert "ranks 2 and 3" in finding["text"] and "rank" not in finding, finding


def stopped(library, files):
    finding, = found(files, "silent-peer")
    assert finding["rank"] == 3 and "came back" in finding["text"], finding


def slow(library, files):
    for finding in found(files, "receiver-overflow", besides=RECOVERY | {"silent-peer"}):
        same(finding["rank"], 3)


def lossy(library, files):
    found(files, "nak", besides=RECOVERY | {"lost-in-fabric"})


def jobs(library, files):
    found(files)
    same({job["job"]: len(job["pairs"]) >= 6 for job in Report(*files)["jobs"]},
         {4711: True, 4712: True})


def deadlock(library, files, besides=()):
    finding, = found(files, "unmatched-send", besides=besides)
    same(finding["rank"], 0)
    assert "300000 bytes with tag 41 to rank 3 (pid" in finding["text"], finding
    row = next(row for row in Report(*files)["ranks"] if row["job"] == finding["job"])
    same((row["ranks"], row["tag"], row["state"]), ([0], 41, "offering"))


def hung(library, files):
    """The backlog has the earlier scenes too."""
    deadlock(library, files, RECOVERY | {"silent-peer"})


def killed(library, files):
    finding, = found(files, "silent-peer")
    assert finding["rank"] == 3 and "had ended" in finding["text"], finding


def add_case(path):
    library, scene, _ = os.path.basename(path).rsplit("-", 2)

    def judge():
        globals()[scene](library, [path, path.replace("-0.erf", "-1.erf")])
    judge.__name__ = f"{library}: {scene}"
    case(judge)


for first in sorted(glob.glob(FOLDER + "/*-0.erf*")):
    add_case(first)
assert cases
run()
