#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the chip does for the driver: expected receive, and automatic header
# generation (AHG).

# shellcheck source=selftests/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

# ahg 0|1: for the kernel's sends and for user programs'.
ahg() {
	local file=/sys/module/hfi1/parameters/cap_mask bits=$((4 << 24 | 4))

	printf '%#x' $(($(<$file) & ~bits | bits * $1)) >$file
}

# A QP's first request goes as plain RDMA, while the ends agree on TID RDMA.
tid_rdma() {
	begin
	exchange -n 3 rc-{write,read}:262144
	end
	equal
	took rx-eager rx-expected sdma
	shows 'opa.snc.direction == 0 && opa.bth.opcode == '{0xe2,0xe5} \
		'opa.snc.rhf.rcvtype == 0 && frame.len > 4096 && frame.cap_len == 72'
}

user_pio_sends() {
	grep -c user-pio "$LAB_WIRE/hfi1_$1.paths" || :
}

# psm2 PATH...: all that is missing outbound is what the kernel never handled.
psm2() {
	local unit sent=("$(user_pio_sends 0)" "$(user_pio_sends 1)")

	begin
	traffic psm2 262147 2
	end
	equal -p -u
	for unit in 0 1; do
		same "$(verdict $unit missing-out)" \
			$(($(user_pio_sends $unit) - sent[unit]))
	done
	took "$@"
}

verbs_ahg() {
	begin
	exchange -m 4 {rc-send,rc-write,rc-read,uc-send,uc-write}:9000-50000/10007
	cable drop opcode=7 every=11 count=4
	exchange -m 1 -p 7 rc-write:20001
	end
	equal
	took sdma-ahg-store sdma-ahg-update
}

stop_stream() {
	kill "$1"
	wait "$1" || :
}

wire_has_grown() {
	[ "$(stat -c %s "$LAB_WIRE/hfi1_0.erf")" -gt "$1" ]
}

# join EXCHANGE-ARGUMENT...: start a capture in the thick of that traffic. All
# that it holds was on the wire, and from the moment that it listens, it holds
# or counts every packet.
join() {
	local stream unit size missing=0

	wire_quiet
	wire_begin
	read -r size _ <"$TMP/.begin"
	chrt -o 0 exchange -n 1000000 "$@" &
	stream=$!
	# Every moment that the stream takes from us is more packets to compare.
	chrt -fp 1 $BASHPID
	wait_for 30 wire_has_grown $((size + 50000))
	capture_start both -i hfi1_0 -i hfi1_1 -B 16384 -w "$TMP/both.erf"
	wire_sizes >"$TMP/listening"
	read -r size _ <"$TMP/listening"
	wait_for 30 wire_has_grown $((size + 50000))
	stop_stream $stream
	end

	for unit in 0 1; do
		wire_equal $unit -i $unit -m "$TMP/both.erf"
	done
	mv "$TMP/listening" "$TMP/.begin"
	for unit in 0 1; do
		# What it caught before it said so is extra here.
		wire_equal $unit -i $unit "$TMP/both.erf" 2>/dev/null |
			tee "$TMP/verdict$unit" || :
		same "$(verdict $unit missing-in)" 0
		missing=$((missing + $(verdict $unit missing-out)))
	done
	[ $missing -le "$(capture_count both lost)" ]
}

# Nearly all of the senders' time goes into packets of many calls.
join_in_mid_packet() {
	join -p 60 rc-send:200
	same "$(capture_count both lost)" 0
}

# One header serves 4,094 packets, so a start rarely falls between messages.
join_after_header() {
	for _ in 1 2 3 4 5; do
		join -m 1 rc-write:1048575
		[ "$(capture_count both lost)" = 0 ] || break
	done
	grep -i 'header' "$TMP/both.err"
}

check "TID RDMA writes and reads" tid_rdma
check "a user program's SDMA sends" psm2 sdma
check "a capture that starts among segmented sends" join_in_mid_packet
ahg 1
check "a user program's SDMA sends, with AHG" psm2 sdma-ahg-{store,update}
check "verbs with AHG, and a resend" verbs_ahg
check "a capture that starts after a header was stored" join_after_header
ahg 0
finish
