#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Real traffic with keys that spell words, and a standby manager that is sent them.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap

# "SMKEYSMK" and "QKEY". The third instance is that of hfi1_1.
configure() {
	sed -f "$OPASNC_TOP/selftests/lab/guest/opafm.sed" /usr/share/opa-fm/opafm.xml |
		sed -e '0,/<DbSyncInterval>/s||<SmKey>0x534d4b4559534d4b</SmKey>&|' \
			-e 's|<QKey>0x0<|<QKey>0x514b4559<|' \
			-e 's|<Start>0\(</Start> <!-- Overall\)|<Start>1\1|' \
			-e 's|0xfe80000000001002|0xfe80000000000000|' >/etc/opa-fm/opafm.xml
}

manager() {
	/usr/lib/opa-fm/runtime/sm -e "$1" >>"$LAB_OUT/$1.log" 2>&1 &
}

synchronised() {
	[ "$("$OPASNC" -r "$TMP/all.erf" --count 'mad.mgmtclass 0x31 and len > 1000')" -gt 2 ]
}

capture() {
	local name kind standby

	capture_start all -i any -B 8192 -w "$TMP/all.erf"
	capture_start masked -i any -B 8192 --mask -w "$TMP/masked.erf"
	capture_start headers -i any -B 8192 --headers -w "$TMP/headers.erf" not mad
	configure
	manager sm_0
	lab wait active
	manager sm_2
	standby=$!
	wait_for 60 synchronised 2>/dev/null
	for kind in mcmember 'mcmember --IB' portinfo sminfo service; do
		# shellcheck disable=SC2086
		opasaquery -h 2 -o $kind
	done >/dev/null
	traffic psm2 1001 2
	# A manager with an M_Key cannot set these ports up, so that comes last.
	kill -KILL "$standby"
	sed -i 's|<SmKey>|<MKey>0x4d4b45594d4b4559</MKey>&|' /etc/opa-fm/opafm.xml
	manager sm_2
	wait_for 60 grep -aq MKEYMKEY "$TMP/all.erf"
	for name in all masked headers; do
		capture_stop "$name"
	done
	cp "$TMP"/{all,masked}.erf "$LAB_OUT"
}

# An address in a process's stack or libraries, in little-endian hex
POINTER='7f0000'

found() {
	{ grep -aoE "$1" "$TMP/$2" || :; } | wc -l
}

masked() {
	local word

	"$OPASNC" -r "$TMP/all.erf" --mask -w "$TMP/copy.erf"
	for word in SMKEYSMK MKEYMKEY QKEY 0123456; do
		echo "$word: $(found "$word" all.erf) before"
		[ "$(found "$word" all.erf)" -gt 0 ]
		same "$(found "$word" masked.erf) $(found "$word" copy.erf)" '0 0'
	done
	same "$(found 0123 headers.erf)" 0
}

stacks() {
	local control='opcode in {0xc9..0xcc, 0xce..0xd1}' name

	"$OPASNC" -r "$TMP/all.erf" --json -x "$control" | grep -c "\"bytes\":\".*$POINTER"
	for name in masked headers; do
		"$OPASNC" -r "$TMP/$name.erf" --json -x "$control" | grep '"packet"' >"$TMP/out"
		grep -c CONNECT_REQUEST "$TMP/out"
		same "$(grep -cvE '"bytes":"[0-9a-f]{72}0*"' "$TMP/out")" 0
	done
}

printed() {
	"$OPASNC" -r "$TMP/all.erf" --json -x mad >"$TMP/out"
	same "$(grep -cE '534d4b4559|4d4b45594d|SMKEY' "$TMP/out")" 0
}

# PSM2's control packets have the sender's stack for a PSN.
lines() {
	"$OPASNC" -r "$TMP/$1" -t 'not opcode in {0xc9..0xd1}'
}

management_stays() {
	diff <(lines all.erf) <(lines copy.erf)
	[ "$(lines copy.erf | wc -l)" -gt 200 ]
}

check "a manager sends its keys to a standby" capture
check "--mask leaves no key and no data, live or in a copy" masked
check "PSM2's control packets lose their sender's stack" stacks
check "-x and --json show no management key" printed
check "a masked packet prints as it did" management_stays
finish
