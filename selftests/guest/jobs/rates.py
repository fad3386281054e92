#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""usage: rates.py FOLDER: judge what watch.sh left by its wire log."""
import json
import re
import sys
from pathlib import Path

import packets

folder = Path(sys.argv[1])
begin, end, unseen_sends = map(int, (folder / "watched").read_text().split())
(folder / "wire.erf").write_bytes((folder / "hfi1_0.erf").read_bytes()[begin:end])
wire = {"out": [], "in": []}
for _, direction, _, _, length in packets.read(folder / "wire.erf"):
    wire["in" if direction else "out"].append(length)


def intervals(name):
    return [json.loads(line) for line in (folder / f"{name}.json").open()]


def unseen(name, way):
    return sum(one["unseen"][way]["packets"] for one in intervals(name))


for name in "all", "beside", "filtered", "stopped":
    for way, lengths in wire.items():
        for one in intervals(name):
            parts = one["rows"] + [one["unseen"]]
            assert sum(part[way]["bytes"] for part in parts) == one[way]["bytes"], one
        sent = sum(one[way]["bits_per_second"] * one["seconds"] / 8 for one in intervals(name))
        print(f"{name} {way}: {sent:.0f} bytes by the rates, {sum(lengths)} on the wire")
        assert abs(sum(one[way]["packets"] for one in intervals(name)) / len(lengths) - 1) < 0.02
        assert abs(sent / sum(lengths) - 1) < 0.02

assert unseen("all", "out") == unseen_sends > 0
assert unseen("filtered", "out") == len(wire["out"])
assert sum(one["lost"] for one in intervals("stopped")) > 0
assert sum(one["lost"] for one in intervals("all")) == 0
for way in wire:
    kept = re.search(rf'^opasnc_link_bytes_total.*"{way}"}} (\d+)', (folder / "all.prom").read_text(), re.M)
    assert int(kept[1]) == sum(one[way]["bytes"] for one in intervals("all"))
