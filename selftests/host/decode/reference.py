#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: reference.py FILE COUNT [SEED]

Check that COUNT random expressions select the frames that they plainly should.
The packets are taken apart here, byte by byte, with none of the tool's tables.
"""
import ipaddress
import operator
import os
import random
import subprocess
import sys

import packets

WIDTHS = {
    "len": 32, "slid": 24, "dlid": 24, "lid": 24, "qp": 24, "srcqp": 24,
    "pkey": 16, "vl": 4, "sc": 5, "sl": 4, "opcode": 8, "psn": 31, "status": 16,
    "opa.9b.dlid": 16, "opa.snc.rhf.icrcerr": 1, "rhf.egroffset": 12,
    "16b.slid": 24, "bth.padcnt": 3, "reth.va": 64, "aeth.syndrome": 8,
    "kdeth.j_key": 16, "grh.dgid": 128, "mad.mgmtclass": 8,
    "mad.transactionid": 64, "portinfo.lid": 32,
}
WORDS = ("inbound outbound mad smp sa pm cm rc uc ud psm bypass ipoib arp error "
         "nak fecn becn grh 16b").split()
RELATIONS = {"==": operator.eq, "<": operator.lt, "<=": operator.le,
             ">": operator.gt, ">=": operator.ge}


def take_apart(direction, word, data, length):
    """{name: value}, with the names of WORDS that hold."""
    f = {"len": length, ["outbound", "inbound"][direction]: 1}
    end = min(len(data), length - 4)

    def put(name, at, size, shift=0, bits=None, order="big"):
        if (at + size + 3) // 4 * 4 <= end:
            value = int.from_bytes(data[at:at + size], order) >> shift
            f[name] = value % (1 << (bits or 8 * size))
        return f.get(name)

    def flag(name, holds):
        if holds:
            f[name] = 1

    if direction:
        f["opa.snc.rhf.icrcerr"], f["rhf.egroffset"] = word >> 63, word >> 32 & 0xfff
        flag("error", word >> 53 or word >> 12 & 7 in (3, 5, 6, 7))
        f["_rhf"] = word >> 12 & 7, word >> 53
    else:
        f["vl"] = word >> 12 & 15
    flag("bypass", word >> 12 & 7 == 4 if direction else word >> 28 & 1)

    if "bypass" not in f:
        put("slid", 6, 2), put("dlid", 2, 2), put("opa.9b.dlid", 2, 2)
        put("sl", 1, 1, 4)
        if put("sc", 0, 1, 4) is not None:
            f["sc"] |= (word >> (27 if direction else 30) & 1) << 4
        at = len(data) >= 8 and {2: 8, 3: 48}.get(data[1] & 3)
    elif len(data) >= 8 and data[7] >> 5 & 3 == 2:
        flag("16b", True)
        put("sc", 4, 4, 20, 5, "little")
        flag("fecn", put("_f", 7, 1, 4, 1)), flag("becn", put("_b", 3, 1, 7))
        if put("pkey", 10, 2, order="little") is not None:
            f["slid"] = put("_s", 0, 4, 0, 20, "little") | (data[9] & 15) << 20
            f["dlid"] = put("_d", 4, 4, 0, 20, "little") | (data[9] >> 4) << 20
            f["16b.slid"] = f["slid"]
        at = len(data) >= 12 and {8: "fm", 9: 16, 10: 56}.get(data[8])
    else:
        return f

    mad = None
    if at == "fm":
        put("qp", 17, 3), put("srcqp", 21, 3), flag("ud", True)
        mad = 24
    elif at:
        if at > 16:
            flag("grh", True), put("grh.dgid", at - 16, 16)
        opcode = put("opcode", at, 1)
        put("qp", at + 5, 3), put("psn", at + 8, 4, 0, 31)
        put("bth.padcnt", at + 1, 1, 4, 3 if "16b" in f else 2)
        if "16b" not in f:
            put("pkey", at + 2, 2)
            flag("fecn", put("_f", at + 4, 1, 7))
            flag("becn", put("_b", at + 4, 1, 6, 1))
        if opcode is not None:
            flag({0: "rc", 1: "uc", 3: "ud"}.get(opcode >> 5, "_"), True)
            flag("nak", opcode == 0xca)
        if len(data) >= at + 8:
            mad = extensions(f, put, flag, data, at, length)
    if mad:
        datagram(f, put, flag, mad)
    return f


def jobs(f, put, flag, bth, opcode):
    """PSM2 and OPX, which share some opcodes, and differ in the QP and the PSN."""
    counted = 0 < (put("_count", bth + 30, 2, order="little") or 0) < 0xffff
    opx = opcode >= 0xe8 or (not put("_index", bth + 20, 4) and
                             (opcode == 0xc6 or (0xc1 <= opcode <= 0xc5 and counted)))
    flag("psm", f.get("opcode", 0xff) < 0xe0 and not opx)
    if opx and "qp" in f:
        flag("nak", opcode == 0xc6 and f["qp"] >> 8 & 0xff in (3, 0x30))
        f["qp"] &= 0xff00ff if f["qp"] >> 16 == 0x80 else 0xffffff
    if opx and opcode == 0xc2:
        put("psn", bth + 9, 3)
    elif opx:
        put("psn", bth + 8, 3, order="little")
    if opcode in (0xc9, 0xca, 0xcb, 0xce, 0xcf, 0xd0, 0xd1) or (opx and opcode == 0xc6):
        f.pop("psn", None)
    if 0xe0 <= opcode <= 0xe7:
        return
    # A job's full eager buffers, and gaps in its expected flows
    rcvtype, errors = f.get("_rhf", (None, None))
    if (rcvtype, errors) == (1, 0x40) or (rcvtype == 0 and not errors & ~0x38):
        f.pop("error", None)


def extensions(f, put, flag, data, bth, length):
    opcode, at = data[bth], bth + 12
    if opcode >= 0xc0:
        jobs(f, put, flag, bth, opcode)
        put("kdeth.j_key", at + 4, 2, order="little")
        at += 8
    if opcode in (0x06, 0x0a, 0x0b, 0x0c, 0x26, 0x2a, 0x2b, 0xe0, 0xe4):
        put("reth.va", at, 8)
    if opcode in (0x0d, 0x0f, 0x10, 0x11, 0x12, 0xe1, 0xe5, 0xe7):
        flag("nak", (put("aeth.syndrome", at, 1) or 0) >> 5 in (1, 3))
    payload = at + {0x00: 0, 0x04: 0, 0x05: 4, 0x64: 8, 0x65: 12}.get(opcode, length)
    if opcode in (0x64, 0x65):
        put("srcqp", at + 5, 3)
        if int.from_bytes(data[bth + 5:bth + 8], "big") < 2:
            return payload
    first = put("_first", payload, 4)
    flag("ipoib", first in (0x08000000, 0x08060000, 0x80350000, 0x86dd0000))
    flag("arp", first == 0x08060000 and put("_arp", payload + 4, 4) is not None)
    return None


def datagram(f, put, flag, at):
    flag("mad", True)
    mclass = put("mad.mgmtclass", at + 1, 1)
    flag({1: "smp", 0x81: "smp", 3: "sa", 4: "pm", 7: "cm"}.get(mclass, "_"), True)
    put("status", at + 4, 2, 0, 15 if mclass == 0x81 else 16)
    put("mad.transactionid", at + 8, 8)
    attr, opa = put("_attr", at + 16, 2), put("_version", at, 1) == 0x80
    method, good = put("_method", at + 3, 1), not f.get("status", 0) & 0x7fff
    port = None
    if "smp" in f and method != 1:
        start = at + (64 if not opa else 32 if mclass == 1 else 176)
        head = put("_head", start, 4) or 0
        if attr == 0x15 and good:
            port = start
        elif attr == 0x80 and head >> 15 == 0x15 << 1:
            port = start + 8
        elif attr == 0x80 and head == 0x00100008 and opa:
            port = put("_next", start + 72, 4, 15) == 0x15 << 1 and start + 80
    elif "sa" in f and attr == 0x12 and method & 0x80 and good:
        flags, size = put("_flags", at + 26, 1) or 0, put("_size", at + 32, 4) or 0
        if not flags & 1 or (flags & 2 and put("_type", at + 25, 1) == 1 and
                             not 1 <= size <= 20):
            port = at + (64 if opa else 60)
    if port:
        put("portinfo.lid", port + (0 if opa else 16), 4 if opa else 2)


class Maker:
    """Each method returns an expression and the set of frames that pass it."""

    def __init__(self, rng, frames):
        self.rng, self.all = rng, set(frames)
        self.has = {name: {n: [f[name]] for n, f in frames.items() if name in f}
                    for name in [*WIDTHS, *WORDS]}
        self.has["lid"] = {n: self.has["slid"].get(n, []) + self.has["dlid"].get(n, [])
                           for n in {*self.has["slid"], *self.has["dlid"]}}
        self.seen = {name: sorted({v for vs in self.has[name].values() for v in vs})
                     for name in WIDTHS}

    def number(self, name, mask):
        value = self.rng.choice(self.seen[name] + [0]) & mask
        value += self.rng.choice([0, 0, 0, 1, -1, self.rng.getrandbits(WIDTHS[name])])
        return value % (1 << WIDTHS[name])

    def spell(self, name, value):
        if WIDTHS[name] == 128:
            return ipaddress.IPv6Address(value).exploded
        return self.rng.choice([str, hex])(value)

    def comparison(self):
        rng = self.rng
        name = text = rng.choice(list(WIDTHS))
        mask = -1
        if rng.random() < 0.25 and WIDTHS[name] < 128:
            mask = rng.getrandbits(WIDTHS[name])
            text = rng.choice(["%s & %#x", "(%s&%d)"]) % (name, mask)
        sign = rng.choice([*RELATIONS, "", "!=", "in", "not in"])
        if sign in ("in", "not in"):
            ranges = [sorted(self.number(name, mask) for _ in range(rng.choice([1, 1, 2])))
                      for _ in range(rng.choice([1, 2, 3, 20]))]
            text += " %s {%s}" % (sign, ", ".join(
                "..".join(self.spell(name, v) for v in r) for r in ranges))
            fits = lambda v: any(r[0] <= v <= r[-1] for r in ranges)
        else:
            value = self.number(name, mask)
            sign = sign or ("==" if text[0] == "(" else "")
            text += f" {sign} {self.spell(name, value)}"
            fits = lambda v: RELATIONS.get(sign, operator.eq)(v, value)
        negated = sign in ("!=", "not in")
        return text, {n for n, values in self.has[name].items()
                      if any(fits(v & mask) for v in values) != negated}

    def term(self, depth):
        choice = self.rng.random()
        if choice < 0.15:
            text, passing = self.term(depth)
            return self.rng.choice(["not ", "!"]) + text, self.all - passing
        if choice < 0.35 and depth:
            text, passing = self.expression(depth - 1)
            return f"({text})", passing
        if choice < 0.6:
            word = self.rng.choice(WORDS)
            return word, set(self.has[word])
        return self.comparison()

    def expression(self, depth):
        groups = [[self.term(depth) for _ in range(self.rng.choice([1, 1, 2]))]
                  for _ in range(self.rng.choice([1, 1, 2, 3]))]
        text = self.rng.choice([" or ", "||"]).join(
            self.rng.choice([" and ", " && ", " AND "]).join(t for t, _ in group)
            for group in groups)
        return text, set().union(*(set.intersection(*(p for _, p in group))
                                   for group in groups))


def main(path, count, seed="1"):
    frames = {frame: take_apart(*rest) for frame, *rest in packets.read(path)}
    maker = Maker(random.Random(seed), frames)
    telling = 0
    for _ in range(int(count)):
        text, wanted = maker.expression(2)
        result = subprocess.run([os.environ["OPASNC"], "-r", path, "-#", "-t", text],
                                text=True, capture_output=True)
        if "too complex" in result.stderr:
            continue
        got = {int(line.split(None, 1)[0]) for line in result.stdout.splitlines()}
        if result.returncode or got != wanted:
            frame = min(got ^ wanted, default=1)
            sys.exit(f"{text}\n{result.stderr}frame {frame}: {frames[frame]}")
        telling += 0 < len(wanted) < len(frames)
    assert telling > int(count) * 0.5, telling


if __name__ == "__main__":
    main(*sys.argv[1:])
