#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Files that other programs wrote, and files that are damaged.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

# like_plain CODE: the file "in" that it writes prints as the plain records do.
like_plain() {
	py "plain = [numbered(n, size=n % 5 * 8) for n in range(3000)]
write('plain', plain)
$1"
	opasnc -r in -w out.erf
	py "assert [p[1:] for p in read('out.erf')] == [p[1:] for p in read('plain')]"
	has '^1700000020.500000000 ' opasnc -r in -tt 'psn == 2050'
}

# compressed PROGRAM
compressed() {
	mkdir in
	for format in erf pcap pcapng; do
		opasnc -r "$SAMPLE" -w - --format $format | "$1" >"in/a.$format.z"
		same "$(opasnc -r "in/a.$format.z" -tt)" "$(opasnc -r "$SAMPLE" -tt)"
	done
	same "$(PATH='' opasnc -r in --count)" 1000
	{ head -c 99999 "$SAMPLE" | "$1" && tail -c +100000 "$SAMPLE" | "$1"; } >two
	same "$(opasnc -r - --count < <(cat two))" 1000
	same "$("$1" </dev/null | opasnc -r - --count)" 0

	head -c -3 two >short
	fails 1 'compressed data is cut short' opasnc -r short --count
	{ cat two && echo 'more that is no stream'; } >long
	fails 1 'compressed data is damaged' opasnc -r long --count
	py "data = bytearray(open('two', 'rb').read())
data[len(data) // 4] ^= 1
write('flipped', [data])"
	fails 1 flipped opasnc -r flipped --count
	head -c 40 two >in/b.z
	fails 1 'b.z: the compressed data is cut short' opasnc -r in --count
}

padded_gzip() {
	same "$({ gzip <"$SAMPLE" && head -c 99 /dev/zero; } | opasnc -r - --count)" 1000
}

idle_compressed_pipe() {
	xz <"$SAMPLE" >sample.xz
	SAMPLE=sample.xz feed -w out.erf
	wait_for 10 catches_signals $!
	kill $!
	wait $!
}

all_skipped() {
	py "other = [bare(numbered(n), 2) for n in range(3)]
write('erf', other)
write('pcap', pcap(other))
write('pcapng', pcapng([]))"
	echo precious >out
	for file in erf pcap pcapng; do
		fails 1 'no Omni-Path packet' opasnc -r $file --report -w out
		fails 1 'no Omni-Path packet' opasnc -r $file -r "$SAMPLE" --count
	done
	same "$(cat out)" precious
}

unread_in_folder() {
	mkdir in
	py "write('in/a.erf', [port(), numbered(0), event('counts', 1, final=1)])"
	head -c 99 /dev/zero >in/screen.png
	sha256sum in/a.erf >in/a.erf.sha256
	has '^Findings: none$' opasnc -r in --report
	head -c 99 /dev/zero >in/b.erf
	fails 1 'b.erf: not an ERF' opasnc -r in --count
	opasnc -r in --report >out || :
	grep '^Findings: cannot rule any out: a file could not be read' out
}

in_dribs() {
	opasnc -r "$SAMPLE" -c 20 -w - | gzip >in
	py "import os, time
for byte in open('in', 'rb').read():
    os.write(1, bytes([byte]))
    time.sleep(0.0001)" | opasnc -r - -w out.erf
	same "$(numbers out.erf)" 0-19
}

bare_9b() {
	py "write('in', [bare(numbered(n), 29) for n in range(5)])"
	opasnc -r in -w out.erf
	same "$(numbers out.erf)" 0-4
	py "assert {p[1] for p in read('out.erf')} == {2}"
}

block_time() {
	py "write('in', pcapng([numbered(100)], shift=5))"
	has '^1700000006.000000000 ' opasnc -r in -tt
}

other_types() {
	py "write('in', [bare(numbered(0), 2), bare(numbered(1), 2), numbered(2),
bare(numbered(3), 25), bare(numbered(4), 48), numbered(5)])"
	same "$(opasnc -r in -# -t 2>err | awk '{ print $1 }' | xargs)" "3 5"
	grep '2 records of ERF type 2 (Ethernet)' err
	grep '1 record of ERF type 25 (InfiniBand link)' err
}

other_provenance() {
	py "write('in', [meta(section(0xff01, 1, tag(18, b'far')) +
section(0xff03, 2, tag(12, b'far:opap1'))), numbered(0, interface=1)])"
	opasnc -r in -w out.erf
	has 'port host=far adapter=opap1 host_id=0xa1' comments out.erf
}

hostile_text() {
	py "write('in', [port(host='\x1b[2Jx', adapter='\x1b]0;y'), numbered(0),
event('note', text='\x1b[2J'), event('counter', name='\x1b[2J', rise=1)])"
	opasnc -r in -r "$SAMPLE" >out 2>&1
	opasnc -r in --trigger-port -w t.erf >>out 2>&1
	same "$(grep -c $'\x1b' out)" 0
}

cut_short() {
	opasnc -r "$SAMPLE" -w "a.$1" -c 100
	head -c -9 "a.$1" >part
	fails 1 'part: the file is cut short, at byte [0-9]+, after frame' \
		opasnc -r part -w out.erf
	same "$(numbers out.erf)" 0-98
}

cut_gzip() {
	gzip <"$SAMPLE" | head -c -4 >part.gz
	fails 1 'compressed data is cut short' opasnc -r part.gz -w out.erf
	same "$(numbers out.erf)" 0-999
}

