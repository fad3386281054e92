#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What Wireshark makes of the captures that the guest left.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
cd "$LAB_OUT" || exit 1
[ -e zero.erf ] || skip_all "wire.sh did not run"

# Each packet's protocols, and Wireshark's complaints about it.
verdicts() {
	tshark -r "$1" -Y 'erf.types.type == 28' -T fields -e frame.len \
		-e opa.snc.direction -e frame.protocols -e _ws.expert.message \
		-e _ws.malformed | sort | uniq -c
}

same_verdicts() {
	verdicts zero.erf >"$TMP/ours"
	grep -q opa.mad "$TMP/ours"
	verdicts zero-wire.erf | diff - "$TMP/ours"
}

in_order() {
	capinfos -o any.erf | grep 'Strict time order: *True'
}

provenance() {
	tshark -r zero.erf -c 8 -V >"$TMP/shown"
	grep 'Interface name: .*lab.*hfi1_0' "$TMP/shown"
	grep 'Hostname: lab' "$TMP/shown"
	grep -E 'EUI-64.*: .*[1-9a-f]' "$TMP/shown"
	grep "Version: $("$OPASNC" --version | awk 'NR == 1 { print $NF }')" "$TMP/shown"
}

shows_loss() {
	tshark -r stalled.erf -Y 'erf.meta.section_stats.stat_os_drop > 0' | grep .
}

opens_empty() {
	[ -e empty.erf ] || return "$KSFT_SKIP"
	tshark -r empty.erf -Y 'erf.types.type == 28' >"$TMP/none"
	[ ! -s "$TMP/none" ]
}

check "tshark judges the capture as it does the wire log" same_verdicts
check "two adapters' packets from two CPUs are in time order" in_order
check "tshark shows the host, adapter, GUID and version" provenance
check "tshark shows the loss" shows_loss
check "tshark opens a capture of no packets" opens_empty
finish
