#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""--metrics, and the manual's queries and alerts, judged by Debian's promtool."""
import re
import textwrap

from watching import *

TOP = os.environ["OPASNC_TOP"]
PROMTOOL = subprocess.check_output([TOP + "/selftests/lab/setup", "path", "promtool"], text=True).strip()


def metrics(file, *args):
    tool("-r", file, "--metrics", "a.prom", *args)
    return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2])
            for line in open("a.prom") if not line.startswith("#")}


def accepted():
    subprocess.run([PROMTOOL, "check", "metrics"], stdin=open("a.prom"), check=True)


def total(samples, name, *labels):
    return sum(value for series, value in samples.items()
               if series.startswith(f"opasnc_{name}{{") and all(label in series for label in labels))


def minutes(count):
    """Job 4711 is steady, LID 4 is slow, and the third minute has a fault."""
    c = Capture(lid=1)
    owner(c, 0, 4711, command='a"}\\')
    for n in range(6 * count):
        arrives(c, 10 * n + 1, n)
        ask(c, 10 * n + 2, n + 1, 0.9, server=4, status=0x100 * (n == 1))
        if n > 18:
            c.loss(10 * n + 8, 10 * n + 7, 10 * n + 7.5, n)
    ask(c, 133, 9999, None, server=5)
    return c


@case
def the_figures_are_the_reports():
    c = minutes(3)
    samples, report = metrics(c.save()), Report(c)
    accepted()
    same(total(samples, "link_packets_total"), report["ports"][0]["packets"])
    same(total(samples, "service_bytes_total"), total(samples, "link_bytes_total"))
    same(total(samples, "job_packets_total", 'slurm_job="4711"'), 18)
    same(total(samples, "operations_total", 'server="4"'), 18)
    same(total(samples, "operation_errors_total", 'server="4"'), 1)
    near(total(samples, "operation_duration_seconds_sum"), 18 * 0.9, 1e-3)
    same([total(samples, "operation_duration_seconds_bucket", f'le="{le}"') for le in (0.1, 1)], [0, 18])
    same({re.search('kind="(.*)"', series)[1]: value for series, value in samples.items()
          if "findings_total" in series and value},
         {found["kind"]: found["count"] for found in report["findings"]})
    assert "alice" not in open("a.prom").read()
    same((os.stat("a.prom").st_mode & 0o777, sorted(os.listdir())), (0o644, ["a.erf", "a.prom"]))


@case
def no_text_breaks_a_label():
    c = minutes(1)
    c.ports[0]["adapter"] = 'x"} 1 \\ \xff'
    c.event(0, "host", lid=4, name='a"b\\{')
    metrics(c.save())
    accepted()


@case
def series_are_bounded_and_expire():
    c = Capture(lid=1)
    for job in range(1, 1001):
        owner(c, job / 10, job)
        arrives(c, job / 10 + 0.01, job)
        ask(c, job / 10 + 0.02, job, 0.001, server=job + 10)
    file = c.runs(500, 1000).save()
    crowded, later = metrics(file, "--duration", "600"), metrics(file)
    same(sum("job_packets_total" in series for series in crowded), 2 * 257)
    same(total(crowded, "job_packets_total"), 1000)
    same(total(crowded, "operations_total"), 1000)
    same({re.search('slurm_job="(.*?)"', series)[1] for series in later if "slurm_job" in series}, {"other"})
    same(sum("operations_total" in series for series in later), 1)
    assert all(value >= crowded[series] for series, value in later.items() if series in crowded)


def peak_kib(file):
    output = subprocess.run(["/usr/bin/time", "-f", "%M", OPASNC, "-r", file, "--metrics", "a.prom"],
                            check=True, stderr=subprocess.PIPE)
    return int(output.stderr.split()[-1])


@case
def memory_is_flat_over_a_week_of_jobs():
    if is_sanitized():
        return
    c = Capture(lid=1)
    for job in range(1, 100001):
        link = {"qp": 9 + job, "peer": 2 + job % 1000}
        owner(c, 6 * job, job, **link)
        arrives(c, 6 * job + 1, 0, size=8, **link)
        if job % 4 == 0:
            c.send(6 * job + 2, send(0, qp=job, dlid=link["peer"]), snap=24)
    week = peak_kib(c.save())
    assert 100 <= sum("job_packets_total" in line for line in open("a.prom")) // 2 <= 110
    # They are more than its table holds, and none was acknowledged. The last is too late to tell.
    assert 'kind="stalled"} 24999\n' in open("a.prom").read()
    del c.items[170000:]
    most = peak_kib(c.save())
    assert week < 48 << 10 and week - most < 512, (most, week)


@case
def nothing_else_is_replaced():
    file = minutes(1).save()
    os.mkfifo("fifo")
    os.symlink(file, "link")
    refuses(1, "is being read", "-r", file, "--metrics", file)
    refuses(1, "not a regular file", "-r", file, "--metrics", "fifo")
    refuses(1, "not a regular file", "-r", file, "--metrics", "link")
    refuses(1, "No such file", "-r", file, "--metrics", "no/a.prom")
    refuses(1, "the same file", "-r", file, "--metrics", "./b", "-w", "b")
    write("b", [b"kept"])
    refuses(1, "the same file", "-r", file, "--metrics", "./b", "-w", "b")
    same(open("b").read(), "kept")


def manual_block(heading):
    text = open(TOP + "/Documentation/watch.rst").read().split(f"\n{heading}\n")[1]
    return textwrap.dedent(re.search(r"::\n\n((?:    .*\n)+)", text)[1])


@case
def the_manuals_queries_and_alerts_work():
    file = minutes(16).save()
    scrapes = [metrics(file, "--duration", str(60 * minute)) for minute in range(1, 16)]
    for scrape in scrapes:
        scrape['opasnc_last_update_timestamp_seconds{adapter="hfi1_0"}'] -= EPOCH + 59
    rate = 8 * arrives(Capture(), 0, 0) / 10
    by_service, by_job, latency = manual_block("Queries").splitlines()
    port = {"adapter": "hfi1_0"}

    def alert(minute, name, *labels):
        return {"eval_time": f"{minute}m", "alertname": name,
                "exp_alerts": [{"exp_labels": one} for one in labels]}

    def query(text, labels, value):
        return {"expr": f"round(100 * topk(1, {text}))", "eval_time": "10m",
                "exp_samples": [{"labels": labels, "value": round(100 * value)}]}

    with open("rules.yml", "w") as rules:
        rules.write(manual_block("Alerts"))
    with open("test.yml", "w") as test:
        json.dump({"rule_files": ["rules.yml"], "tests": [{
            "interval": "1m",
            "input_series": [{"series": series, "values": " ".join(str(one[series]) for one in scrapes)}
                             for series in scrapes[0]],
            "promql_expr_test": [query(by_service, '{service="UC"}', rate),
                                 query(by_job, '{slurm_job="4711"}', rate),
                                 query(latency, '{server="4"}', 0.991)],
            "alert_rule_test": [
                alert(1, "OmniPathFault"), alert(3, "OmniPathFault", {**port, "kind": "unanswered"}),
                alert(9, "OmniPathFault"), alert(9, "OmniPathSlowServer", {"server": "4"}),
                alert(3, "OpasncNotKeepingUp"), alert(12, "OpasncNotKeepingUp", port),
                alert(14, "OpasncStopped"), alert(18, "OpasncStopped", port)]}]}, test)
    subprocess.run([PROMTOOL, "test", "rules", "test.yml"], check=True, stdout=sys.stderr)


run()
