#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each packet, event and port counts once, and what is not known is not zero.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
CASES=$OPASNC_TOP/selftests/cases

# report EXPRESSION ARG...: its value, for the JSON report r.
report() {
	opasnc "${@:2}" --report --json |
		"$PYTHON" -S -c "import json, sys; r = json.load(sys.stdin); print($1)"
}

lost() {
	opasnc "$@" -w lost.erf 2>&1 | grep 'packets lost'
}

# like_sample ARG...: every output is that of the sample alone.
like_sample() {
	local figures='[(f["kind"], f["count"], f.get("rise")) for f in r["findings"]],
r["traffic"], len(r["ports"])'

	same "$(opasnc "$@" --count)" 1000
	diff <(opasnc "$@" -tt) <(opasnc -r "$SAMPLE" -tt)
	same "$(report "$figures" "$@")" "$(report "$figures" -r "$SAMPLE")"
	same "$(lost "$@")" "7 packets lost"
	same "$(numbers lost.erf)" 0-999
	has 'counts lost=7 captured=1000 .*final=1' comments lost.erf
}

copies() {
	opasnc -r "$SAMPLE" -w a.pcapng
	opasnc -r "$SAMPLE" -w a.pcap
	opasnc -r "$SAMPLE" -w part.erf -c 300
	gzip <"$SAMPLE" >a.gz
	for other in "$SAMPLE" a.gz a.pcap a.pcapng part.erf; do
		like_sample -r "$other" -r "$SAMPLE"
	done
	cat a.gz a.gz >twice.gz
	like_sample -r twice.gz
}

joined() {
	opasnc -r "$SAMPLE" -w "a.$1"
	mergecap -F "$2" "${@:3}" -w both "a.$1" "a.$1"
	like_sample -r both
}

beside_its_parts() {
	mkdir in
	opasnc -r "$SAMPLE" -w in/a.erf -C 50k
	like_sample -r in
	like_sample -r in -r "$SAMPLE"
}

windows() {
	mkdir in
	opasnc -r "$SAMPLE" -w in/a.erf --trigger 'psn == 510 or psn == 560 or psn == 610' \
		--before 2s --after 205ms
	mergecap -w all.pcapng in/*
	cat in/* >all.erf
	for input in in all.pcapng all.erf; do
		same "$(lost -r $input)" "7 packets lost"
		same "$(numbers lost.erf)" 310-630
		same "$(comments lost.erf | grep -c port_xmit_wait)" 1
	done
}

flap() {
	same "$(opasnc -r "$CASES/flap" --count)" 52
	same "$(report '[(f["count"], f.get("rise")) for f in r["findings"]]' \
		-r "$CASES/flap")" "[(3, None), (3, 15)]"
}

real_repeats() {
	py "write('a', [port(), *[numbered(1)] * 3, numbered(1, 0.0100001), numbered(1, 1)])
write('foreign', map(bare, [numbered(2), numbered(2), numbered(3)]))"
	gzip -k a foreign
	same "$(opasnc -r a --count)" 5
	same "$(opasnc -r a -r a.gz --count)" 5
	same "$(opasnc -r foreign -r foreign.gz --count)" 3
}

two_at_once() {
	py "
for name, late, packets in ('a', 0, range(60)), ('b', 2e-6, range(40, 100)):
    write(name, [port(time=packets[0] / 100), *(numbered(n, n / 100 + late) for n in packets),
                 event('counts', packets[-1] / 100 + 0.005, final=1)])"
	same "$(lost -r a -r b)" "0 packets lost"
	same "$(numbers lost.erf)" 0-99
}

loss_survives() {
	opasnc -r "$CASES/queue-overrun.pcapng.gz" -w a.pcapng
	editcap a.pcapng b
	editcap -F nsecpcap a.pcapng c
	mergecap -w d a.pcapng
	tshark -r a.pcapng -w e
	for file in b c d e; do
		same "$(lost -r $file)" "139 packets lost, at least"
	done
}

loss_unknown() {
	py "write('whole', [port(), event('state', logical=4), *map(numbered, range(9)),
event('counts', 1, captured=9, final=1)])
write('killed', [port(), event('state', logical=4), *map(numbered, range(9))])
write('before', [port(time=-2), numbered(99, -2), event('counts', -1, captured=1, final=1)])"
	tshark -r whole -Y opa -w shown
	editcap -F nsecpcap -r whole packets 3-11
	for file in killed shown packets; do
		same "$(lost -r $file)" "an unknown number of packets lost"
		mv lost.erf copy.erf
		same "$(lost -r copy.erf)" "an unknown number of packets lost"
		same "$(report 'r["traffic"]["capture_lost"]' -r copy.erf)" None
		same "$(lost -r $file -r before)" "an unknown number of packets lost"
		same "$(lost -r $file -r whole)" "0 packets lost"
		same "$(numbers lost.erf)" 0-8
	done
	editcap "$CASES/queue-overrun.pcapng.gz" old
	has 'unknown|at least' lost -r old
}

two_adapters() {
	local ports='sorted((p["adapter"], p["packets"]) for p in r["ports"])'
	local wanted="[('hfi1_0', 604), ('hfi1_1', 160)]"

	for format in erf pcapng pcap; do
		for n in 0 1; do
			opasnc -r "$CASES/two-adapters/adapter$n.erf.gz" -w $n.$format
		done
		mergecap -w $format {0,1}.$format
	done
	same "$(report "$ports" -r erf)" "$wanted"
	same "$(report "$ports" -r pcapng)" "$wanted"
	same "$(report "$ports" -r pcapng -r 1.erf -r erf)" "$wanted"
	fails 1 'cannot be told apart' opasnc -r pcap --count
}

other_slot() {
	py "
for n in 0, 1:
    write(f'{n}', [port(guid=7, at=n + 1, unit=n),
                   *(numbered(i, host=n + 1, interface=n) for i in range(5 + 5 * n))])"
	same "$(opasnc -r 0 -r 1 --count)" 10
	same "$(report '[p["packets"] for p in r["ports"]]' -r 0 -r 1)" "[10]"
}

same_host_name() {
	opasnc -r "$CASES/same-host-name" -w both.pcapng
	for input in "$CASES/same-host-name" both.pcapng; do
		same "$(report 'len(r["ports"]), [(f["kind"], f["count"]) for f in r["findings"]]' \
			-r "$input")" "2 [('lost-in-fabric', 1), ('retransmission', 1)]"
	done
}

try "a file beside its copies" copies
try "ERF that mergecap has joined to itself" joined erf pcapng
try "the same, as pcap" joined erf nsecpcap
try "the same, from pcapng" joined pcapng pcapng
try "the same, end to end" joined pcapng pcapng -a
try "a file beside its parts" beside_its_parts
try "a recorder's windows, apart and joined" windows
try "a flapping link's six files" flap
try "packets that really came twice stay" real_repeats
try "two captures that ran at once" two_at_once
try "loss survives Wireshark's tools" loss_survives
try "loss that is not known stays so" loss_unknown
try "one host's adapters, joined by mergecap" two_adapters
try "one port that two captures numbered differently" other_slot
try "two nodes of one name" same_host_name
finish
