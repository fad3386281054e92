#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the chip does for the driver: expected receive, and automatic header
# generation (AHG).

# shellcheck source=selftests/guest/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

btf=/sys/kernel/btf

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
	if ! traffic psm2 262147 2; then
		end
		traffic psm2 8 2 && return 1
		echo "this driver does not run PSM2 even without a capture"
		return "$KSFT_SKIP"
	fi
	end
	equal -p -u
	for unit in 0 1; do
		same "$(verdict $unit missing-out)" \
			$(($(user_pio_sends $unit) - sent[unit]))
	done
	took "$@"
}

# TID RDMA gives the kernel's contexts a job key too.
job_without_btf() {
	traffic psm2 8 2 || return "$KSFT_SKIP"
	reload_tap
	captures_running_job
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

wire_has_grown() {
	local size

	read -r size _ <"$TMP/$1"
	[ "$(stat -c %s "$LAB_WIRE/hfi1_0.erf")" -gt $((size + 20000)) ]
}

# Nearly all of the senders' time goes into packets that take 60 calls. All
# that the capture holds was on the wire, and once it listens it misses nothing.
join_in_mid_packet() {
	local stream unit

	wire_quiet
	wire_begin
	exchange -n 1000000 -p 60 rc-send:200 &
	stream=$!
	wait_for 60 wire_has_grown .begin
	capture_both
	wire_sizes >"$TMP/listening"
	wait_for 60 wire_has_grown listening
	kill $stream
	wait $stream || :
	end
	equal -m

	mv "$TMP/listening" "$TMP/.begin"
	for unit in 0 1; do
		compare $unit
	done
}

ahg_sends() {
	cat "$LAB_WIRE"/hfi1_[01].paths | grep -c sdma-ahg
}

both_ends_have_sent() {
	[ "$(ahg_sends)" -gt $(($1 + 1000)) ]
}

# The message is too long for the engine's ring, and UC has no timer. What is
# left of it is counted, and the next message is captured.
join_after_header() {
	local stream sent

	sent=$(ahg_sends)
	wire_quiet
	lab sdma stall
	exchange -m 1 uc-write:300000 uc-write:2000 &
	stream=$!
	wait_for 60 both_ends_have_sent "$sent"
	begin
	lab sdma resume
	wait $stream
	end
	compare 0 -m
	compare 1 -m
	same "$(verdict 0 missing-in) $(verdict 1 missing-in)" '0 0'
	same "$(capture_count both lost)" \
		$(($(verdict 0 missing-out) + $(verdict 1 missing-out)))
	[ "$(capture_count both lost)" -gt 100 ]
	grep header "$TMP/both.err"
	took sdma-ahg-{store,update}
}

check "TID RDMA writes and reads" tid_rdma
check "a user program's SDMA sends" psm2 sdma
[ ! -d $btf ] || busybox mount -t tmpfs none $btf
check "a running job's queues are found without BTF" job_without_btf
[ ! -d $btf ] || busybox umount $btf
check "a capture that starts among segmented sends" join_in_mid_packet
ahg 1
check "a user program's SDMA sends, with AHG" psm2 sdma-ahg-{store,update}
check "verbs with AHG, and a resend" verbs_ahg
check "a capture that starts after a header was stored" join_after_header
lab sdma resume
ahg 0
finish
