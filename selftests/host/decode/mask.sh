#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What --mask, --headers and -x keep.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

cases=$OPASNC_TOP/selftests/cases
./masked.py known "$TMP/known.erf"
./masked.py unknown "$TMP/unknown.erf"

# markers FILE: how many are in its packets' records, from the SnC header on.
markers() {
	python3 -c 'import sys
data, at, count = open(sys.argv[1], "rb").read(), 0, 0
while at < len(data):
    size = int.from_bytes(data[at + 10:at + 12], "big")
    if data[at + 8] & 0x7f == 28:
        count += data.count(0xee, at + 24, at + 32) + data.count(0xee, at + 48, at + size)
    at += size
print(count)' "$1"
}

exactly_the_unknown() {
	"$OPASNC" -r "$TMP/known.erf" --mask -w "$TMP/out.erf"
	python3 - "$TMP/known.erf" "$TMP/out.erf" <<-'END'
		import itertools, sys, packets
		for before, after in itertools.zip_longest(*map(packets.read, sys.argv[1:])):
		    wanted = before[3].replace(b"\xee", b"\0")
		    wanted = wanted.replace(b"\x80\x01\0\0\0\0\0\x01", b"\0" * 7 + b"\x01")  # Q_Key
		    assert after[3] == wanted, (before[0], before[3].hex(), after[3].hex())
	END
}

no_marker() {
	local file snap

	for file in known unknown; do
		[ "$(markers "$TMP/$file.erf")" -gt 10000 ]
		for snap in 0 24 40 56 96 184; do
			"$OPASNC" -r "$TMP/$file.erf" -s "$snap" --mask -w "$TMP/out.erf"
			same "$file $snap $(markers "$TMP/out.erf")" "$file $snap 0"
			# Cut first, a packet has less to be judged by.
			"$OPASNC" -r "$TMP/$file.erf" -s "$snap" -w "$TMP/cut.erf"
			"$OPASNC" -r "$TMP/cut.erf" --mask -w "$TMP/out.erf"
			same "$file $snap $(markers "$TMP/out.erf")" "$file $snap 0"
		done
	done
}

fields_stay() {
	./corpus.py whole "$TMP/whole.erf"
	python3 - <(show_json "$TMP/whole.erf") <(show_json "$TMP/whole.erf" --mask) <<-'END'
		import json, re, sys
		gone = re.compile("key|private|hcrc|data|swapdt|cmpdt|origremdt|^psm2|summary|more")
		for before, after in zip(*(map(json.loads, open(name)) for name in sys.argv[1:])):
		    stack = ("psn", "bth.psn", "bth.a") * (before.get("opcode") in (0xc9, 0xca))
		    for was, now in zip([before, *before.get("more", [])], [after, *after.get("more", [])]):
		        for name in was:
		            if name not in stack and ("p_key" in name or not gone.search(name)):
		                assert was[name] == now[name], (before["summary"], name)
		assert before["frame"] > 200
	END
}

show_json() {
	"$OPASNC" -r "$@" --json
}

# Keys stay, and so do the fields of the transport that a program fills in.
headers() {
	"$OPASNC" -r "$TMP/unknown.erf" --headers -w "$TMP/out.erf" 'not mad and not kdeth'
	same "$(markers "$TMP/out.erf")" 0
	"$OPASNC" -r "$TMP/known.erf" --headers --json -x 'psm or opx' | python3 -c '
import json, sys
for packet in map(json.loads, sys.stdin):
    data, job_key = bytes.fromhex(packet["bytes"]), 24 + 8 * ("16b.l2" in packet)
    assert [at for at, byte in enumerate(data) if byte == 0xee] == [*range(job_key, job_key + 4)]
assert packet'
}

hex_hides() {
	local file

	for file in known unknown; do
		"$OPASNC" -r "$TMP/$file.erf" --json -x \
			'mad and not (cm or classportinfo or mad.attributeid 0x38 or trap.q_key)' >"$TMP/out"
		same "$(grep -Ec '"bytes":"(..)*ee' "$TMP/out")" 0
		same "$(grep -c eeee "$TMP/out")" 0
		"$OPASNC" -r "$TMP/$file.erf" -x --show-keys mad | grep -c eeee
	done
}

real_cases() {
	[ "$(zgrep -ac QKEY "$cases/manager-keys.erf.gz")" -gt 0 ]
	"$OPASNC" -r "$cases/manager-keys.erf.gz" --mask -w "$TMP/out.erf"
	same "$(grep -ac QKEY "$TMP/out.erf")" 0
	grep -aq masked=1 "$TMP/out.erf"
	diff <("$OPASNC" -r "$cases/manager-keys.erf.gz") <("$OPASNC" -r "$TMP/out.erf")
	for how in --mask --headers; do
		"$OPASNC" -r "$cases/lookalike.erf.gz" "$how" --json -x | grep -E '"bytes":".{40}0*"'
	done
}

damaged() {
	./corpus.py damaged "$TMP/damaged.erf"
	"$OPASNC" -r "$TMP/damaged.erf" --mask -w "$TMP/once.erf"
	same "$("$OPASNC" -r "$TMP/once.erf" --count)" \
		"$("$OPASNC" -r "$TMP/damaged.erf" --count)"
	same "$("$OPASNC" -r "$TMP/once.erf" --count 'sm.lid.mkey != 0 or
		portinfo.mkey != 0 or deth.q_key != 0 or reth.r_key != 0')" 0
}

check "what is not known to be safe is zeroed, and nothing else" exactly_the_unknown
check "no marker survives, in any opcode, class or attribute, whole or cut" no_marker
check "every public field keeps its value" fields_stay
check "--headers keeps no data, and none of a sender's stack" headers
check "-x hides whatever may be a management key" hex_hides
check "a manager's padding and its standby's keys; data that looks like IPoIB" real_cases
check "keys are zeroed in cut and damaged packets" damaged
finish
