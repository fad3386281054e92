#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The packages for a node with no compiler, and the two systemd units.
# shellcheck disable=SC2317 source=node.sh
. "$(dirname "$0")/node.sh"

events=/var/log/opasnc/hfi1_0
metrics=/var/lib/prometheus/node-exporter/opasnc-hfi1_0.prom

rpms() {
	rpm --dbpath "$TMP/rpm" --nodeps "$@"
}

# start_systemd NAME [SETTING]: it runs as the first process of a namespace, with
# no unit but opasnc-NAME@hfi1_0.
start_systemd() {
	local units=$TMP/$1 unit=opasnc-$1@.service

	mkdir -p "$units/$unit.d" /run/systemd
	cp "/lib/systemd/system/$unit" "$units"
	echo '[Unit]' | tee "$units/basic.target" >"$units/sysinit.target"
	printf '%s\n' '[Service]' "StandardOutput=append:$TMP/journal" RestartSec=1 \
		"${2:-}" >"$units/$unit.d/lab.conf"
	: >"$TMP/journal"
	container=lab SYSTEMD_UNIT_PATH=$units \
		unshare --fork --pid --cgroup --mount-proc sh -c \
		'mount -t tmpfs run /run/systemd && exec "$@"' sh \
		/lib/systemd/systemd --unit="opasnc-$1@hfi1_0.service" &
	namespace=$!
	wait_for 120 runs 1 || { cat "$TMP/journal"; false; }
}

restarts() {
	kill "$(pgrep -P "$(pgrep -P "$namespace")" opasnc-capture)"
	wait_for 60 runs 2
}

stop_systemd() {
	kill -KILL "$(pgrep -P "$namespace")"
	wait "$namespace" || :
	wait_for 60 rmmod opasnc_tap
}

runs() {
	[ "$(grep -cs '^listening on' "$TMP/journal")" = "$1" ]
}

recorded() {
	opasnc-capture -r "$events"/event-2*.erf error 2>/dev/null | grep -i icrc
}

records() {
	local n

	mkdir -p "$events"
	for n in {10..29}; do touch -d "@$n" "$events/event-19700101-0000$n-000$n.erf"; done
	touch -d @20 "$events/notes"
	start_systemd recorder

	lab cable corrupt from=1 opcode=4 count=1
	traffic ibv_rc_pingpong -n 3 -s 64
	wait_for 60 recorded
	lab cable clear
	same "$(find "$events" -name 'event-*' | wc -l)" 15
	ls "$events/notes" "$events"/event-1970*-00029.erf
	same "$(stat -c %a "$events" "$events"/event-2*.erf | sort -u | xargs)" '600 700'

	restarts
	stop_systemd
}

# counted SERVICE PACKETS: read as a user other than root, as node_exporter does.
counted() {
	setpriv --reuid nobody grep -q \
		"^opasnc_service_packets_total.*\"$1\",direction=\"out\"} $2\$" "$metrics"
}

keeps_metrics() {
	start_systemd metrics 'Environment="OPTIONS=--interval 0.5"'
	traffic ibv_uc_pingpong -n 3 -s 64
	wait_for 60 counted UC 3
	restarts
	traffic ibv_uc_pingpong -n 2 -s 64
	wait_for 60 counted UC 2
	stop_systemd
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
check "the recorder's unit records an error, keeps to its bounds and restarts" records
check "the metrics' unit counts traffic where node_exporter looks, and restarts" keeps_metrics
check "purging them leaves nothing" purges
check "the same two RPMs install" rpms -i "$PARCEL"/{opasnc-[0-9],kmod-}*.rpm
check "a capture with them equals the wire log" captures
check "erasing them leaves nothing" erases
finish
