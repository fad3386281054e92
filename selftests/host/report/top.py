#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""--top: its figures, its tables, and its screen in tmux."""
import re
import signal
import time

from watching import *


def two_jobs(seconds=4):
    c = Capture(lid=1)
    owner(c, 0, 4711)
    owner(c, 0, 4712, qp=10, peer=3, command="\x1b[2J\"evil")
    for n in range(100 * seconds):
        arrives(c, n / 100 + 0.001, n)
        if n % 10 == 0:
            arrives(c, n / 100 + 0.002, n // 10, qp=10, peer=3)
            ask(c, n / 100 + 0.003, n + 1, 0.002, server=4)
    return c


def total(objects, way, unit):
    return sum(one[way][unit] for one in objects)


@case
def rates_by_job_and_peer():
    size = arrives(Capture(), 0, 0)
    for one in intervals(two_jobs())[:-1]:
        same(one["seconds"], 1)
        rows = {(row.get("job"), row.get("lid")): row for row in one["rows"]}
        same(set(rows), {(4711, 2), (4712, 3), (None, 4)})
        same(rows[4711, 2]["in"]["bits_per_second"], 800 * size)
        same(rows[4712, 3]["in"]["packets"], 10)
        same(rows[4712, 3]["command"], "\x1b[2J\"evil")
        same(rows[None, 4]["operations"], 10)
        near(rows[None, 4]["p99"], 0.002, 1e-6)


@case
def intervals_add_up_to_the_report():
    c = two_jobs()
    c.receive(1.5, send(0), bits=ICRC_ERROR)
    ask(c, 1.7, 9999, 1.5, server=4)
    report, all_of_them = Report(c), intervals(c, args=["--interval", "0.3"])
    rows = [row for one in all_of_them for row in one["rows"]]
    for way in "in", "out":
        same(total(rows, way, "bytes"), total(all_of_them, way, "bytes"))
    same(total(rows, "in", "packets") + total(rows, "out", "packets"), report["ports"][0]["packets"])
    same(sorted(found["text"] for one in all_of_them for found in one["findings"]),
         sorted(found["text"] for found in report["findings"]))


@case
def runs_of_middles_count_as_their_packets_do():
    """A filter makes the tool take each packet alone. Some are odd, and some come again."""
    c = Capture(lid=1)
    for n, psn in enumerate([*range(300), *range(250, 400)]):
        time, data = n / 5000, bytes(256)
        c.send(time, packet(0x07 + (psn % 40 == 39), b"", data, qp=9, psn=psn,
                            ackreq=psn % 40 in (15, 39)), snap=24)
        c.receive(1 + time, packet(0x0e, b"", data + data * (n == 7), slid=2, dlid=1, psn=psn),
                  bits=ICRC_ERROR * (n == 100), snap=24)
    alone, in_runs = (intervals(c, args=["--interval", "0.013", *more]) for more in (["len > 0"], []))
    for one in alone + in_runs:
        del one["filtered"]
    same(in_runs, alone)
    same(sum(found["count"] for one in in_runs for found in one["findings"]), 51)


@case
def a_lasting_fault_is_told_once_and_soon():
    c = two_jobs(8)
    ask(c, 1.05, 9999, None, server=4)
    c.send(1.05, send(5, dlid=7))
    found = [(n, finding["kind"]) for n, one in enumerate(intervals(c))
             for finding in one["findings"]]
    same(found, [(2, "stalled"), (3, "unanswered")])
    same({row.get("lid"): row["trouble"] for row in intervals(c)[4]["rows"] if "trouble" in row},
         {4: "unanswered"})
    same([one["findings"] for one in intervals(c, args=["mad"]) if one["findings"]], [])


@case
def every_peer_in_trouble_is_marked():
    c = Capture(lid=1)
    for lid in range(2, 102):
        ask(c, 0.1, lid, 0.001, server=lid, status=0x100)
        ask(c, 5.1, 1000 + lid, 0.001, server=lid)
    same([row.get("trouble") for row in intervals(c)[5]["rows"]], 100 * ["mad-status"])
    assert "and 68 more, which --json lists" in tool("-r", c.save(), "--top")


@case
def a_flood_is_told_while_it_lasts():
    c = Capture(lid=1)
    for n in range(6000):
        ask(c, n / 1000, n + 1, 0.0001)
    found = [(n, finding["kind"]) for n, one in enumerate(intervals(c))
             for finding in one["findings"]]
    same(found, [(1, "request-flood")])


@case
def a_real_jobs_faults_are_told_in_turn():
    found = [finding["kind"] for one in intervals(os.environ["OPASNC_TOP"] + "/selftests/cases/mpi-whole-job")
             for finding in one["findings"]]
    same(found, ["straggler", "silent-peer", "silent-peer", "unmatched-send"])


@case
def loss_is_shown_where_it_happened():
    c = two_jobs()
    c.loss(2.5, 2.3, 2.4, 77)
    same([one["lost"] for one in intervals(c)], [0, 0, 77, 0])
    same(tool("-r", c.path, "--top").count("Not keeping up: 77 packets lost"), 1)


@case
def tables_are_plain_text():
    text = tool("-r", two_jobs().save(), "--top", "-w", "copy.erf", "lid 3")
    same(text.count("WHAT"), 4)
    assert re.fullmatch(r"[ -~\n]*", text) and "job 4712" in text and "4711" not in text, text
    same(tool("-r", "copy.erf", "--count"), "40\n")


@case
def a_long_silence_is_one_interval():
    c = Capture().runs(0.5, 10**8)
    same([one["in"]["packets"] for one in intervals(c)], [1, 0, 1])


@case
def mistakes_are_refused():
    file = two_jobs(1).save()
    refuses(2, "needs --top or --metrics", "-r", file, "--interval", "1")
    refuses(2, "at least 10ms", "-r", file, "--top", "--interval", "1ms")
    refuses(2, "do not go with", "-r", file, "--top", "--report")
    refuses(2, "no room on standard output", "-r", file, "--top", "-w", "-")


class Terminal:
    """A window that runs a command, between two looks at the terminal's modes."""

    def __init__(self, command, environment=""):
        self.tmux("new-session", "-d", "-x", "80", "-y", "12",
                  f"ulimit -c 0; stty -g >before; {environment} sh -c 'echo $$ >pid; exec {OPASNC} {command}';"
                  "stty -g >after; echo ended; exec sleep 60")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        os.remove("socket")

    def tmux(self, *args):
        return subprocess.check_output(["tmux", "-f", "/dev/null", "-S", "socket", *args], text=True)

    def shows(self, pattern, *keys):
        if keys:
            self.tmux("send-keys", *keys)
        for _ in range(600):
            text = self.tmux("capture-pane", "-p")
            if re.search(pattern, text, re.M | re.S):
                return text
            time.sleep(0.05)
        raise AssertionError(f"no {pattern} in\n{text}")

    def is_restored(self):
        self.shows("ended")
        same(open("after").read(), open("before").read())
        same(self.tmux("display", "-p", "#{alternate_on} #{cursor_flag}"), "0 1\n")


@case
def keys_sort_group_pause_and_quit():
    with Terminal(f"-r {two_jobs(3).save()} --top --interval 1h") as t:
        t.shows(r"job 4711 \(lmp\).*job 4712 \(\\x1b.*^MAD.*END OF FILE")
        t.shows(r"^MAD.*job 4711.*sort: ops", "s", "s", "s")
        t.shows(r"^no job.*^job 4711.*group: job", "g")
        t.shows(r"^all +4 .*group: peer", "g")
        t.shows(r" 2 qp 0x9 .*group: connection", "g", "g")
        t.tmux("resize-window", "-x", "120", "-y", "7")
        t.shows(r"^[^\n]{120}$.*^\d+ more .*^q quit")
        t.tmux("resize-window", "-x", "10", "-y", "2")
        t.tmux("resize-window", "-x", "80", "-y", "24")
        t.shows(r"job 4712")
        t.tmux("send-keys", "q")
        t.is_restored()
    with Terminal(f"-r - --top <{two_jobs(30).save()}", "LC_ALL=C TERM=vt100") as t:
        t.shows("WHAT")
        paused = t.shows("PAUSED", "p")
        assert paused.isascii()
        time.sleep(1.3)
        same(t.shows("PAUSED"), paused)
        t.shows(rf"\A(?!{re.escape(paused.splitlines()[0])}).*PAUSED", "n")
        t.shows("stopped before the end", "q")
        t.is_restored()


@case
def the_terminal_is_restored_after_any_signal():
    file = two_jobs(1).save()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT:
        with Terminal(f"-r {file} --top") as t:
            t.shows("END OF FILE")
            os.kill(int(open("pid").read()), number)
            t.is_restored()


@case
def a_dumb_terminal_gets_tables():
    with Terminal(f"-r {two_jobs(1).save()} --top", "TERM=dumb") as t:
        t.shows("WHAT.*ended")


run()
