#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tcpdump's words and flags, with tcpdump for the judge.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

./ip.py "$TMP/ours.erf" "$TMP/theirs.pcap"
./sample.py "$TMP/sample.erf" >/dev/null

seconds() {
	sed -n 's/^\([0-9]*\)\..*/\1/p'
}

as_tcpdump() {
	local filter

	for filter in tcp udp icmp ip6 icmp6 arp 'port 22' 'port ssh' 'tcp port 80' \
		'udp dst port 53' 'src port 1023' 'portrange 80-1023' 'tcp src portrange 1024-23' \
		'host 10.0.0.2' 'src host 10.0.0.2' 'dst 10.0.0.1' 'ip host 10.9.0.1' 'arp src 10.0.1.2' \
		'host fe80::1' 'dst host 2001:db8::5' 'net 10.0.0.0/24' 'net 10' 'src net 10.0' \
		'net 10.0.0.0 mask 255.255.0.0' 'net fe80::/16' 'src and dst net 10.0.0.0/8' \
		'src or dst port 22' 'port 22 or 80 or 2049' 'host 10.0.0.1 and not 10.0.0.2' \
		'tcp dst port (22 or 53)' 'ip proto 47' 'not port 22 and not arp' \
		'not (host 10.0.0.1 and tcp port 48702)'; do
		tcpdump -r "$TMP/theirs.pcap" -nttq "$filter" 2>/dev/null | seconds >"$TMP/wanted"
		[ -s "$TMP/wanted" ]
		echo "$filter"
		"$OPASNC" -r "$TMP/ours.erf" -tt "$filter" | seconds | cmp - "$TMP/wanted"
	done
}

frames() {
	"$OPASNC" -r "$TMP/sample.erf" -# "$1" | awk '{ print $1 }' | xargs
}

our_own() {
	same "$(frames 'dlid 1 or 0xc001')" '3 16'
	same "$(frames 'src lid 2 or 0x100001')" '2 3'
	same "$(frames 'opcode cnp or 0x15')" '7 8'
	same "$(frames multicast)" 16
	same "$(frames 'less 24')" '7 8'
	same "$(frames 'greater 536')" '22 24'
}

mistakes() {
	fails 2 'port up to 65535' "$OPASNC" -d 'port 65536'
	fails 2 'expected a value for port' "$OPASNC" -d 'tcp port'
	fails 2 'address such as' "$OPASNC" -d 'net 10.0.0.300/8'
	fails 2 'ones of a mask' "$OPASNC" -d 'net 10.0.0.0 mask 255.0.255.0'
	fails 2 'unknown name "stauts".*"status"' "$OPASNC" -d 'lid 1 or stauts != 0'
}

lines() {
	"$OPASNC" -r "$TMP/ours.erf" -t >"$TMP/out"
	grep -Eq 'qp 0x2 IP 10.0.0.1.[0-9]+ > [0-9.]+\.[0-9]+ TCP \[S\.?\], len' "$TMP/out"
	grep -Eq 'qp 0x2 IPv6 fe80::1.[0-9]+ > fe80::2.[0-9]+ UDP' "$TMP/out"
	grep -q 'ICMP echo request, id 7, seq 1, RC Send Only, psn 0, len' "$TMP/out"
	"$OPASNC" -r "$OPASNC_TOP/selftests/cases/lookalike.erf.gz" | grep 'RC Send Only, psn 0, payload'
}

first() {
	"$OPASNC" -r "$TMP/sample.erf" -tpc 1 "$@" | cut -d ' ' -f 2-
}

flags() {
	same "$(first -q)" 'out 1 > 2 qp 0x2 RC, len 32'
	same "$(first -qe)" 'out 1 > 2 qp 0x2 (lid 1 > 2, sc 0, sl 0, pkey 0x8001) RC, len 32'
	same "$(first -X | tail -n 1)" ' 0000 0005 6865 6c6c 6f00 0000 0000 0000  ....hello.......'
	same "$("$OPASNC" -r "$TMP/sample.erf" -Ac 1 | tail -n 1)" $'\t.........0..........hello.......'
	# The sample's key has the characters "3DUfw".
	same "$("$OPASNC" -r "$TMP/sample.erf" -A | grep -c 3DUfw)" 0
	same "$("$OPASNC" -r "$TMP/sample.erf" -X | grep -c 3DU)" 0
	"$OPASNC" -r "$TMP/sample.erf" -A --show-keys | grep 3DUfw
}

check "tcpdump's words select what they do there" as_tcpdump
check "a value alone, multicast, greater and less" our_own
check "a wrong value is pointed at" mistakes
check "IPoIB's lines begin with the addresses, and have TCP's flags" lines
check "-q, -e, -X, -A and -p" flags
finish
