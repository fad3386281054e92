#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# -C, -G, -W and -z.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

by_size() {
	opasnc -r "$SAMPLE" -C 0.02 -w "r.$1"
	same "$(numbers r-*."$1")" 0-999
	same "$(find . -size +20000c)" ""
	test "$(find . -name 'r-*' -size -17000c | wc -l)" -le 1
	capinfos -c r-*."$1"
	for kind in 'port host=node1' 'counts .*final=1'; do
		same "$(comments r-*."$1" | grep -c "^opasnc $kind")" "$(echo r-* | wc -w)"
	done
	opasnc -r . -w all.erf
	same "$(numbers all.erf)" 0-999
	has 'lost=7 captured=1000 .*final=1' tail -n 1 <(comments all.erf)
	same "$(comments all.erf | grep -c '^opasnc state')" 2
}

by_time() {
	opasnc -r "$SAMPLE" -G 2 -w '%h-%Y%m%d-%H%M%S.erf'
	same "$(echo *)" "$(echo "$(uname -n)"-20231114-22132{0,2,4,6,8}.erf)"
	same "$(numbers ./*22.erf)" 200-399
	has 'lost=0 captured=200 final=1' comments ./*22.erf
	has 'lost=7 captured=200 .*final=1' comments ./*24.erf
	has 'lost=0 captured=200 final=1' comments ./*26.erf
	has 'state logical=4' comments ./*26.erf
}

by_both() {
	opasnc -r "$SAMPLE" -G 5 -C 100k -w 'r%s.erf'
	same "$(echo *)" "$(echo r1700000000-0000{0,1}.erf r1700000005-0000{2,3}.erf)"
	same "$(numbers r1700000005*)" 500-999
}

ring() {
	opasnc -r "$SAMPLE" -G 1 -W 3 -w r.erf
	same "$(echo *)" "r-00000.erf r-00001.erf r-00002.erf"
	same "$(numbers r-0000{1,2,0}.erf)" 700-999
	opasnc -r "$SAMPLE" -G 1 -W 2 -w 't%s.erf'
	same "$(echo t*)" "t1700000008.erf t1700000009.erf"
}

compressed_ring() {
	echo 'from an earlier run' >r-00001.pcap.gz
	opasnc -r "$SAMPLE" -G 1 -W 3 -z 'gzip -1' -w r.pcap
	same "$(echo *)" "r-00000.pcap.gz r-00001.pcap.gz r-00002.pcap.gz"
	same "$(numbers r-0000{1,2,0}.pcap.gz)" 700-999
}

no_shell() {
	opasnc -r "$SAMPLE" -G 5 -z gzip -w '-a b;touch x %s.erf'
	same "$(opasnc -r . --count)" 1000
	same "$(find . -type f ! -name '*.erf.gz')" ""
	fails 2 'no program' opasnc -r "$SAMPLE" -C 1 -z 'gzip;' -w r.erf
	fails 1 'false failed on r-00000.erf' opasnc -r "$SAMPLE" -C 1 -z false -w r.erf
}

overwriting() {
	for name in r.erf %H%M.erf %H%M%S.erf %d-%T.erf %F-%I%M%S.erf; do
		fails 2 'overwrite' opasnc -r "$SAMPLE" -G 2 -w $name
	done
	same "$(ls)" ""
	opasnc -r "$SAMPLE" -G 2 --duration 1m -w %H%M%S.erf
	same "$(numbers ./*)" 0-999
}

summer_time_ends() {
	py "write('in', [numbered(n, 1698537600 - EPOCH + 3600 * n) for n in range(3)])"
	TZ=CET-1CEST,M3.5.0,M10.5.0/3 opasnc -r in -G 1h -w 'r%F-%H.erf'
	same "$(echo r* | wc -w)" 3
	same "$(opasnc --count -r ./r*)" 3
}

huge_packets() {
	py "write('in', [numbered(n, size=8192) for n in range(3)])"
	opasnc -r in -C 2k -w r.erf
	same "$(echo r*)" "r-00000.erf r-00001.erf r-00002.erf"
	same "$(numbers r*)" 0-2
}

for format in erf pcap pcapng; do
	try "-C: $format files stand alone, and add up" by_size $format
done
try "-G: each file has its own packets and loss" by_time
try "-C and -G work together" by_both
try "-W keeps the newest" ring
try "-W bounds compressed files too" compressed_ring
try "-z uses no shell, and reports failure" no_shell
try "a name that would come round again is refused" overwriting
try "the hour that comes twice gets two files" summer_time_ends
try "a packet larger than -C gets a file to itself" huge_packets
finish
