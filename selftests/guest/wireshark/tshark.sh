#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tshark capturing by itself, on the node.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
export HOME=$TMP
cd "$TMP" || exit 1
wire_quiet

shown=(-l -c 1 -T fields -e opa.mad.attributeid -e opa.snc.direction)

is_capturing() {
	"$OPASNC" --status | grep -q '(opasnc-capture)' && return
	sleep 1
	return 1
}

sees_an_answer() {
	wait_for 300 is_capturing
	opasmaquery -l 2 -o nodeinfo >/dev/null
	wait $!
	same "$(xargs <seen)" "0x0011 0x01"
}

through_extcap() {
	# Wireshark 4.0 looks in the first, and later ones in the second.
	for folder in .config .local/lib; do
		mkdir -p $folder/wireshark/extcap
		ln -s "$OPASNC" $folder/wireshark/extcap
	done
	tshark -i hfi1_0 -f 'inbound and smp' "${shown[@]}" >seen &
	sees_an_answer
}

through_pipe() {
	"$OPASNC" -i hfi1_0 -w - inbound | tshark -i - "${shown[@]}" >seen &
	sees_an_answer
}

check "tshark -i captures through the extcap" through_extcap
check "tshark -i captures through a pipe" through_pipe
finish
