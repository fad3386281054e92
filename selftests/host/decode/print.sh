#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The printers.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

sample=$TMP/sample.erf
./sample.py "$sample" >"$TMP/wanted"
export TZ=UTC

show() {
	"$OPASNC" -nr "$sample" "$@"
}

lines() {
	show -t | sed -E 's/^[^ ]+ (in |out) //' | diff - "$TMP/wanted"
}

third_time() {
	same "$(show "${@:2}" | sed -En '3s/ ?[^ ]+ in  2 > 1 .*//p')" "$1"
}

times() {
	third_time 22:13:20.500000000
	third_time '' -t
	third_time 1700000000.500000000 -tt
	third_time ' 00:00:00.250000000' -ttt
	third_time '2023-11-14 22:13:20.500000000' -tttt
	third_time ' 00:00:00.500000000' -ttttt
	TZ=JST-9 third_time 07:13:20.500000000
}

numbers() {
	same "$(show -# nak | awk '{ print $1 }' | xargs)" '3 4 5'
}

verbose() {
	show -v >"$TMP/out"
	grep -qx '    bth.opcode 0x4 (RC Send Only)' "$TMP/out"
	grep -qx '    sc 17' "$TMP/out"
	grep -qx '    sa-input GidPair' "$TMP/out"
	grep -qx '    sa-result StlNodeRecord' "$TMP/out"
	grep -qx '    fabric-op JoinMcGroup' "$TMP/out"
	same "$(grep -c '^    portinfo.linkdownreason 39 (FM bounce)' "$TMP/out")" 3
}

bytes() {
	same "$(show -x -c 1 | tail -n +2)" "$(printf '\t%s\n' \
		'0x0000:  0002 0002 0008 0001 0430 8001 0000 0002' \
		'0x0010:  0000 0005 6865 6c6c 6f00 0000 0000 0000')"
}

# How many halves of the sample's key are printed.
keys_shown() {
	show "$@" | sed -E 's/^\s0x[0-9a-f]{4}://' | tr -d ' \n' |
		{ grep -Eo '11223344|55667788' || :; } | wc -l
}

keys() {
	local how

	for how in -v -x --json; do
		same "$(keys_shown $how)" 0
		same "$(keys_shown $how --show-keys)" 10
	done
	same "$(keys_shown --json -x)" 0
}

json() {
	show --json | python3 -c '
import json, sys
lines = [json.loads(line) for line in sys.stdin]
assert [p["summary"] for p in lines] == open(sys.argv[1]).read().splitlines()
assert (lines[1]["frame"], lines[1]["time"], lines[1]["slid"]) == (2, 1700000000.25, 0x100001)
assert lines[17]["mad.transactionid"] == "0x500000001"
assert lines[23]["nodedescription.nodestring"] == "a\x1b[2J\"\\\xe9\ufffd"
assert [record["portinfo.lid"] for record in lines[23]["more"]] == [7]
' "$TMP/wanted"
}

damaged() {
	local count

	./corpus.py damaged "$TMP/damaged.erf"
	count=$("$OPASNC" -r "$TMP/damaged.erf" --count)
	same "$("$OPASNC" -r "$TMP/damaged.erf" | wc -l)" "$count"
	./fenced 'portinfo.localportnum 1 or gid ::1 or nak or psm2.msglen 1 or
		ipv6.addr ::1 or cm.req.ip_cm.dip6 ::1' <"$TMP/damaged.erf" >"$TMP/out"
	same "$(tr -d '\t\n -~' <"$TMP/out" | wc -c)" 0
	"$OPASNC" -r "$TMP/damaged.erf" --json -x | python3 -c '
import json, sys
for n, packet in enumerate(map(json.loads, sys.stdin)):
    assert len(packet["bytes"]) == 2 * packet["captured"]
    assert ("snapped" in packet["summary"]) == (packet["captured"] < packet["len"])
assert n + 1 == int(sys.argv[1]) > 4000
' "$count"
}

events() {
	PYTHONPATH+=:$OPASNC_TOP/selftests/host/files python3 - "$TMP/events.erf" <<-'END'
		import sys
		from captures import event, numbered, port
		from packets import write
		write(sys.argv[1], [
		    port(), event("state", logical=4, physical=5, lid=1), numbered(0),
		    event("counts", 1, lost=2, lost_ring_full=2), event("counts", 2, lost=2, lost_ring_full=2),
		    event("state", 3, logical=1, physical=2, lid=1),
		    event("counter", 4, name="link_downed", rise=1, value=9),
		    event("counts", 6, lost=3, lost_ring_full=3, final=1)])
		write(sys.argv[1] + "2", [port("node2", time=7, at=0xa2), numbered(0, 7, host=0xa2)])
	END
	"$OPASNC" -r "$TMP/events.erf" -t | sed -E 's/(lost|Send).*/\1/' >"$TMP/out"
	diff - "$TMP/out" <<-'END'
		hfi1_0 out node1 > 2 qp 0x2 RC Send
		hfi1_0 *** 2 packets lost
		hfi1_0 *** port state Down, physical state Polling, lid 1
		hfi1_0 *** counter link_downed rose by 1 to 9
		hfi1_0 *** 1 packet lost
	END
	"$OPASNC" -r "$TMP/events.erf" -r "$TMP/events.erf2" -t >"$TMP/out"
	same "$(awk '/Send/ { print $1 }' "$TMP/out" | xargs)" 'node1:hfi1_0 node2:hfi1_0'
}

full_disk() {
	fails 1 'standard output: No space' show >/dev/full
}

check "each packet's line says what it means" lines
check "-t to -ttttt" times
check "-# keeps the file's numbers" numbers
check "-v has every field of every record" verbose
check "-x" bytes
check "management keys need --show-keys" keys
check "--json" json
check "cut and damaged packets are read within bounds, and print as text" damaged
check "events print between the packets, and a merge names hosts" events
check "a write error is reported" full_disk
finish
