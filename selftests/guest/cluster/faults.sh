#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Cause findings in real traffic, to check their frames; the drill checks causes.
# The captures go to $LAB_OUT, with the cable's own account of what it hit, for
# judge.py to compare on the host.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
HERE=$(cd "$(dirname "$0")" && pwd)
export TRAFFIC_TIMEOUT=100
cd "$LAB_OUT" || exit

# scene NAME ARG...: capture the function NAME. The live report is NAME.json.
scene() {
	local name=$1 before

	shift
	before=$(lab cable hits | wc -l)
	trap 'lab cable clear; jobs -p | xargs -r kill -KILL 2>/dev/null || :' EXIT
	capture_start "$name" "$@" -B 4096 -w "$TMP/$name.erf" --report --json
	"$name"
	capture_stop "$name"
	cp "$TMP/$name.erf" .
	cp "$TMP/$name.out" "$name.json"
	lab cable hits | tail -n +$((before + 1)) >"$name.hits"
}

healthy() {
	opasaquery -h 2
	opapmaquery -l 2 -m 1
	lab ipoib up connected
	ping -c 1 -s 40000 10.0.0.2
	"$LIB/exchange" -n 3 ud-send:100 rc-send:100 rc-read:40000 rc-write:40000
	traffic psm2 131072 1
	sleep 2.1 # for whatever is outstanding to become overdue
}

# One receive buffer for fifty sends at once. A receiver can still keep up.
receiver_falls_behind() {
	local naks=/sys/class/infiniband/hfi1_0/ports/1/hw_counters/RnrNak before

	before=$(<$naks)
	traffic ib_send_bw -n 50 -r 1 -s 100 && [ "$(<$naks)" -gt "$before" ]
}

damage() {
	lab cable corrupt from=0 opcode=0 skip=2 count=1
	lab cable fecn from=1 opcode=2 skip=4 count=2
	traffic ibv_rc_pingpong -e -n 10 -s 3000
	lab raise 1 xmit-wait 10000000
	lab raise 1 xmit-discards 3
	wait_for 300 receiver_falls_behind
}

user_packets() {
	grep -c user-receive "$LAB_WIRE/hfi1_1.paths"
}

user_packets_reach() {
	sleep 0.2
	[ "$(user_packets)" -ge "$1" ]
}

# The processes that descend from PID.
family() {
	local child

	for child in $(pgrep -P "$1" || :); do
		echo "$child"
		family "$child"
	done
}

# One rank of a job hangs, and an RC connection and two queries lose their answers.
silence() {
	local before job pid

	lab cable drop from=1 opcode=0x11
	lab cable drop from=0 opcode=0x64 qp=1
	opapmaquery -l 2 -m 1 &
	opasaquery -h 2 & # of the subnet manager, which is paused
	traffic ibv_rc_pingpong -e -n 1 -s 100 || :
	before=$(user_packets)
	traffic psm2 8 1000000 &
	job=$!
	wait_for 100 user_packets_reach $((before + 12))
	for pid in $(family "$job"); do
		[[ $(ps -o args= "$pid") != fi_pingpong*\ -B\ * ]] || kill -STOP "$pid"
	done
	# From here on they are the other rank's probes, but for one or two.
	before=$(user_packets)
	wait_for 100 user_packets_reach $((before + 7))
	# Some will end by themselves once the first has.
	family "$job" | xargs kill -KILL 2>/dev/null || :
	wait "$job" || :
}

both_listen() {
	[ "$(grep -c 'listening on' "$TMP/clush")" = 2 ]
}

cluster() {
	local clush pid

	mkdir -p captures
	: >"$TMP/clush"
	PYTHONUNBUFFERED=1 PATH=${OPASNC%/*}:$PATH clush -S -O "ssh_path=$HERE/node" \
		-w 'node[1-2]' opasnc-capture -i any --headers --duration 300 \
		-B 4096 -w 'captures/%h.erf' >>"$TMP/clush" 2>&1 &
	clush=$!
	wait_for 100 both_listen
	"$HERE/step-clock" -5
	lab cable drop from=0 opcode=1 skip=3 every=10 count=7
	traffic ibv_rc_pingpong -e -n 40 -s 4096
	lab cable clear
	for pid in $(pgrep -P "$clush"); do
		kill -INT "$pid"
	done
	wait "$clush"
	lab cable hits | tail -n 7 >cluster.hits
}

check "capture a healthy fabric" scene healthy -i any
check "capture on two nodes with clush" cluster
check "capture damage" scene damage -i any
lab sm pause
check "capture silence" scene silence -i any
# The paused manager must never answer. With the ports in Init, the next test
# starts another.
lab sm stop
opaportconfig -h 2 bounce >/dev/null
sleep 3
finish
