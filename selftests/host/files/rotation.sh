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
	echo 'from an earlier run' | tee r-00002.pcap >r-00002.pcap.gz
	opasnc -r "$SAMPLE" -G 1 -W 3 -z 'gzip -1' -w r.pcap
	same "$(echo *)" "r-00000.pcap.gz r-00001.pcap.gz r-00002.pcap.gz"
	same "$(numbers r-0000{1,2,0}.pcap.gz)" 700-999
}

# part FIRST COUNT ARG...: a run over those packets, with 100 to a second.
part() {
	py "write('$TMP/part', [numbered(n) for n in range($1, $1 + $2)])"
	opasnc -r "$TMP/part" "${@:3}"
}

carries_on() {
	opasnc -r "$SAMPLE" -C 100k -w r.erf
	sha256sum r-* >sums
	rm r-00000.erf
	part 1000 10 -C 100k -w r.erf
	sha256sum --ignore-missing -c sums
	same "$(numbers "r-0000$(wc -l <sums).erf")" 1000-1009
	test ! -e r-00000.erf
}

ring_carries_on() {
	local ring=(-G 1 -w r.erf "${@:2}")

	part 0 400 -W 3 "${ring[@]}"
	part 400 100 -W 3 "${ring[@]}" 2>err
	grep "removed r-00001.erf$1 of an earlier run" err
	same "$(numbers r-0000{2,0,1}.erf"$1")" 200-499
	part 500 300 -W 5 "${ring[@]}"
	same "$(numbers r-0000{0,1,3,4,2}.erf"$1")" 300-799
	part 800 100 -W 2 "${ring[@]}"
	same "$(numbers r-0000{2,1}.erf"$1")" 700-899
	same "$(echo r-*)" "r-00001.erf$1 r-00002.erf$1"
}

timed_carries_on() {
	mkdir 2023
	part 0 200 -G 1 -w '%Y/[%F_%T].erf'
	part 100 200 -G 1 -w '%Y/[%F_%T].erf'
	same "$(cd 2023 && numbers ./*2{0,1}].erf ./*-00000.erf ./*22].erf)" "0-199 100-299"
	part 300 100 -G 1 -W 2 -w '%Y/[%F_%T].erf'
	same "$(numbers 2023/*)" 200-399
	part 0 100 -G 1 -W 1 -w %Z-%s.erf
	part 100 100 -G 1 -W 1 -w %Z-%s.erf
	same "$(echo UTC*)" UTC-1700000001.erf
}

strangers() {
	local names=(r.erf r-1.erf r-20240101.erf r-00005.pcap r-00005.erf.txt xr-00005.erf
		t.erf t12x.erf t012.erf)

	echo kept | tee "${names[@]}" linked twice >/dev/null
	ln -s linked r-00000.erf
	ln -s nowhere r-00001.erf
	ln twice r-00002.erf
	mkfifo r-00003.erf
	part 0 300 -G 1 -W 2 -w r.erf
	part 0 300 -G 1 -W 1 -w t%s.erf
	same "$(cat "${names[@]}" linked twice | uniq -c | xargs)" "11 kept"
	test -p r-00003.erf -a ! -e nowhere
	same "$(numbers r-0000{2,4}.erf)" 100-299
}

in_use() {
	part 0 200 -G 1 -W 9 -w r.erf
	opasnc -r . -G 1 -W 1 -w r.erf
	same "$(numbers r-0000{0,1}.erf)" 0-199
	feed -C 1 -w k.erf
	wait_for 60 has_read_all $!
	part 0 100 -C 1 -W 1 -w k.erf
	wait_for 60 holds_sample k-00000.erf
	kill -KILL $!
	wait $! || :
	part 100 100 -C 1 -W 3 -w k.erf
	same "$(numbers k-*)" "0-999 0-199"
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
try "a second run carries on after the first" carries_on
try "so does a ring, whatever -W becomes" ring_carries_on ""
try "and a compressed ring" ring_carries_on .gz -z gzip
try "and files that are named by time" timed_carries_on
try "a ring touches no other file, and follows no link" strangers
try "nor a file that is in use; kill -9 loses none" in_use
try "-z uses no shell, and reports failure" no_shell
try "a name that would come round again is refused" overwriting
try "the hour that comes twice gets two files" summer_time_ends
try "a packet larger than -C gets a file to itself" huge_packets
finish
