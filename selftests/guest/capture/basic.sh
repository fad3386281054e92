#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Starting and ending a capture. This needs an adapter, but not the lab.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_tap
fabric_up

adapter=$("$OPASNC" -D | sed -En '1s/^([0-9]+\.)?([^ \t]+).*/\2/p')
[ -n "$adapter" ] || skip_all "needs an adapter"

# One request and its answer.
ask() {
	if in_lab; then
		opasmaquery -l 2 >/dev/null
	else
		opasaquery -o classportinfo >/dev/null
	fi
}

holds() {
	[ "$("$OPASNC" -r "$1" --count 2>/dev/null)" -ge "$2" ]
}

hooks() {
	grep -c '\[hfi1\]' /sys/kernel/tracing/enabled_functions || :
}

idle_has_no_hook() {
	local before

	before=$(hooks)
	if in_lab; then same "$before" 0; fi
	capture_start c -B 2048 -i "$adapter" -w /dev/null
	[ "$(hooks)" -gt "$before" ]
	capture_stop c
	same "$(hooks)" "$before"
}

drains_on() {
	capture_start c -B 2048 -i "$adapter" -w "$TMP/$1.erf"
	kill -STOP "$(capture_pid c)"
	ask
	kill "-$1" "$(capture_pid c)"
	capture_stop c CONT
	holds "$TMP/$1.erf" 2
	same "$("$OPASNC" -r "$TMP/$1.erf" --count)" "$(capture_count c captured)"
	same "$(stat -c %a "$TMP/$1.erf")" 600
}

outlives_hangup() {
	capture_spawn c nohup "$OPASNC" -i "$adapter" -w "$TMP/nohup.erf"
	wait_for 30 capture_settled c
	kill -HUP $!
	ask
	wait_for 30 holds "$TMP/nohup.erf" 2
	capture_stop c TERM
}

# No signal, and no further packet, pushes it out.
arrives_unprompted() {
	if in_lab; then wire_quiet; fi
	capture_start c -B 2048 -i "$adapter" -w "$TMP/quiet.erf"
	ask
	wait_for 10 holds "$TMP/quiet.erf" 2
	capture_stop c
}

empty_capture() {
	capture_start c -B 2048 -i "$adapter" -w "${LAB_OUT:-$TMP}/empty.erf" 'len == 1'
	capture_stop c
	same "$(capture_count c captured)" 0
	same "$("$OPASNC" -r "${LAB_OUT:-$TMP}/empty.erf" --count)" 0
}

stops_at_count() {
	capture_start c -B 2048 -i "$adapter" -c 3 -w "$TMP/three.erf"
	ask
	ask
	ask
	capture_wait c
	same "$(capture_count c captured)" 3
	same "$("$OPASNC" -r "$TMP/three.erf" --count)" 3
}

hooks_are() {
	[ "$(hooks)" = "$1" ]
}

# Its init waits for the reader to die, and removing a hook can wait for init.
container_exits() {
	local before

	before=$(hooks)
	# shellcheck disable=SC2016
	timeout -s KILL 100 unshare -pf sh -c '"$@" 2>"$0" &
		until grep -s ^listening "$0"; do sleep 0.1; done' "$TMP/inside" \
		"$OPASNC" -i "$adapter" -B 2048 -w /dev/null
	wait_for 60 hooks_are "$before"
}

status_line() {
	script -qec "$OPASNC -i $adapter -B 2048 --duration 2 -w $TMP/tty.erf" /dev/null \
		>"$TMP/tty"
	cat -v "$TMP/tty"
	grep -Eq $'\r.*packets.*/s.*buffer.*lost' "$TMP/tty"
}

check "hooks exist only while a capture is open" idle_has_no_hook
for signal in INT TERM HUP; do
	check "SIG$signal drains the ring into a whole, private file" drains_on $signal
done
check "an ignored SIGHUP stays ignored" outlives_hangup
check "a packet on a quiet link reaches the file" arrives_unprompted
check "a capture of no packets is a whole file" empty_capture
check "-c stops at the count" stops_at_count
check "a container that ends with a capture open takes it along" container_exits
check "a terminal gets a status line" status_line
if in_lab; then lab sm resume; fi
finish
