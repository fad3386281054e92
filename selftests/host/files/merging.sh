#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Many files as one stream.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

two_nodes() {
	py "
for i, host in enumerate(('left', 'right')):
    write(f'{host}.erf', [port(host, at=i + 1),
        *(numbered(n, host=i + 1) for n in range(2000) if n // 3 % 2 == i),
        event('counts', 20, i + 1, lost_ring_full=i + 1, final=1)])"
	opasnc -r left.erf -r right.erf -w "both.$1" 2>err
	same "$(numbers "both.$1")" 0-1999
	grep '^3 packets lost' err
	same "$(tshark -r "both.$1" -Y 'opa.bth.psn in {2, 3}' -T fields \
		-e frame.interface_name | cut -d ' ' -f 1 | xargs)" \
		"left:hfi1_0 right:hfi1_0"
	# One file names hosts only from where its second host comes in.
	diff <(opasnc -r "both.$1") \
		<(opasnc -r ./{left,right}.erf | sed '1,3s/ left:/ /')
}

no_provenance() {
	mkdir in
	py "
write('in/a.erf', [numbered(0), numbered(2)])
write('in/b.erf', [numbered(1)])
write('in/c.erf', [bare(numbered(3))])"
	echo 'These are from the night of the fault.' >in/README
	opasnc -r in -w out.erf 2>err
	grep 'README: not an ERF.*skipped' err
	same "$(numbers out.erf)" 0-3
	same "$(comments out.erf | cut -d ' ' -f 3 | xargs)" \
		"host=a.erf host=b.erf host=c.erf"
}

two_adapters() {
	py "
write('a', [port(adapter='hfi1_0'), numbered(0)])
write('b', [port(adapter='hfi1_1'), numbered(1)])"
	opasnc -r a -r b -w out.erf
	has 'hfi1_0' opasnc -r out.erf 'psn == 0'
	has 'hfi1_1' opasnc -r out.erf 'psn == 1'
}

one_is_cut() {
	py "
write('a', [numbered(0), numbered(2), numbered(9)[:50]])
write('b', [numbered(1), numbered(3), numbered(4)])"
	fails 1 'a: the file is cut short' opasnc -r a -r b -w out.erf
	same "$(numbers out.erf)" 0-4
}

a_thousand() {
	mkdir in
	py "
for i in range(1000):
    data = b''.join([port(f'n{i}', at=i + 1, time=i / 100)] +
        [numbered(n, size=8000 * (n % 7 == 0), host=i + 1) for n in range(i, 10000, 1000)])
    write(f'in/{i}', [data if i % 10 else gzip.compress(data)])"
	(ulimit -n 64 && opasnc -r in -w out.pcapng)
	same "$(numbers out.pcapng)" 0-9999
	same "$(comments out.pcapng | grep -c '^opasnc port')" 1000
}

aligned() {
	py "
def side(me, name, clock):
    yield port(name, at=me, time=clock, lid=me)
    for n in range(200):
        sender = n % 2 + 1
        yield record(packet(4, psn=n, slid=sender, dlid=3 - sender), int(sender != me),
                     time=clock + n / 100 + (sender != me) / 1e4, host=me)
write('a', side(1, 'a', 0))
write('b', side(2, 'b', 5))"
	opasnc -r a -r b -w raw.erf
	same "$(numbers raw.erf)" "0-199 0-199"
	opasnc -r a -r b --align -w out.erf
	py "assert [(p[3][19], p[1]) for p in read('out.erf')] == \
[(n, way) for n in range(200) for way in (OUT, IN)]"
	fails 1 'several nodes' opasnc -r raw.erf --align
	fails 1 'twice' opasnc -r a -r <(cat b) --align
}

try "two nodes merge by time into ERF" two_nodes erf
try "two nodes merge by time into pcapng" two_nodes pcapng
try "a file with no provenance is a node of its own" no_provenance
try "two adapters of one host, captured apart, stay apart" two_adapters
try "a cut file does not end the others" one_is_cut
try "a thousand files with 64 descriptors" a_thousand
try "--align corrects a clock that is 5 s off" aligned
finish
