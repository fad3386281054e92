# SPDX-License-Identifier: GPL-2.0
"""What the tests of --top and --metrics share."""
from captures import *

PATH = 0x35


def intervals(*captures, args=()):
    return [json.loads(line) for line in
            tool(*reading(captures), "--top", "--json", *args).splitlines()]


def owner(c, time, job, qp=9, peer=2, **more):
    c.event(time, "owner", lid=1, qp=hex(qp), peer_lid=peer, peer_qp=hex(qp + 100),
            pid=job, job=job, uid_known=1, uid=1000, user="alice", **{"command": "lmp", **more})


def arrives(c, time, psn, qp=9, peer=2, size=1000):
    """A UC Send, which is owed nothing. Returns its length."""
    pkt = packet(0x24, b"", bytes(size), slid=peer, dlid=1, qp=qp, psn=psn)
    c.receive(time, pkt, snap=24)
    return len(pkt.data)


def ask(c, time, tid, delay, server=2, **reply):
    c.send(time, mad_packet(sa(GET, PATH, bytes(64), tid=tid), dlid=server))
    if delay:
        c.receive(time + delay, mad_packet(sa(GET_RESP, PATH, bytes(64), tid=tid, **reply),
                                           slid=server, dlid=1))


def refuses(status, words, *args):
    result = subprocess.run([OPASNC, *args], capture_output=True, text=True)
    same((result.returncode, words in result.stderr), (status, True))
