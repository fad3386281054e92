#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# 16B packets, which ports send once their LIDs no longer fit a 9B header.
# Debian's subnet manager cannot give such LIDs, and would take them back.

# shellcheck source=selftests/guest/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

# tshark reads only the SnC header of these. Byte 24 says what follows the link
# header: 8 management, 9 a BTH, 10 a GRH. Byte 32 is then the opcode.
out='opa.snc.pbc.pbcpacketbypass == 1'
in='opa.snc.rhf.rcvtype == 4'

bypass_verbs() {
	begin
	exchange -g 1 {rc,ud}-send:0-70 {rc-write,rc-read,uc-send}:71-20000/1499 \
		multicast-send:0-4000/499
	end
	equal
	took rx-bypass pio pio-segmented sdma
	shows {"$out","$in"}' && frame[24] == '{09,0a}
}

bypass_management() {
	begin
	opasmaquery -l 0x10002 -o nodeinfo
	opapmaquery -h 2 -l 0x10001 -m 1
	end
	equal
	took rx-bypass
	shows {"$out","$in"}' && frame[24] == 08'
}

bypass_trouble() {
	begin
	cable fecn opcode=0x10
	cable length claim=16380 opcode=0x24 skip=2 count=2
	cable corrupt type=3 opcode=0x24 skip=6 count=2
	exchange -g 1 -n 6 rc-read:100 uc-send:501
	end
	cable_clear
	equal
	took rx-bypass rx-error pio
	shows {"$out","$in"}' && frame[32] == 80' \
		"$in && opa.snc.rhf.lenerr == 1 && frame.cap_len == 32"
}

# It stays paused. Were it to exit, its port would send traps without end.
lab() {
	[ "$*" = "sm resume" ] || command lab "$@"
}

lab lid 0 0x10001
lab lid 1 0x10002
check "16B verbs, with a GRH too" bypass_verbs
check "16B management packets" bypass_management
check "16B errors and congestion notifications" bypass_trouble
finish
