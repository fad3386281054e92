#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --explain.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

says() {
	same "$("$OPASNC" --explain "$1" "$2" | sed -n '1s/^[^:]*: //p')" "$3"
}

has() {
	"$OPASNC" --explain "${@:2}" >"$TMP/out"
	grep -Eq "^$1" "$TMP/out"
}

words() {
	says rhf 0x8000000010002012 '9B packet of 72 bytes, ICRC error'
	says rhf 0x0400000000000010 '9B packet of 64 bytes, flow generation error'
	says rhf 0x0400000000003010 '9B packet of 64 bytes, KDETH version error'
	has 'rhf.rcvseq 1$' rhf 0x8000000010002012
	says pbc 0x1800f014 'bypass packet of 72 bytes'
	has 'pbc.pbcvl 15$' pbc 0x1800f014
}

statuses() {
	says mad-status 0 success
	says mad-status 0x1f busy
	says mad-status 0x1e redirect
	says mad-status 12 'unsupported method and attribute'
	says mad-status 0x10 'reserved code 4'
	says mad-status 0x300 'class-specific code 0x3'
	says mad-status 0x20 unknown
	says sa-status 0x300 'no records'
	says sa-status 0x301 busy
	says sa-status 0x900 unknown
	says fstatus 0x00010801 \
		'FERROR, module CM (connection manager), module code 1 (not initialised)'
	says fstatus 0x916 '22 (unknown), module 9 (unknown), module code 0'
}

library() {
	says sa-input 10 PathRecordNetworkOrder
	says sa-input 0x1002 DeviceGroup
	says sa-result 23 ClassPortInfo
	says sa-result 25 PaTableRecord
	says sa-result 0x1035 StlSwitchCostRecord
	says sa-result 0x100a unknown
	says fabric-op 3 JoinMcGroup
	says cm-reject 8 'invalid service id'
	says trap 257 'bad P_Key'
	has '12 RETRY_EXC_ERR' wc-status
	has '5 WR_FLUSH_ERR' wc-status
}

lists() {
	has 'rhf.icrcerr .*\[63:63\]' rhf
	has '0x300 no records' sa-status
	has '11 FTIMEOUT' fstatus
	has '8 GidPair' sa-input
}

mistakes() {
	fails 2 'kinds are rhf, pbc' "$OPASNC" --explain rfh 1
	fails 2 'up to 16 bits' "$OPASNC" --explain mad-status 0x10000
	fails 2 'decimal or 0x' "$OPASNC" --explain rhf 12ab
}

check "a PBC or an RHF" words
check "statuses" statuses
check "the library's types" library
check "a kind alone lists its names" lists
check "mistakes" mistakes
finish
