#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Judge the captures that live.sh left, and what is made of the wire log.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
cd "$LAB_OUT" || exit 1
[ -e print.out ] || skip_all "live.sh did not finish"

# Each packet's direction, word, length and bytes.
packets() {
	python3 -c 'import sys, packets
for _, way, word, data, length in packets.read(sys.argv[1]):
    print(way, word, length, data.hex())' "$1" | sort
}

# same_packets FILE OPTION...: FILE is what the options make of all.erf.
same_packets() {
	"$OPASNC" -r all.erf -w "$TMP/made.erf" "${@:2}"
	packets "$1" >"$TMP/live"
	[ -s "$TMP/live" ]
	packets "$TMP/made.erf" | diff - "$TMP/live"
}

printed() {
	"$OPASNC" -r all.erf -n -t -v 'cm or opcode 0x80' | grep -v '\*\*\*' >"$TMP/file"
	grep -q 'CM REJ' "$TMP/file"
	grep -v '\*\*\*' print.out | diff - "$TMP/file"
}

headers() {
	same_packets headers.erf --headers
	"$OPASNC" -r headers.erf mad >"$TMP/mads"
	same "$(grep -c snapped "$TMP/mads")" 0
	"$OPASNC" -r headers.erf 'ip and len > 1000' >"$TMP/ip"
	grep -E '10.0.0.1 > 10.0.0.2 ICMP echo request.*snapped at 6[04]' "$TMP/ip"
}

# A few packets of each opcode will do.
wireshark() {
	python3 - <<-'END'
		import collections, os, packets
		seen, kept = collections.Counter(), []
		for _, way, word, data, length in packets.read("hfi1_1.erf"):
		    kind = way, word >> 53, data[1], data[8], length
		    seen[kind] += 1
		    if seen[kind] <= (40 if data[8] == 0x64 else 2):
		        kept.append(packets.raw_record(way, word, data, length))
		packets.write(os.environ["TMP"] + "/some.erf", kept)
	END
	"$LIB/wireshark.py" "$TMP/some.erf" 235
}

# sent EXPRESSION PATTERN: the wire log has such packets, and all print so.
sent() {
	"$OPASNC" -nr hfi1_1.erf "$1" >"$TMP/lines"
	grep -m 1 -E "$2" "$TMP/lines"
	same "$(grep -vE "$2" "$TMP/lines")" ''
}

psm2() {
	sent 'opcode psm2_tiny' 'TINY.*msglen 4,' # "fin"
	sent 'opcode psm2_short' 'SHORT.*msglen 1001,.*payload 1000,'
	sent 'opcode 0xce' 'PSM2 CONNECT_REQUEST'
}

# tshark is the judge on the export, and the kernel's filter is among the others.
ip_words() {
	local ours theirs

	"$OPASNC" -r all.erf -y infiniband -w "$TMP/ib.erf"
	while IFS='|' read -r ours theirs; do
		"$OPASNC" -r "$TMP/ib.erf" -# "$ours" | awk '!/\*\*\*/ { print $1 }' >"$TMP/ours"
		[ -s "$TMP/ours" ]
		tshark -r "$TMP/ib.erf" -Y "$theirs" -T fields -e frame.number | diff - "$TMP/ours"
	done <<-'END'
		tcp dst port 7|tcp.dstport == 7
		icmp and src net 10.0.0.2/31|icmp && ip.src == 10.0.0.2/31
	END
	"$OPASNC" -r all.erf 'tcp src port 7' | grep -E ' IP 10.0.0.2.7 > 10.0.0.1.[0-9]+ TCP \[R\.\]'
}

bypass() {
	sent 'bypass and opcode 4 and inbound' ' 1 > 0x10002 .* payload 1003, 16B'
	sent 'fm and smp and inbound' ' 1 > 0x10002 qp 0x0 SM Get .*16B'
	sent 'fm and smp and outbound' ' 0x10002 > 1 qp 0x0 SM GetResp .*16B'
}

faults() {
	sent 'rhf.icrcerr 1' 'payload 501, ICRC error'
	sent 'rhf.rcvtypeerr != 0' 'payload 501, context error'
	sent nak 'NAK PSN sequence error'
	sent cnp ' CNP, psn 0, BECN'
	sent cm.req.ip_cm '10.0.0.1 port [0-9]+ > 10.0.0.2 port 4321'
	sent cm.rej 'reason invalid service id'
	sent 'pm and status != 0' 'status invalid attribute or modifier'
}

# fi_pingpong sends runs of digits and letters, some of them inside headers.
masked() {
	"$OPASNC" -r hfi1_1.erf --mask -w "$TMP/masked.erf"
	grep -aqE 0123456 hfi1_1.erf
	"$OPASNC" -r "$TMP/masked.erf" psm --json -x >"$TMP/psm"
	same "$(grep -cE '30313233|66696e00' "$TMP/psm")" 0
	same "$(tshark -r "$TMP/masked.erf" -Y 'opa.mad.method or infiniband.mad' | wc -l)" \
		"$("$OPASNC" -r hfi1_1.erf --count 'mad and 9b')"
}

n=0
while read -r filter; do
	check "live as on a file: ${filter:0:60}" \
		same_packets "$((++n)).erf" -s 8 "$filter"
done <filters
check "live and a file print alike" printed
check "--headers" headers
check "fields print and filter as in Wireshark" wireshark
check "PSM2's messages have the lengths that were sent" psm2
check "IP filters select what tshark selects" ip_words
check "16B packets have the LID and length that were set" bypass
check "faults read as those that were caused" faults
check "--mask leaves no message, and all management" masked
finish
