#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Capture all kinds of traffic through many filters at once, for after-capture.sh.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap

# Each reader of a job's queue may miss other packets, so none reads them.
start() {
	local name=$1

	shift
	capture_start "$name" -i hfi1_1 --no-user -B 4096 "$@"
	names+=("$name")
}

start_all() {
	local n=0 filter

	start all -w "$LAB_OUT/all.erf"
	start headers --headers -w "$LAB_OUT/headers.erf"
	# Numbers: names come from packets that this filter leaves in the kernel.
	start print -n -t -v 'cm or opcode 0x80'
	# The last needs jumps of more than 255 instructions.
	{ cat filters && echo "qp in {$(seq -s , 1 2 901)} or cnp"; } >"$LAB_OUT/filters"
	while read -r filter; do
		start "$((++n))" -s 8 -w "$LAB_OUT/$n.erf" "$filter"
	done <"$LAB_OUT/filters"
}

manage() {
	local kind

	for kind in node portinfo mcmember; do
		opasaquery -h 2 -o "$kind"
	done
	opapmaquery -l 2 -m 5 || : # there is no such port
	opasmaquery -l 2 -o desc
}

damage() {
	lab cable corrupt from=0 opcode=2 count=1
	lab cable error type=3 rte=5 from=0 opcode=2 skip=2 count=1
	lab cable drop from=0 opcode=7 count=1
	lab cable fecn from=1 opcode=0x10 count=1
	"$LIB/exchange" -n 2 -m 3 rc-send:$((3072 + 501)) rc-write:4096 rc-read:2
	lab cable clear
}

other_names() {
	fails 0 '^listening on hfi1_0 ' "$OPASNC" -i ib0 -p --duration 1ms -B 1024 --count
	fails 0 "^listening on $("$OPASNC" -D | sed -n '2s/\t.*//p') " \
		"$OPASNC" -i 2 --duration 1ms -B 1024 --count
}

send() {
	manage
	lab ipoib up
	ping -c 1 -s 1000 10.0.0.2
	(: </dev/tcp/10.0.0.2/7) 2>/dev/null || : # nobody listens
	other_names
	timeout 60 rping -c -a 10.0.0.2 -p 4321 -C 1 || : # nobody listens
	lab ipoib down
	damage
	"$LIB/exchange" -n 2 rc-write:262144
	traffic psm2 1001 1
	lab raise 1 xmit-discards 3
	wait_for 30 grep -q '\*\*\* counter port_xmit_discards rose by 3' "$TMP/print.out"
	lab lid 1 0x10002
	"$LIB/exchange" -g 1 rc-send:1003
	opasmaquery -l 0x10002
	lab wait quiet
}

capture() {
	local name names=()

	wire_quiet
	start_all
	wire_begin
	send >/dev/null
	wire_end
	for name in "${names[@]}"; do
		capture_stop "$name"
		same "$(capture_count "$name" lost)" 0
	done
	cp "$TMP/print.out" "$LAB_OUT/"
}

check "many filters run at once, and a counter's rise is printed" capture
finish
