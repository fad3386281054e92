#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The filter language.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

sample=$TMP/sample.erf
./sample.py "$sample" >/dev/null

# selects EXPRESSION FRAMES
selects() {
	same "$("$OPASNC" -r "$sample" -# "$1" | awk '{ print $1 }' | xargs)" "$2"
}

# refused EXPRESSION COLUMN PATTERN
refused() {
	fails 2 "$3" "$OPASNC" -d "$1"
	same "$(tail -n 2 "$TMP/.fails")" "$(printf '  %s\n  %*s' "$1" "$2" ^)"
}

property() {
	./corpus.py "$1" "$TMP/$1.erf"
	./reference.py "$TMP/$1.erf" "$2" "${SEED:-1}"
}

names() {
	selects 'opcode == Rc_Acknowledge' '3 4 5'
	selects 'aeth.syndrome "remote access error"' 3
	selects 'STATUS NoRecords' 18
	selects 'mad.method in {set, 3}' '20 25 26'
	selects 'rhf.icrcerr == true' 12
	selects 'rhf.rcvtypeerr == flow_sequence_error' 13
	selects 'rhf.rcvtypeerr != kdeth_too_short' '3 12 13'
	# 0x12 is also a REJ, and SwitchInfo.
	selects 'mad.attributeid PortInfoRecord' '22 23'
	selects 'mad.attributeid rej' 26
}

addresses() {
	selects 'pathrecord.dgid fe80::2 and pathrecord.sgid fe80::/10' 17
	selects 'sa.mgid > ff12::0 and sa.mgid < ff12::2' 20
	selects 'cm.req.ip_cm.dip4 10.0.0.0/30 or arp.src.proto_ipv4 10.0.0.1' '16 25'
	selects 'nodedescription.nodestring != "a"' 24
	selects $'nodedescription.nodestring "a\e[2J\\"\\\\\xc3\xa9\xff"' 24
}

presence() {
	selects 'rhf.icrcerr' '3 12 13 14'
	selects 'portinfo' '22 24'
	selects 'becn' 7
	selects 'sl != 0' 6
	selects 'none' ''
}

every_name() {
	local name

	for name in $("$OPASNC" --list-fields | cut -d ' ' -f 1); do
		"$OPASNC" -d "$name" >/dev/null
	done
}

mistakes() {
	refused 'mad and stauts != 0' 9 'unknown name "stauts".*"status"'
	refused 'opa.bth.opcod == 1' 1 '"bth.opcode"'
	refused 'icrcerr == 1' 1 '"rhf.icrcerr"'
	refused 'opcode rc_sned_only' 8 '"RC_Send_Only"'
	refused 'lid ==' 7 'expected a value'
	refused 'lid > 1 or 2' 12 'name must come before'
	refused 'lid 0x' 5 'decimal or 0x number'
	refused 'reth.va 18446744073709551616' 9 '64 bits'
	refused 'sl 16' 4 'sl has 4 bits'
	refused 'qp in {9..4}' 11 'ends before it begins'
	refused 'qp in {1, 2' 12 'expected a value or "}"'
	refused 'mad and (sa or pm' 9 'not closed'
	refused 'sa)' 3 'not opened'
	refused 'mad sa' 5 'expected "and" or "or"'
	refused 'mad == 1' 5 'takes no value'
	refused 'gid 10.0.0.1' 5 'fe80::1'
	refused 'lid 1 | lid 2' 7 'no meaning'
	refused 'tcp[13] & 2 != 0' 4 'by name, as in tcp.flags'
	fails 2 'lid \\x1b' "$OPASNC" -d $'lid \e[2J'
}

# None of these is a misspelling of what it is nearest to.
other_words() {
	local word

	for word in sctp rarp snmp smb igmp vlan ipv4.src tid protocol sport xlid uid \
		iser mkey 'opcode xrc_send_only' 'mad.mgmtclass sx' psm2.tag3; do
		fails 2 'list-fields shows' "$OPASNC" -d "$word"
	done
	refused 'mad and length > 2000' 9 '"len" for bytes, or "opa.length"'
	selects 'opa.length == 6' '7 8'
}

repeat() {
	local spaces

	printf -v spaces '%*s' "$1" ''
	echo "${spaces// /"$2"}"
}

limits() {
	selects "$(repeat 64 '(')cnp$(repeat 64 ')')" 7
	fails 2 'limit is 64' "$OPASNC" -d "$(repeat 60000 '(')"
	selects "$(repeat 60000 '!')cnp" 7
	fails 2 'limit is 65536 bytes' "$OPASNC" -d "$(repeat 65537 '!')"
	fails 2 'limit is 4096 instr' "$OPASNC" -d "$(repeat 9000 'rc or ')uc"
	fails 2 'limit is 4096 instr' "$OPASNC" -d "$(repeat 4000 'portinfo or ')uc"
	fails 2 'limit is 96 words' "$OPASNC" -d \
		"nodedescription.nodestring $(repeat 64 a) or portinfo.mkey 1 or
		 portinfo.neighbornodeguid 1 or portinfo.subnetprefix 1 or gid ::1 or
		 portinfo.localportnum 1 or portinfo.capabilitymask 1 or ipv6.addr ::1"
}

frames() {
	selects 'frame 3..5 and not frame 4 or frame > 26' '3 5 27'
	selects 'not (frame != 7 or not cnp)' 7
}

far_jumps() {
	selects "lid in {$(seq -s , 3 2 1801), 0xc001} or cnp" '7 16'
}

program() {
	same "$("$OPASNC" -d 'status != 0 and mad' | head -n 2 | xargs)" \
		'(000) ld [layers] (001) jset #0x4000 jt 2 jf 13'
}

check "random expressions agree with a plain evaluator" property whole 150
check "and so they do on cut and damaged packets" property damaged 20
check "names of values" names
check "addresses and text" addresses
check "a name alone" presence
check "every name that is listed is known" every_name
check "a mistake gets a caret and a hint" mistakes
check "no hint leads to other traffic, and length is not guessed at" other_words
check "limits" limits
check "a field that only the tool can test" frames
check "a long program" far_jumps
check "a program asks first for the layer that it needs" program
finish
