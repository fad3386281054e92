#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The packages for a node with no compiler, and the recorder's unit.
# shellcheck disable=SC2317 source=node.sh
. "$(dirname "$0")/node.sh"

events=/var/log/opasnc/hfi1_0

rpms() {
	rpm --dbpath "$TMP/rpm" --nodeps "$@"
}

# systemd runs as the first process of a namespace, with no unit but ours.
start_systemd() {
	local units=$TMP/units

	mkdir -p "$units/opasnc-recorder@.service.d"
	cp /lib/systemd/system/opasnc-recorder@.service "$units"
	echo '[Unit]' | tee "$units/basic.target" >"$units/sysinit.target"
	printf '[Service]\nStandardOutput=append:%s\nRestartSec=1\n' "$TMP/journal" \
		>"$units/opasnc-recorder@.service.d/lab.conf"
	container=lab SYSTEMD_UNIT_PATH=$units \
		unshare --fork --pid --cgroup --mount-proc sh -c \
		'mount -t tmpfs run /run/systemd && exec "$@"' sh \
		/lib/systemd/systemd --unit=opasnc-recorder@hfi1_0.service &
}

runs() {
	[ "$(grep -cs '^listening on' "$TMP/journal")" = "$1" ]
}

recorded() {
	opasnc-capture -r "$events"/event-2*.erf error 2>/dev/null | grep -i icrc
}

records() {
	local n systemd pid

	mkdir -p "$events" /run/systemd
	for n in {10..29}; do touch -d "@$n" "$events/event-19700101-0000$n-000$n.erf"; done
	touch -d @20 "$events/notes"
	start_systemd
	wait_for 120 runs 1 || { cat "$TMP/journal"; false; }

	lab cable corrupt from=1 opcode=4 count=1
	traffic ibv_rc_pingpong -n 3 -s 64
	wait_for 60 recorded
	lab cable clear
	same "$(find "$events" -name 'event-*' | wc -l)" 15
	ls "$events/notes" "$events"/event-1970*-00029.erf
	same "$(stat -c %a "$events" "$events"/event-2*.erf | sort -u | xargs)" '600 700'

	systemd=$(pgrep -P $!)
	pid=$(pgrep -P "$systemd" opasnc-capture)
	kill "$pid"
	wait_for 60 runs 2
	kill -KILL "$systemd"
	wait $! || :
	wait_for 60 rmmod opasnc_tap
}

purges() {
	dpkg -P opasnc "opasnc-modules-$(uname -r)"
	nothing_left
}

erases() {
	rpms -e opasnc "kmod-opasnc-$(uname -r)"
	nothing_left
}

check "the tool's and the prebuilt module's .deb install" prebuilt_deb
check "a capture loads the module, and equals the wire log" captures
check "the unit records an error, keeps to its bounds and restarts" records
check "purging them leaves nothing" purges
check "the same two RPMs install" rpms -i "$PARCEL"/{opasnc-[0-9],kmod-}*.rpm
check "a capture with them equals the wire log" captures
check "erasing them leaves nothing" erases
finish
