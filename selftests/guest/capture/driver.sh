#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module outlives the driver, and does not care which came first.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
fabric_up

renamed() {
	rdma dev set hfi1_1 name opap0s2
	"$OPASNC" -D | grep 'opap0s2.*hfi1_1'
	capture_start old -B 2048 -i hfi1_1 -c 2 -w /dev/null
	capture_start new -B 2048 -i opap0s2 -c 2 -w /dev/null
	opasmaquery -l 2
	capture_wait old
	capture_wait new
	grep '^listening on hfi1_1' "$TMP/old.err"
	grep '^listening on opap0s2' "$TMP/new.err"
	rdma dev set opap0s2 name hfi1_1
}

unloaded_in_mid_capture() {
	capture_start c -B 2048 -i any -w "$TMP/gone.erf"
	opasmaquery -l 2
	lab driver unload
	fails 1 'went away.*unloaded' capture_wait c
	[ "$(capture_count c captured)" -ge 4 ]
	same "$("$OPASNC" -r "$TMP/gone.erf" --count)" "$(capture_count c captured)"
	fails 1 'no Omni-Path adapter' "$OPASNC" -i hfi1_0 -w /dev/null
}

# From the first packet that the new driver handles.
reloaded() {
	lab driver load
	lab wait init
	wire_quiet
	capture_start c -B 2048 -i any -w "$TMP/back.erf"
	wire_begin
	fabric_up
	"$LIB/exchange" rc-send:{8,20000}
	wire_end
	capture_stop c
	wire_equal 0 -i 0 "$TMP/back.erf"
	wire_equal 1 -i 1 "$TMP/back.erf"
}

check "a renamed adapter answers to both names" renamed
check "unloading hfi1 ends a capture with its file whole" unloaded_in_mid_capture
check "a driver that loads after the module is captured" reloaded
check "the module unloads" rmmod opasnc_tap
finish
