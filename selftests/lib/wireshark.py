#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: wireshark.py FILE AT-LEAST

Compare the tool with Wireshark on every field that both have: the values that
they print, and the frames that a filter selects. Fail on any difference but
those in excused(), which Documentation/filters.rst lists, or if fewer than
AT-LEAST fields were there to compare.
"""
import json
import os
import subprocess
import sys

TOOL = os.environ["OPASNC"]

# What the InfiniBand dissector calls a field, where that differs.
INFINIBAND = {
    "9b.sc": "lrh.vl", "9b.linkversion": "lrh.lver", "9b.sl": "lrh.sl",
    "9b.lnh": "lrh.lnh", "9b.dlid": "lrh.dlid", "9b.slid": "lrh.slid",
    "length": "lrh.pktlen", "sm.lid.mkey": "smplid.mkey",
    "portinfo.mkey": "portinfo.m_key",
    "portstates.portstate": "portinfo.portstate",
    "portstates.portphysicalstate": "portinfo.portphysicalstate",
}


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, capture_output=True,
                          **options).stdout


def shared_fields():
    """{name: (type, its name in the Omni-Path dissectors, in InfiniBand's)}"""
    known = {line.split("\t")[2]
             for line in run("tshark", "-G", "fields").splitlines()
             if line[0] == "F" and "FT_NONE" not in line}
    shared = {}
    for name, kind, *_ in map(str.split, run(TOOL, "--list-fields").splitlines()):
        name = name.removeprefix("opa.")

        def first(*names):
            return next((n for n in names if n in known), None)
        either = first("opa.snc." + name, name)
        opa = either or first("opa." + name)
        infiniband = either or first("infiniband." + INFINIBAND.get(name, name))
        if (opa or infiniband) and kind not in ("word", "alias", "part"):
            shared[name] = (kind, opa, infiniband)
    return shared


def excused(name, packet, by_infiniband):
    part = name.split(".")[0]
    in_record = (name in ("sa.lid", "sa.endportlid", "sa.serviceid") or
                 part.endswith(("record", "info", "states", "description")))
    if "16b.l4" in packet:
        return part not in ("pbc", "rhf", "direction", "portnumber")
    if packet.get("bth.opcode") in (0x0b, 0x2b) and part in ("reth", "immdt"):
        return True
    if packet.get("bth.opcode", 0) >= 0xe8 and part == "kdeth":
        return True
    if in_record and packet.get("rmpp.flags.active"):
        # Wireshark takes any segment for a first one, or else waits for the last.
        if packet["rmpp.rmpptype"] != 1 or not packet["rmpp.flags.first"]:
            return True
        if not by_infiniband and not packet["rmpp.flags.last"]:
            return True
    if by_infiniband:
        # It also decodes the zeros in a request.
        return name == "rmpp.rresptime" or (in_record and name not in packet)
    if name == "mcmemberrecord.mlid":
        return True
    return part in ("pathrecord", "mcmemberrecord", "servicerecord") and \
        packet.get("mad.method") in (0x01, 0x12, 0x13)


def plain(value, kind):
    if kind[0] == "u":
        return int(value, 0) if isinstance(value, str) else value
    return value.replace(":", "").replace(" ", "") if kind == "bytes" else value


def observe(path, shared):
    """{(name, Wireshark's name): {frame: (our values, its)}}, if not excused."""
    columns = sorted({n for _, *names in shared.values() for n in names if n})
    rows = run("tshark", "-r", path, "-Tfields", "-Eaggregator=|",
               "-eframe.number", *("-e" + c for c in columns)).split("\n")[:-1]
    rows = {int(number): dict(zip(columns, cells))
            for number, *cells in (row.split("\t") for row in rows)}
    seen = {}
    for line in run(TOOL, "-r", path, "--json", "--show-keys").splitlines():
        packet = json.loads(line)
        if packet["type"] != "packet":
            continue
        row = rows[packet["frame"]]
        by_infiniband = bool(row["infiniband.bth.opcode"])
        for name, (kind, *names) in shared.items():
            column = names[by_infiniband]
            if not column or excused(name, packet, by_infiniband):
                continue
            ours = [plain(record[name], kind)
                    for record in [packet] + packet.get("more", [])
                    if name in record]
            theirs = [plain(v, kind) for v in row[column].split("|") if v]
            seen.setdefault((name, column), {})[packet["frame"]] = ours, theirs
    return seen


def values_differ(name, frames):
    for frame, (ours, theirs) in frames.items():
        # One shows only a table's first record; one an Aggregate's own modifier.
        if len(theirs) == 1 or name == "mad.attributemodifier":
            ours, theirs = ours[:1], theirs[:1]
        if ours != theirs:
            return f"frame {frame}: {ours}, but Wireshark has {theirs}"
    return None


def relations(kind, frames):
    values = sorted({v for _, theirs in frames.values() for v in theirs})
    if kind == "bytes":
        return [""]
    middle = values[len(values) // 2]
    if kind == "text":
        return [f'== "{middle}"']
    return [f"== {middle}", f"!= {middle}" if len(values) < 3 else f"< {middle}"]


def wireshark_selects(path, filters):
    """sharkd is tshark's engine, and takes many filters after one start."""
    requests = [("load", {"file": path})] + [
        ("frames", {"filter": f, "column0": "frame.number:0"}) for f in filters]
    replies = run("sharkd", "-", input="".join(
        json.dumps({"jsonrpc": "2.0", "id": n + 1, "method": method,
                    "params": params}) + "\n"
        for n, (method, params) in enumerate(requests))).splitlines()
    replies = [json.loads(reply) for reply in replies if reply][1:]
    assert len(replies) == len(filters)
    refused = [f for f, reply in zip(filters, replies) if "result" not in reply]
    assert not refused, refused
    return [{frame["num"] for frame in reply["result"]} for reply in replies]


def filters_differ(path, shared, seen):
    cases = [(f"{column} {relation}", frames)
             for (name, column), frames in seen.items()
             for relation in relations(shared[name][0], frames)
             if name not in INFINIBAND or column.startswith("opa.")]
    theirs = wireshark_selects(path, [text for text, _ in cases])
    for (text, frames), wanted in zip(cases, theirs):
        lines = run(TOOL, "-r", path, "-#", "-t", text).splitlines()
        got = {int(line.split()[0]) for line in lines if "***" not in line}
        # A filter sees only the first of several records.
        wrong = [frame for frame in got ^ wanted
                 if frame in frames and max(map(len, frames[frame])) <= 1]
        if wrong:
            yield f"{text}: frames {sorted(wrong)[:9]}"


def main(path, at_least):
    shared = shared_fields()
    seen = observe(path, shared)
    faults = [f"{column}: {fault}" for (name, column), frames in seen.items()
              if (fault := values_differ(name, frames))]
    seen = {key: frames for key, frames in seen.items()
            if any(theirs for _, theirs in frames.values())}
    faults += filters_differ(path, shared, seen)
    compared = {name for name, _ in seen}
    print(*faults, f"{len(compared)} of {len(shared)} fields compared", sep="\n")
    print("not in the file:", *sorted(set(shared) - compared))
    return bool(faults) or len(compared) < int(at_least)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
