# SPDX-License-Identifier: GPL-2.0
"""Made-up captures, the tool's report on them, and a runner for the cases."""
import json
import os
import struct
import subprocess
import sys
import tempfile
import traceback
import zlib

sys.dont_write_bytecode = True
HERE = os.path.dirname(os.path.abspath(__file__))
sys.path.insert(0, HERE + "/../lib")
from packets import *

OPASNC = os.environ.get("OPASNC", "opasnc-capture")
POLLED, BACKLOG = 1, 3
NAK_SEQUENCE, NAK_ACCESS, RNR = 0x60, 0x62, 0x2c


class Capture:
    """One file. What is added to it is a Frame, whose number comes later."""

    class Frame:
        number = None

    def __init__(self, host="a", clock=0, snap=None, path=None, **port):
        self.path = path or host + ".erf"
        self.host, self.clock, self.snap = host, clock, snap
        self.host_id = zlib.crc32(host.encode())
        self.ports, self.items = {0: port}, []

    def add(self, time, data):
        self.items.append((time, data, self.Frame()))
        return self.items[-1][2]

    def packet(self, time, pkt, direction, marks=0, interface=0, **options):
        self.ports.setdefault(interface, self.ports[0])
        data = bytearray(record(pkt, direction, time=time + self.clock,
                                host=self.host_id, interface=interface,
                                **{"snap": self.snap, **options}))
        if marks:
            data[16] |= 0x80
            data[24:24] = bytes([126, marks]) + bytes(6)
            data[10:12] = be(len(data), 2)
        return self.add(time, bytes(data))

    def send(self, time, pkt, **options):
        return self.packet(time, pkt, OUT, **options)

    def receive(self, time, pkt, **options):
        return self.packet(time, pkt, IN, **options)

    def meta(self, time, kind, keys, interface=0):
        text = "\n".join(["opasnc " + kind] +
                         [f"{key}={value}" for key, value in keys.items()])
        tag = struct.pack(">HH", 1, len(text.encode())) + text.encode()
        tag += bytes(-len(tag) % 4)
        tags = struct.pack(">4H", 0xff03 if kind == "port" else 0xff05, 4,
                           interface + 1, 8 + len(tag)) + tag
        body = tags + bytes(-len(tags) % 8)
        return (struct.pack("<Q", (EPOCH << 32) + round((time + self.clock) * 2**32)) +
                struct.pack(">BBHHHBB", 0x80 | 27, 4 | interface, 24 + len(body),
                            0, len(tags), 17, 1) + be(self.host_id, 6) + body)

    def event(self, time, kind, **keys):
        return self.add(time, self.meta(time, kind, keys))

    def loss(self, time, first, last, total):
        """The counts that follow a loss."""
        self.event(time, "counts", lost=total, lost_ring_full=total,
                   **{key: round((when + self.clock) * 1e9) + EPOCH * 10**9
                      for key, when in (("first_loss", first), ("last_loss", last))})

    def runs(self, *times, **options):
        """Harmless packets, which show that it was capturing."""
        for time in times:
            self.receive(time, packet(0x64, deth(1, 9), bytes(8), slid=99,
                                      dlid=0xc001, qp=0xffffff), **options)
        return self

    def save(self):
        self.items.sort(key=lambda item: item[0])
        heads = [self.meta(self.items[0][0], "port", {
            "host": self.host, "adapter": f"hfi1_{n}", "host_id": self.host_id,
            "source": 1, "interface": n, **port}, n) for n, port in self.ports.items()]
        for number, item in enumerate(self.items, len(heads) + 1):
            item[2].number = number
        write(self.path, heads + [item[1] for item in self.items])
        return self.path


def tool(*args, **options):
    return subprocess.run([OPASNC, *args], check=True, stdout=subprocess.PIPE,
                          **options).stdout.decode()


def is_sanitized():
    with open(subprocess.check_output(["which", OPASNC]).strip(), "rb") as program:
        return b"__asan_init" in program.read()


def reading(captures):
    return [word for capture in captures for word in
            ("-r", capture if isinstance(capture, str) else capture.save())]


def screen(*captures):
    return tool(*reading(captures), "--report")


class Report(dict):
    def __init__(self, *captures, args=()):
        super().__init__(json.loads(tool(*reading(captures), "--report", "--json", *args)))

    def shows(self, doubts=(), **wanted):
        """Exactly these frames of each kind, and these reasons for doubt."""
        got = {}
        for finding in self["findings"]:
            assert finding["count"] == len(finding["frames"]), finding
            got.setdefault(finding["kind"].replace("-", "_"), []).extend(finding["frames"])
        same({kind: sorted(frames) for kind, frames in got.items()},
             {kind: sorted(frame.number for frame in frames)
              for kind, frames in wanted.items()})
        if doubts is not None:
            same({doubt["reason"] for doubt in self["cannot_tell"]}, set(doubts))
        return self

    def says(self, *phrases):
        texts = [found["text"] for found in self["findings"] + self["cannot_tell"]]
        for phrase in phrases:
            assert any(phrase in text for text in texts), (phrase, texts)
        return self

    def offsets(self):
        """By host, from the clock of host a."""
        offsets = {port["host"]: port["clock"]["offset"] for port in self["ports"]}
        return {host: offset - offsets["a"] for host, offset in offsets.items()}


def same(got, wanted):
    assert got == wanted, f"\ngot:    {got}\nwanted: {wanted}"


def near(got, wanted, within):
    assert abs(got - wanted) <= within, f"{got} is not {wanted}"


def send(psn, opcode=0x04, headers=b"", **link):
    return packet(opcode, headers, bytes(64), psn=psn, **{"qp": 7, "ackreq": 1, **link})


def ack(psn, syndrome=0x1f, **link):
    return packet(0x11, aeth(syndrome), psn=psn, **{"slid": 2, "dlid": 1, "qp": 9, **link})


def psm(opcode, psn=0, word0=0, index=5, **link):
    header = bytearray(psm2(word0=word0))
    header[8:12] = struct.pack("<I", index << 6)
    return packet(opcode, bytes(header), psn=psn, **{"qp": 0x800003, **link})


cases = []
case = cases.append


def run():
    """Each case in a folder of its own. Its name is its description."""
    print(f"TAP version 13\n1..{len(cases)}")
    failed = False
    for number, function in enumerate(cases, 1):
        verdict = "ok"
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                function()
            except Exception:
                print("# " + traceback.format_exc().strip().replace("\n", "\n# "))
                verdict, failed = "not ok", True
            os.chdir("/")
        print(verdict, number, function.__name__.replace("_", " "), flush=True)
    sys.exit(failed)
