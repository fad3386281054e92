# SPDX-License-Identifier: GPL-2.0
"""Judge the reports on what drill.sh captured, and write the score."""
import re
from collections import namedtuple
from pathlib import Path

from captures import *

DRILL = Path(os.environ["LAB_OUT"]) / "drill"
Fault = namedtuple("Fault", "area name victim first role also words", defaults=[""])
FAULTS = [Fault(*re.sub(r"(?<=\w)\* ", " ", line, 1).split(None, 6))
          for line in (Path(HERE) / "faults").read_text().splitlines() if line[0] != "#"]

# Anything that is held up is sent again, or answered late.
DELAYS = {"retried", "retransmission", "slow-reply"}


def names(finding, role, victim):
    node = f"node{victim + 1}"
    at = finding.get("host") == node and node in finding["text"]
    named = re.search(rf"{node}|LID {victim + 1}\b|10\.0\.0\.{victim + 1}\b", finding["text"])
    return {"from": named and finding.get("slid") == victim + 1 or at and "slid" not in finding,
            "to": named and finding.get("dlid") == victim + 1,
            "at": at, "either": True}[role]


def nothing_false(fault, victim, findings):
    true = {fault.first, *fault.also.split(",")} | (DELAYS if fault.first != "-" else set())
    for finding in findings:
        assert finding["kind"] in true, finding["kind"] + ": " + finding["text"]
        if finding["kind"] == fault.first and fault.first not in DELAYS:
            assert names(finding, fault.role, victim), finding["text"]


def judge(fault):
    folder = DRILL / fault.name
    victim = int((folder / "victim").read_text())
    ends = [str(folder / f"node{n}.erf") for n in (1, 2)]
    findings = Report(*ends)["findings"]
    said = f"{findings[0]['kind']}: {findings[0]['text']}" if findings else "no finding"
    print(f"# {fault.name}, on node{victim + 1}: {said}")
    if fault.first != "-":
        assert findings and findings[0]["kind"] == fault.first, said
        words = fault.words.replace("{victim}", f"node{victim + 1}")
        assert re.search(words, said) and names(findings[0], fault.role, victim), said
    for report in findings, *(Report(end)["findings"] for end in ends):
        nothing_false(fault, victim, report)


def main():
    ran = [fault for fault in FAULTS if (DRILL / fault.name).is_dir()]
    short = []
    print(f"TAP version 13\n1..{len(ran)}")
    for number, fault in enumerate(ran, 1):
        try:
            judge(fault)
        except (AssertionError, FileNotFoundError) as error:
            print(f"# wrong: {error}\nnot ", end="")
            short.append(fault)
        print("ok", number, fault.name)

    def share(healthy):
        some = [fault for fault in ran if (fault.first == "-") == healthy]
        return f"{len(set(some) - set(short))} of {len(some)}"

    score = (f"Seed {(DRILL / 'seed').read_text().strip()}: {share(False)} faults were named, "
             f"and {share(True)} healthy runs were quiet.")
    if short:
        score += " These fall short: " + ", ".join(fault.name for fault in short) + "."
    (DRILL / "score").write_text(score + "\n")
    print("#", score)
    sys.exit(bool(short) or not ran)


main()
