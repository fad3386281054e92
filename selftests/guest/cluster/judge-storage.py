# SPDX-License-Identifier: GPL-2.0
"""Compare the reports on what storage.sh captured with the kernel's counts and tshark."""
import re
from collections import Counter

from captures import *

OUT_DIR = os.environ["LAB_OUT"] + "/storage/"
STORAGE_KINDS = "unanswered", "slow-reply", "error-reply", "retried"


def report_on(name):
    return Report(OUT_DIR + name + ".erf")


def totals(report, protocol):
    return {row["operation"]: (row["count"], row["errors"], row["bytes"])
            for row in report["operations"] if row["protocol"] == protocol}


def about_storage(report, kinds=STORAGE_KINDS):
    return [found for found in report["findings"]
            if found["kind"] in kinds and found.get("protocol") in ("NFS", "NVMe")]


def packets_of(name, *args):
    return [json.loads(line) for line in
            tool("-r", OUT_DIR + name + ".erf", "--json", *args).splitlines()]


@case
def healthy_storage_is_counted_as_the_workload_made_it():
    report = report_on("whole")
    same(about_storage(report, set(STORAGE_KINDS) - {"slow-reply"}), [])
    nfs, nvme = totals(report, "NFS"), totals(report, "NVMe")
    same((nfs["WRITE"], nfs["READ"]), ((10, 0, 2 * 265144), (6, 0, 2 * 265144)))
    same(nvme["Write"], (7, 0, 5 * 4096 + 262144))
    same(nvme["Connect"], (3, 0, 3 * 1024))
    assert nvme["Read"][0] >= 4 and nvme["Read"][2] >= 262144, nvme  # and the partition table
    counted = Counter()
    with open(OUT_DIR + "mountstats") as stats:
        for name, count in re.findall(r"^\s+([A-Z_]+): (\d+) ", stats.read(), re.M):
            counted[name] += int(count)
    for name in "READ", "WRITE", "CLOSE", "RENAME", "REMOVE", "MKDIR", "RMDIR", "CREATE_SESSION":
        same((name, nfs[name][0]), (name, counted[name]))


@case
def tshark_reads_the_same_requests_in_the_export():
    tool("-r", OUT_DIR + "whole.erf", "-y", "infiniband", "-w", "export.pcapng")
    ours = packets_of("whole", "storage")
    # It cannot put together a WRITE whose data the server reads in several pieces.
    excused = {p["rpc.xid"] for p in ours if "WRITE, 131072" in p["summary"]}
    for fields in (("rpc.xid", "rpc.procedure", "rpc.programversion"),
                   ("rpc.xid", "nfs.count3", "nfs.offset3"),
                   ("rpc.xid", "nfs.offset4"),
                   ("nvme.cmd.cid", "nvme.cmd.opc", "nvme.cmd.slba")):
        calls = " && rpcordma && rpc.msgtyp == 0" * (fields[0] == "rpc.xid")
        lines = subprocess.check_output(
            ["tshark", "-r", "export.pcapng", "-Y", " && ".join(fields) + calls, "-T", "fields",
             "-E", "occurrence=f", *(f"-e{field}" for field in fields)],
            stderr=subprocess.DEVNULL, text=True).splitlines()
        theirs = {tuple(int(word, 0) for word in line.split()) for line in lines}
        mine = {tuple(int(p[field]) for field in fields) for p in ours
                if all(field in p for field in fields) and not p.get("rpc.msgtyp")}
        assert len(theirs) >= 6 and theirs <= mine, (fields, theirs - mine)
        assert not calls or {row[0] for row in mine - theirs} <= excused, (fields, mine - theirs)


@case
def headers_and_mask_keep_all_of_that_and_no_name_or_data():
    whole = report_on("whole")
    with open(OUT_DIR + "whole.erf", "rb") as file:
        assert set(re.findall(b"SECRET(DIR|DATA)", file.read())) == {b"DIR", b"DATA"}
    for name in "headers", "masked":
        report = report_on(name)
        same(totals(report, "NFS"), totals(whole, "NFS"))
        same(totals(report, "NVMe")["Write"], totals(whole, "NVMe")["Write"])
        with open(OUT_DIR + name + ".erf", "rb") as file:
            same(re.findall(b"SECR|CRET|DATA|nqn", file.read()), [])


@case
def the_word_nfs_filters_live():
    report = report_on("filtered")
    same(totals(report, "NFS"), totals(report_on("whole"), "NFS"))
    same(totals(report, "NVMe"), {})


@case
def a_frozen_server_is_blamed_while_it_holds_and_after():
    for name, kind in ("held", "unanswered"), ("frozen", "slow-reply"):
        found = {f["operation"]: f for f in about_storage(report_on(name), [kind])}
        for operation in "MKDIR", "OPEN", "Write":
            same(found[operation]["count"], 1)
            assert "is in the server" in found[operation]["text"], found


@case
def the_recorder_fires_while_the_request_waits():
    with open(OUT_DIR + "caught.txt") as messages:
        assert re.search(r"(NFS|NVMe) \w+ from .* waiting for", messages.read())
    assert about_storage(report_on("caught"), ["unanswered"])


@case
def a_lossy_cable_names_the_services_and_counts_nothing_twice():
    report = report_on("lossy")
    same({f["protocol"] for f in about_storage(report, ["retransmission", "nak"])},
         {"NFS", "NVMe"})
    same(about_storage(report, ["unanswered", "retried", "error-reply"]), [])
    nfs, nvme = totals(report, "NFS"), totals(report, "NVMe")
    same((nfs["WRITE"], nfs["READ"], nvme["Read"], nvme["Write"]),
         ((3, 0, 196608),) * 3 + ((3, 0, 12288),))


@case
def a_full_disk_is_an_error_also_under_mask():
    found = about_storage(report_on("full"), ["error-reply"])
    same({f["protocol"] for f in found}, {"NFS", "NVMe"})
    assert any("NOSPC" in f["text"] for f in found), found


run()
