#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Filters in files: expressions, and opapacketcapture's rules.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

# means EXPRESSION FORMAT [ENCODING]: the file that printf makes of FORMAT.
means() {
	# shellcheck disable=SC2059
	printf "$2" | iconv -f UTF-8 -t "${3:-UTF-8}" >"$TMP/f"
	same "$("$OPASNC" -d -F "$TMP/f")" "$("$OPASNC" -d "$1")"
}

refused() {
	# shellcheck disable=SC2059
	printf "$2" >"$TMP/f"
	fails 1 "$1" "$OPASNC" -d -F "$TMP/f"
}

expressions() {
	means 'lid 2 and not rc' '# to node 2\r\nlid 2 # here\r\n  and not rc\r\n'
	means 'dlid 2 or slid 2' '\xef\xbb\xbfdlid 2 or\nslid 2'
	means 'pkey 0x8001' 'pkey 0x8001\n'
	means 'sa' 'sa\n' UTF-16
	means 'nodedescription.nodestring "a#b"' 'nodedescription.nodestring "a#b" # c'
}

rules() {
	means 'mad.mgmtclass 3 and not slid 1' 'MCLASS 3\n!SLID 1\n'
	means 'slid 7 or dlid 16' 'SLID 7\nCOND OR\nDLID 016\n'
	means 'pkey & 0x7fff == 1' 'PKEY 0x8001\n'
	means 'sl 3 and qp 18 and mad.attributeid 0x35' 'SVCLEV 3\nQP 0x12\nATTRID 53'
	means 'uc or ud or opcode in {0x40..0x5f}' 'COND OR\nPTYPE UC\nPTYPE UD\nPTYPE RD'
	means 'mad.transactionid & 0xffffffff00000000 == 0x500000000' 'TRANSIDH 5'
	means 'mad.transactionid & 0xffffffff == 6' 'TRANSIDL 6'
	means "$(seq -f 'qp %g' -s ' or ' 40)" "COND OR\n$(seq -f 'QP %g' 40)"
}

as_saved() {
	local clean='dlid 2 and pkey & 0x7fff == 1 and not rc'

	means "$clean" '\xef\xbb\xbfDLID 2\r\n\r\nPKEY 32769\r\n!PTYPE RC\r\n\x1a'
	means "$clean" 'DLID 2\rPKEY 1\r!PTYPE RC\r'
	means "$clean" 'DLID 2\r\nPKEY 1\r\n!PTYPE RC\r\n' UTF-16
	means "$clean" 'dlid 2\npkey 0x8001\n! ptype rc\ncond and'
	means "$clean" ' DLID\t\t0x2 \n\t\nPKEY\xc2\xa01# (a or b)\n~PTYPE RC\t# "x'
	means "$clean" "# $(seq -s ' ' 500)\nDLID 2\nPKEY 1\n!PTYPE RC"
}

empty() {
	means '' '# nothing\n'
	means '' 'COND AND\n'
	means none 'COND OR\n'
	fails 0 'f holds no test, so no packet passes' "$OPASNC" -d -F "$TMP/f"
	: >"$TMP/f"
	fails 0 'f holds no test, so every packet passes' "$OPASNC" -d -F "$TMP/f"
	./sample.py "$TMP/sample.erf" >/dev/null
	fails 0 'no packet fires the trigger' \
		"$OPASNC" -r "$TMP/sample.erf" --trigger-file "$TMP/f" -w "$TMP/fired.erf"
	same "$(find "$TMP" -name 'fired*')" ''
}

mistakes() {
	refused 'f:3: unknown rule.*"SLID"' 'DLID 2\n\nSLIB 3\n'
	refused 'f:2: PKEY takes a .* number up to 0xffff' 'DLID 2\nPKEY\n'
	refused 'f:1: PKEY takes' 'PKEY 0x10000\nDLID 2'
	refused 'f:1: a rule has only one value' 'DLID 2 3\n'
	refused 'PTYPE takes RC, UC, RD or UD' 'PTYPE XRC\n'
	refused 'COND takes AND or OR' 'COND XOR\n'
	refused 'cannot be negated' '!COND OR\n'
	refused 'f:2: an earlier COND' 'COND OR\nCOND AND\n'
	refused 'f:3: unknown name "lidd"' '# comment\r\nmad and\r\nlidd 2\r\n'
	refused 'not a text file' 'DLID 2\0'
	fails 1 'limit is 1 MiB' "$OPASNC" -d -F /dev/zero
	fails 1 'No such file' "$OPASNC" -d -F "$TMP/missing"
}

check "expressions" expressions
check "rules compile to the program of their expression" rules
check "rules as people save them" as_saved
check "files with no rules" empty
check "a mistake gets its line" mistakes
finish
