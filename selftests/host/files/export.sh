#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What is written for Wireshark to say more: -y infiniband and --annotate.
# shellcheck disable=SC2317 source=common.sh
. "$(dirname "$0")/common.sh"

LUSTRE=$OPASNC_TOP/selftests/cases/lustre-work/client.erf.gz

fields() {
	tshark -r "$1" -Y "$2" -T fields -e "$3" 2>/dev/null
}

lustre_is_decoded() {
	local format

	same "$(fields "$LUSTRE" lustre frame.number)" ''
	for format in erf pcap pcapng; do
		opasnc -r "$LUSTRE" -y infiniband -w "out.$format"
		# The one OST_WRITE and its reply
		same "$(fields "out.$format" 'lustre.ptlrpc_body.pb_opc == 4' \
			lustre.ptlrpc_body.pb_type | xargs)" '4711 4713'
	done
}

nothing_is_lost() {
	local format snap

	"$OPASNC_TOP/selftests/host/decode/corpus.py" damaged in.erf
	for format in erf pcap pcapng; do
		for snap in 0 40; do
			opasnc -r in.erf -s "$snap" -y infiniband -w "out.$format"
			cmp <(opasnc -r in.erf -s "$snap" -x -v --show-keys) \
				<(opasnc -r "out.$format" -x -v --show-keys)
		done
	done
	same "$(fields out.erf erf.types.type erf.types.type | sort -u | xargs)" '21 27 28'
}

# A request on one interface and its answer on the other, with the link's CRC.
from_a_tap() {
	py "
def tapped(pkt, interface, time):
    data = pkt.data + b'vc'
    return (struct.pack('<Q', EPOCH + time << 32) + struct.pack(
        '>BBHHH', 21, 4 | interface, 16 + len(data) + -len(data) % 8, 0, len(data)) +
        data + bytes(-len(data) % 8))
write('in.erf', [tapped(packet(4, payload=b'hello', psn=5, ackreq=1), 0, 0),
                 tapped(packet(0x11, aeth(), psn=5, slid=2, dlid=1), 1, 1),
                 tapped(packet(0x64, deth(), qp=7), 0, 9)])"
	has '1 > 2 qp 0x2 RC Send Only, psn 5, payload 5, len 32$' opasnc -r in.erf
	has '"findings":\[\],"cannot_tell":\[\]' opasnc -r in.erf --report --json
}

annotated() {
	local input=$OPASNC_TOP/selftests/cases/same-host-name

	opasnc -r "$input" --annotate -w out.pcapng
	fields out.pcapng 'erf.types.type == 28' frame.comment >comments
	cmp <(sed 's/\\n.*//' comments) <(opasnc -r "$input" -t | sed -En 's/^.* (in  |out )//p')
	same "$(grep -c 'lost-in-fabric: .* never received' comments)" 1
	same "$(opasnc -r out.pcapng --count)" "$(opasnc -r "$input" --count)"
	# A pipe cannot be read twice.
	fails 0 'findings only of files' opasnc -r - --annotate -w piped.pcapng <"$SAMPLE"
	same "$(fields piped.pcapng 'frame.comment contains "RC Send"' frame.number | wc -l)" 1000
}

mistakes() {
	fails 2 'needs a pcapng' opasnc -r "$SAMPLE" --annotate -w out.erf
	fails 2 'erf or infiniband' opasnc -r "$SAMPLE" -y ethernet -w out.erf
}

try "tshark decodes Lustre in InfiniBand records" lustre_is_decoded
try "such a file reads back as the original" nothing_is_lost
try "another program's InfiniBand records are one link" from_a_tap
try "each frame has its line and its findings as a comment" annotated
try "mistakes" mistakes
finish
