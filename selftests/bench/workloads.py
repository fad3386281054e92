# SPDX-License-Identifier: GPL-2.0
"""What one of the lab's adapters saw of real workloads, as one second of traffic.

tcpdump gets UDP frames of the same sizes, with as much of each captured.
"""
import bisect
import gzip
import itertools
import mmap
import struct
from pathlib import Path

import mix
import packets as p

CASES = Path(__file__).resolve().parent.parent / "cases"
CAPTURES = ["sweep/n0", "lustre-work/server", "steady-ping", "two-adapters/adapter0",
            "mpi-whole-job/n0", "mpi-jobs/psm2-healthy-0", "mpi-jobs/opx-1.17-healthy-0"]
META, MORE = 27, 0x80
SNC_LEN = 16
PEER = 2
BULK, SNAPLEN = 1024, 128


def records(name: str) -> list[bytes]:
    data, at, found = gzip.decompress((CASES / f"{name}.erf.gz").read_bytes()), 0, []
    while at < len(data):
        found.append(data[at:at + int.from_bytes(data[at + 10:at + 12], "big")])
        at += len(found[-1])
    return found


def is_meta(record: bytes) -> bool:
    return record[8] & ~MORE == META


def is_fact(record: bytes) -> bool:
    return is_meta(record) and b"ended=1" not in record and \
        any(b"opasnc " + kind in record for kind in (b"host", b"owner", b"connection"))


def moved(record: bytes, port: bytes, second: float) -> bytes:
    """To that time, and to the port that the record "port" describes."""
    return struct.pack("<II", int(second * 2**32), p.EPOCH) + record[8:9] + \
        bytes([record[9] & ~3 | port[9] & 3]) + record[10:17] + port[17:24] + record[24:]


def packet_start(record: bytes) -> int:
    return (32 if record[16] & MORE else 24) + SNC_LEN


def wire_length(record: bytes) -> int:
    return int.from_bytes(record[14:16], "big") - SNC_LEN


def snapped(record: bytes) -> bytes:
    size = packet_start(record) + SNAPLEN
    if len(record) - packet_start(record) <= BULK:
        return record
    return record[:10] + struct.pack(">H", size) + record[12:size]


def udp(record: bytes, second: float) -> bytes:
    size = max(wire_length(record), 42)
    kept = max(min(size, len(record) - packet_start(record)), 42)
    src, dst = (1, 2) if record[packet_start(record) - SNC_LEN + 1] else (2, 1)
    frame = mix.frame(17, struct.pack(">4H", 40000 + src, 40000 + dst, size - 34, 0),
                      size, src, dst)
    return struct.pack("<4I", 0, int(second * 10**6), kept, size) + frame[:kept]


def one_second(whole: bool) -> tuple[bytes, list[bytes], list[bytes]]:
    """What the file says before its packets, their records, and tcpdump's."""
    found = [record for name in CAPTURES for record in records(name)]
    port = next(record for record in found if b"opasnc port" in record)
    told = [port, *filter(is_fact, found)]
    packets = [record if whole else snapped(record)
               for record in found if not is_meta(record)]
    timed = [(record, n / len(packets)) for n, record in enumerate(packets)]
    return (b"".join(moved(record, port, 0) for record in told),
            [moved(record, port, second) for record, second in timed],
            [udp(record, second) for record, second in timed])


def peer_lids(erf: list[bytes]) -> list[int]:
    """Where the other node's LID lies in these records, once they are joined."""
    starts = itertools.accumulate(map(len, erf), initial=0)
    return [start + at for start, record in zip(starts, erf)
            for at in (packet_start(record) + 2, packet_start(record) + 6)
            if record[at:at + 2] == PEER.to_bytes(2, "big")]


def write_erf(path: str, count: int, whole: bool = False) -> None:
    """Each second has another peer, or its packets would be taken for resends."""
    told, erf, _ = one_second(whole)
    mix.write_erf(path, count, erf, told)
    lids, size = peer_lids(erf), sum(map(len, erf))
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for peer, start in enumerate(range(len(told), len(data), size), PEER):
            lid, left = peer.to_bytes(2, "big"), len(data) - start
            for at in lids[:bisect.bisect(lids, left)]:
                data[start + at:start + at + 2] = lid


def write_pcap(path: str, count: int, whole: bool = False) -> None:
    mix.write_pcap(path, count, one_second(whole)[2])
