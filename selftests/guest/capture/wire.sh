#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Captures of management and verbs traffic, judged by the wire log.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap

management() {
	fabric_up
	opasmaquery -l 2 -o portinfo
	opasaquery -h 2
	opasaquery -h 2 -o path
	opapmaquery -l 2 -m 1
}

verbs() {
	"$LIB/exchange" {rc-send,rc-write,rc-read,uc-send}:{1-9,4099,70001,1048576} \
		ud-send:{1-9,4001}
	traffic ib_atomic_lat -n 5 -A FETCH_AND_ADD
	traffic ib_atomic_lat -n 5 -A CMP_AND_SWAP
}

# Five captures share the traffic. Later cases look at what they left.
capture_everything() {
	local name

	wire_quiet
	capture_start zero -i hfi1_0 -w "$LAB_OUT/zero.erf"
	capture_start one -i hfi1_1 -B 16384 -w "$TMP/one.erf"
	capture_start any -i any -B 32768 -w "$TMP/any.erf"
	capture_start snap -i hfi1_1 -i hfi1_0 -B 4096 -s 61 -w "$TMP/snap.erf"
	capture_start stalled -i hfi1_0 -B 256 -w "$TMP/stalled.erf"
	kill -STOP "$(capture_pid stalled)"
	wire_begin
	management
	verbs
	wire_end
	"$OPASNC" --status >"$TMP/status"
	kill -CONT "$(capture_pid stalled)"
	for name in zero one any snap stalled; do
		capture_stop $name
	done
	lab sm resume

	# after-tshark.sh wants the same stretch of the log.
	read -r begin _ <"$TMP/.begin"
	read -r end _ <"$TMP/.end"
	head -c "$end" "$LAB_WIRE/hfi1_0.erf" | tail -c +$((begin + 1)) \
		>"$LAB_OUT/zero-wire.erf"
}

equals() {
	local name=$1 file=$2 unit=$3 wire

	wire_equal "$unit" "$file" | tee "$TMP/judged"
	read -r _ wire _ <"$TMP/judged"
	same "$(capture_count "$name" captured)" "$wire"
	same "$(capture_count "$name" lost)" 0
	same "$(capture_unseen "$name")" '0 0'
}

both_equal() {
	wire_equal 0 -i 0 "$TMP/any.erf"
	wire_equal 1 -i 1 "$TMP/any.erf"
}

snapped() {
	wire_equal 1 -i 0 -s 64 "$TMP/snap.erf"
	wire_equal 0 -i 1 -s 64 "$TMP/snap.erf"
}

accounted() {
	local wire kept lost

	wire_equal 0 -m "$TMP/stalled.erf" | tee "$TMP/judged"
	read -r _ wire _ kept _ <"$TMP/judged"
	lost=$(capture_count stalled lost)
	same "$(capture_count stalled captured)" "$kept"
	[ "$kept" -gt 0 ]
	[ "$lost" -gt 0 ]
	same $((kept + lost)) "$wire"
	grep -E "$lost: the ring was full" "$TMP/stalled.err"
}

every_path_ran() {
	same "$(grep -cE '^  (rx-verbs|pio|pio-segmented|sdma) +[1-9]' "$TMP/status")" 8
}

status_lists() {
	cat "$TMP/status"
	same "$(grep -c '^capture .*(opasnc-capture)$' "$TMP/status")" 7
	grep -E "^capture [0-9]+ on hfi1_0, 256 KiB, process $(capture_pid stalled) " \
		"$TMP/status"
	grep "^  $(capture_count stalled lost) lost: " "$TMP/status"
}

check "traffic completes under five captures, one of them stopped" capture_everything
check "hfi1_0's capture equals its wire log" equals zero "$LAB_OUT/zero.erf" 0
check "hfi1_1's capture equals its wire log" equals one "$TMP/one.erf" 1
check "-i any equals both logs" both_equal
check "-s rounds up to 8 and cuts each packet there" snapped
check "a stopped reader's captured and lost add up to the log" accounted
check "receive, PIO and SDMA all ran" every_path_ran
check "--status lists the captures and their loss" status_lists
cp "$TMP/any.erf" "$TMP/stalled.erf" "$LAB_OUT"
finish
