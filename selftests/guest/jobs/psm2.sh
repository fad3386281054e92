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

# stall COUNT PAYLOAD: packets for a job that reads none of them.
stall() {
	wire_quiet
	capture_start c -B 16384 -i hfi1_1 -w "$TMP/stalled.erf"
	mark
	context=$("$HERE/stalled" "$@")
	wire_end
	capture_stop c
	wire_equal 1 "$TMP/stalled.erf"
	same "$(capture_count c lost) $(capture_unseen c)" '0 0 0'
}

# The queue has 2,048 entries, of which the chip leaves one free.
full_queue() {
	stall 3000 0
	same "$(took 1 dropped)" 953
	same "$(capture_count c captured)" 2047
	grep '^hfi1_1: 953 inbound packets were dropped by the adapter' "$TMP/c.err"
	"$OPASNC" -r "$TMP/stalled.erf" >"$TMP/lines"
	grep "counter RcvHdrOvr$context rose by" "$TMP/lines" | tee "$TMP/rises"
	same "$(awk '{ sum += $(NF - 2) } END { print sum }' "$TMP/rises")" 953
	grep -aq 'dropped=953$' "$TMP/stalled.erf"
}

# The eager buffers hold 1,024 of these.
full_eager_buffers() {
	stall 1100 8192
	same "$(took 1 dropped)" 0
	same "$(capture_count c captured)" 1100
	same "$("$OPASNC" -r "$TMP/stalled.erf" --count 'rhf.tiderr == 1')" 76
	same "$("$OPASNC" -r "$TMP/stalled.erf" --count error)" 0
	same "$(grep -c dropped "$TMP/c.err")" 0
}

poller_sleeps() {
	awk '/^voluntary/ { print $2 }' "/proc/$(pgrep opasnc-poll)/status"
}

# poller_does sleep|spin, for half a second.
poller_does() {
	local before does=spin

	before=$(poller_sleeps)
	sleep 0.5
	[ $(($(poller_sleeps) - before)) -lt 10 ] || does='sleep'
	[ $does = "$1" ]
}

poll_cpu_goes_offline() {
	local online=/sys/devices/system/cpu/cpu1/online

	"$HERE/stalled" >"$TMP/context" &
	wait_for 30 test -s "$TMP/context"
	capture_start c -B 16384 -i hfi1_1 --poll-cpu 1 -w /dev/null
	wait_for 10 poller_does spin
	echo 0 >$online
	wait_for 10 poller_does sleep || { echo 1 >$online && false; }
	echo 1 >$online
	wait_for 10 poller_does spin
	grep -P '^Cpus_allowed_list:\t1$' "/proc/$(pgrep opasnc-poll)/status"
	capture_stop c
}

received_more_than() {
	[ "$(path_count hfi1_1 rx-user)" -gt "$1" ]
}

check "fi_pingpong from 1 byte to 1 MiB is complete across the two ends" pingpong
check "what a job's full queue drops is counted, and not as unseen" full_queue
check "full eager buffers give headers with a TID error" full_eager_buffers
check "--poll-cpu spins on no other CPU while its own is offline" poll_cpu_goes_offline
check "202 jobs that scribble on their queues and are killed" scribblers
check "jobs that are killed in mid-transfer" killed_in_mid_transfer
finish
