#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What is written, as we and Wireshark's tools read it.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

round_trip() {
	opasnc -r "$SAMPLE" -w "a.$1" 2>err
	same "$(head -n 3 err | xargs)" \
		"1000 packets captured 0 packets filtered out 7 packets lost"
	same "$(stat -c %a "a.$1")" 600
	opasnc -r "a.$1" -w b.erf
	py "assert [u for u in contents('$SAMPLE') if type(u) == bytes] == \
[u for u in contents('b.erf') if type(u) == bytes]"
	same "$(comments b.erf)" "$(comments "a.$1")"
	comments b.erf >text
	grep 'port host=node1 adapter=hfi1_0 .*guid=0x1175010100000001.*=1.27' text
	grep 'counter name=port_rcv_errors value=3 rise=2' text
	grep 'counts lost=7 captured=1000 lost_ring_full=7 final=1' text
	same "$(opasnc -r "a.$1" -tt)" "$(opasnc -r "$SAMPLE" -tt)"
}

in_wireshark() {
	opasnc -r "$SAMPLE" -w "a.$1"
	tshark -r "a.$1" -T fields -E separator=, -e frame.number -e opa.bth.psn \
		-e frame.time_epoch -e frame.interface_name -e _ws.malformed >shown
	same "$(grep -c '^[0-9]*,[0-9]' shown)" 1000
	same "$(grep -ci malformed shown)" 0
	grep ",700,1700000007.000000000,$2" shown
	has "^ *$(sed -n 's/,700,.*//p' shown) " opasnc -r "a.$1" -# 'psn == 700'
}

statistics() {
	opasnc -r "$SAMPLE" -w - >a.pcapng
	has 'Number of packets: +1005' capinfos -M -c a.pcapng
	has 'Name = node1:hfi1_0' capinfos -I a.pcapng
	opasnc -r "$SAMPLE" -w a.erf
	has '^7$' tshark -r a.erf -T fields -e erf.meta.section_stats.stat_os_drop
}

through_other_tools() {
	opasnc -r "$SAMPLE" -w a.pcap
	tcpdump -r a.pcap -w - >b.pcap
	opasnc -r "$SAMPLE" -w a.pcapng
	editcap a.pcapng b.pcapng
	opasnc -r "$SAMPLE" -w a.erf
	editcap -F pcapng a.erf c.pcapng
	for file in b.pcap b.pcapng c.pcapng; do
		opasnc -r "$file" -w out.erf
		same "$(numbers out.erf)" 0-999
		has 'port host=node1 adapter=hfi1_0' comments out.erf
	done
}

empty() {
	: >nothing
	for format in erf pcap pcapng; do
		opasnc -r "$SAMPLE" -w "a.$format" 'qp 77'
		opasnc -r nothing -w "b.$format"
		same "$(opasnc --count -r "a.$format" -r "b.$format")" 0
	done
	capinfos -c ./?.*
	for file in ?.pcap*; do
		tcpdump -r "$file" -w - >/dev/null
	done
}

# With no extension to go by, any first bytes may be taken for a magic number.
first_stamps() {
	py "
starts = [b'\x1f\x8b\x08\0', b'\x28\xb5\x2f\xfd', b'\x04\x22\x4d\x18', b'\0\0\1\xba',
          b'\xff\xfb\x90\0', b'ID3\3', b'\xd4\xc3\xb2\xa1', b'\n\r\r\n', bytes(4)]
for i, start in enumerate(starts):
    write(f'in{i}', [start + numbered(n)[4:] for n in range(30)])"
	for file in in?; do
		opasnc -r "$file" -w "out${file#in}"
	done
	same "$(capinfos -TrMtc out? | cut -f 2,3 | uniq -c | xargs)" "9 erf 31"
}

time_jumps() {
	py "
write('ahead', [numbered(0, -1e9), numbered(1), numbered(2)])
write('back', [numbered(0, 100), numbered(1), numbered(2)])"
	opasnc -r ahead -w ahead.erf
	opasnc -r back -w back.erf
	same "$(capinfos -TrMtc ./*.erf | cut -f 2,3 | xargs)" "erf 4 erf 4"
	same "$(opasnc -r ahead.erf -# -t | awk '{ print $1 }' | xargs)" "2 3 4"
}

