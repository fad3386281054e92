#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# User contexts that come and go under a capture.
# shellcheck disable=SC2317 source=jobs.sh
. "$(dirname "$0")/jobs.sh"

pingpong() {
	local size

	begin psm --poll-cpu 1
	# libfabric loads the connection manager, which each port announces.
	lab sm resume
	for size in 1 30001 1048576; do
		traffic psm2 $size 2
	done
	end psm
	complete psm
	[ "$(took 1 suppressed)" -gt 0 ]
}

# The count of records and losses is the nonsense's own; it must only add up.
scribblers() {
	local before

	before=$(path_count hfi1_0 rx-user)
	capture_start whole -B 16384 -i hfi1_0 -w "$TMP/nonsense.erf" -s 256
	capture_start sifted -B 16384 -i any --headers -w /dev/null 'psm or mad or ipoib'
	"$HERE/scribble" /dev/hfi1_0 200 10
	"$HERE/scribble" /dev/hfi1_0 2 1500
	capture_stop whole
	capture_stop sifted
	[ "$(path_count hfi1_0 rx-user)" -gt $((before + 1000)) ]
	same "$("$OPASNC" -r "$TMP/nonsense.erf" --count)" \
		"$(capture_count whole captured)"
	"$OPASNC" --status >"$TMP/status"
	same "$(grep -c ^context "$TMP/status")" 0
}

killed_in_mid_transfer() {
	local i

	capture_start c -B 16384 -i any --headers -w /dev/null
	for ((i = 0; i < ${KILLS:-2}; i++)); do
		before=$(path_count hfi1_1 rx-user)
		traffic psm2 $((1 << i * 7 % 21)) 1000000 &
		wait_for 120 received_more_than $((before + 20))
		pkill -KILL -x fi_pingpong
		wait $! || :
	done
	capture_stop c
}

received_more_than() {
	[ "$(path_count hfi1_1 rx-user)" -gt "$1" ]
}

check "fi_pingpong from 1 byte to 1 MiB is complete across the two ends" pingpong
check "202 jobs that scribble on their queues and are killed" scribblers
check "jobs that are killed in mid-transfer" killed_in_mid_transfer
finish