not_captures() {
	seq 100000 >text
	py "write('ether', [struct.pack('<IHH4I', 0xa1b2c3d4, 2, 4, 0, 0, 65535, 1)])"
	echo precious >out
	fails 1 'text: not an ERF, pcap or pcapng file' opasnc -r text -w out
	fails 1 'link type is Ethernet' opasnc -r ether -w out
	python3 -m zipfile -c all.zip "$SAMPLE"
	fails 1 'all.zip: a zip archive' opasnc -r all.zip -w out
	fails 2 'give -r all.zip' opasnc all.zip
	fails 1 'missing: No such file' opasnc -r missing -w out
	same "$(cat out)" precious
}

same_file() {
	cp "$SAMPLE" a.erf
	ln a.erf b.erf
	fails 1 'being read' opasnc -r a.erf -w b.erf
	fails 1 'being read' opasnc -r . -w a.erf
	fails 1 'being read' opasnc -r - -w b.erf <a.erf
	cmp a.erf "$SAMPLE"
}

# Whatever is done to a file, the tool ends by itself and writes a good one.
damaged() {
	for format in erf pcap pcapng; do
		opasnc -r "$SAMPLE" -w "$format" --format $format qp 9
	done
	py "import random, subprocess
random.seed(1)
for i in range(${ROUNDS:-150}):
    data = bytearray(open(('erf', 'pcap', 'pcapng')[i % 3], 'rb').read())
    for _ in range(random.randint(1, 6)):
        data[random.randrange(len(data))] = random.choice((0, 255, random.randrange(256)))
    write('in', [data])
    run = subprocess.run(['$OPASNC', '-r', 'in', '--headers', '-w', 'out', '--format',
                          ('erf', 'pcap', 'pcapng')[i // 3 % 3]], capture_output=True)
    assert run.returncode < 2 and b'runtime error' not in run.stderr, (i, run)
    assert run.returncode >= 0 and b'Sanitizer' not in run.stderr, (i, run)
    list(units(open('out', 'rb').read()))"
}

# Other threads read a long file and finish its lines; but not a pipe, or with -l.
with_threads() {
	py "packets = [numbered(n, size=8 * (n % 70)) for n in range(12000)]
blocks = list(pcapng(packets))
write('a.erf', packets)
write('a.pcapng', [*blocks[:6000], block(0x7fff, bytes(700000)), *blocks[6000:]])"
	gzip -1k a.erf
	zstd -q a.erf
	head -c -9 a.erf >cut.erf
	head -c -3 a.erf.gz >cut.gz
	for file in a.*; do
		opasnc -r - -l -ttt < <(cat "$file") >alone 2>/dev/null
		same "$(wc -l <alone)" 12000
		opasnc -r "$file" -ttt 2>/dev/null | cmp - alone
	done
	opasnc -r a.erf --json | cmp - <(opasnc -r a.erf --json -l)
	fails 1 'cut short, at byte [0-9]+, after frame 11999$' opasnc -r cut.erf >/dev/null
	fails 1 'compressed data is cut short' opasnc -r cut.gz --count
	fails 1 'standard output: No space left' opasnc -r a.erf >/dev/full
	same "$(opasnc -r a.erf.zst -v 2>err | head -n 1 | wc -l)$(<err)" 1
}

flat_memory() {
	py "import os, subprocess
def peak(copies):
    tool = subprocess.Popen(['$OPASNC', '-r', '-', '-w', '/dev/null'], stdin=-1)
    tool.stdin.writelines([b''.join(map(numbered, range(1000)))] * copies)
    tool.stdin.close()
    return os.wait4(tool.pid, 0)[2].ru_maxrss
assert peak(1000) < peak(10) + 4096"
}

try "records with no extension or padding" like_plain "write('in', map(bare, plain))"
try "big-endian pcap" like_plain "write('in', pcap(plain, '>'))"
try "opapacketcapture's pcap, with the right times" like_plain \
	"write('in', pcap(map(bare, plain), vendor=True))"
try "pcapng with another link type beside ours" like_plain "write('in', pcapng(plain))"
try "big-endian pcapng in two sections" like_plain \
	"write('in', [*pcapng(plain[:9]), *pcapng(plain[9:], '>')])"
for program in gzip xz zstd bzip2 lz4; do
	try "$program: whole, joined, piped, cut and damaged" compressed $program
done
try "gzip with zeros after it" padded_gzip
try "a signal ends the wait for a compressed pipe" idle_compressed_pipe
try "a file whose records are all skipped is a failure" all_skipped
try "so is a folder with a capture that cannot be read" unread_in_folder
try "a pipe that gives a byte at a time" in_dribs
try "bare 9B records" bare_9b
try "pcapng's own time counts, as in Wireshark" block_time
try "other ERF types are counted and named" other_types
try "another program's provenance" other_provenance
try "text from a file does not reach the terminal raw" hostile_text
for format in erf pcap pcapng; do
	try "cut $format gives its whole packets, then fails" cut_short $format
done
try "cut gzip gives its whole packets, then fails" cut_gzip
try "what is no capture is refused, and the output kept" not_captures
try "reading and writing one file is refused" same_file
try "damaged files" damaged
try "threads change nothing that is printed" with_threads
try "memory does not grow with the input" flat_memory
finish
