# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the scripts that run in the guest share.

# shellcheck source=selftests/bench/lib.sh
. selftests/bench/lib.sh

wire_size() {
	stat -c %s "$LAB_WIRE"/*.paths
}

# A port repeats a trap for ever if the manager went before it had answered.
stop_subnet_manager() {
	local before

	for _ in 1 2 3; do
		sleep 5
		lab sm stop
		sleep 5
		before=$(wire_size)
		sleep 20
		[ "$(wire_size)" != "$before" ] || return 0
		lab sm start
		sleep 20
	done
	die "the link does not go quiet"
}

# While the guest waits for a file of the host's, its clock runs ahead.
prepare() {
	mkdir /run/bench
	cp -t /run/bench "$BENCH"/bin/* tools/opasnc-capture
	PATH=/run/bench:$PATH
	cd /run/bench || exit
	echo 0 >/proc/sys/kernel/randomize_va_space
	stop_subnet_manager
}

# capture_start COMMAND...
capture_start() {
	: >capture.log
	env --default-signal "$@" >/dev/null 2>capture.log &
	capture=$!
	until [[ $(<capture.log) =~ 'listening on'|'File: ' ]]; do
		[ -e /proc/$capture ] || die "$*: $(<capture.log)"
		sleep 1
	done
	sleep 2
}

tool_work() {
	awk '{ sum += $1 } END { printf "%.0f\n", sum }' /proc/"$capture"/task/*/schedstat
}

capture_stop() {
	kill -INT "$capture"
	wait "$capture" || die "$(<capture.log)"
	capture=''
}

# counted captured|filtered|lost: from the last capture's closing lines.
counted() {
	sed -En -e "s/^([0-9]+) packets? $1.*/\\1/p" \
		-e "s/.*Packets $1: ([0-9]+)/\\1/p" capture.log
}