format_option() {
	opasnc -r "$SAMPLE" -w a.erf --format pcap
	opasnc -r "$SAMPLE" -w - --format erf >b
	opasnc -r "$SAMPLE" -w C.PCAPNG
	opasnc -r "$SAMPLE" -w d.cap
	same "$(capinfos -Trt a.erf b C.PCAPNG d.cap | cut -f 2 | xargs)" \
		"nsecpcap erf pcapng erf"
}

filtered_copy() {
	opasnc -r "$SAMPLE" -w a.erf -Q out 'psn >= 300' 2>err
	grep '^650 packets filtered out' err
	has 'counts lost=7 captured=350 filtered=650 ' comments a.erf
	opasnc -r a.erf -w b.erf qp 9
	same "$(numbers b.erf)" "300 310 700"
	has 'filter=.*psn >= 300.*outbound.*qp 9' comments b.erf
	has 'counts lost=7 captured=3 filtered=997 ' comments b.erf
}

limits() {
	opasnc -r "$SAMPLE" -w a.erf -c 5
	opasnc -r "$SAMPLE" -w b.erf -c 2 qp 9
	opasnc -r "$SAMPLE" -w c.erf --duration 1.5
	same "$(numbers a.erf b.erf c.erf)" "0-4 300 310 0-149"
}

snapped() {
	opasnc -r "$SAMPLE" -w a.erf -s 33
	has 'snaplen=40' comments a.erf
	py "assert max(len(p[3]) for p in read('a.erf')) == 40
assert [p[4] for p in read('a.erf')] == [p[4] for p in read('$SAMPLE')]
write('in', [numbered(0), record(mad_packet(sa(GET, 0x35, bytes(500))))])"
	opasnc -r in -w b.erf --headers
	py "assert [len(p[3]) for p in read('b.erf')] == [24, list(read('in'))[1][4]]"
}

masked() {
	local file

	opasnc -r "$SAMPLE" -w a.pcapng --mask 2>err
	grep 'host names.*GUIDs' err
	same "$(grep -c secret a.pcapng)" 0
	same "$(numbers a.pcapng)" 0-999
	opasnc -r "$SAMPLE" -w b.erf --mask 'pkey != 0x5ec'
	same "$(grep -c 0x5ec b.erf)" 0
	same "$(opasnc -r a.pcapng -r b.erf --align 2>&1 | grep -c 'with --mask')" 1
	same "$(opasnc -r "$SAMPLE" 2>&1 | grep -c 'with --mask')" 0
	for file in a.pcapng b.erf; do
		has masked tshark -r "$file" -T fields -e frame.interface_description
	done
}

# Files that a release wrote, and what they hold. Add to them; change none.
old_release() {
	local name data

	while read -r name data; do
		base64 -d <<<"$data" >"$name"
		opasnc -r "$name" -w out.erf
		same "$(numbers out.erf)" "300 310 700"
		comments out.erf >text
		grep 'port host=node1 adapter=hfi1_0 .* filter=qp 9' text
		grep 'counter name=port_rcv_errors value=3 rise=2' text
		grep 'state logical=1 physical=2' text
		grep 'counts lost=7 captured=3 filtered=997 lost_ring_full=7 final=1' text
	done <"$HERE/release-0.1.txt"
}

later_release() {
	py "write('in', [port(colour='red'), event('weather', rain=1), numbered(0),
event('counts', lost=5, lost_ring_full=2, lost_at_sea=3, captured=1)])"
	opasnc -r in -w a.erf 2>err
	grep '^5 packets lost, at least' err
	has 'counts lost=5 ' comments a.erf
}

for format in erf pcap pcapng; do
	try "$format keeps packets, provenance, events and counts" round_trip $format
done
try "tshark reads ERF, with our frame numbers" in_wireshark erf node1:hfi1_0
try "tshark reads pcap, with our frame numbers" in_wireshark pcap ''
try "tshark reads pcapng, with our frame numbers" in_wireshark pcapng node1:hfi1_0
try "Wireshark sees the interface and the loss" statistics
try "files survive tcpdump and editcap" through_other_tools
try "empty captures open" empty
try "ERF opens whatever its first time stamp" first_stamps
try "ERF opens though time jumps at its start" time_jumps
try "the name picks the format, and --format overrides it" format_option
try "a filtered copy accounts for what it left out" filtered_copy
try "-c and --duration" limits
try "-s and --headers cut a file's packets" snapped
try "--mask zeroes payloads and says what remains" masked
try "the files of release 0.1 open whole" old_release
try "a later release's keys and kinds do no harm" later_release
finish
