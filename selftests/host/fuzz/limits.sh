#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Input at and past each limit, in 1 GiB and 10 seconds of processor time.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

grep -q __asan_init "$OPASNC" && skip_all "ASan needs all of the address space"

capped() (
	ulimit -v $((1 << 20)) -t 10
	exec "$OPASNC" "$@"
)

# refuses KIND COUNT PATTERN
refuses() {
	./floods.py "$1" "$2" >"$TMP/flood"
	fails 1 "$3" capped -r "$TMP/flood" --count
}

# copes KIND COUNT PACKETS: with each thing that the tool does to a file.
copes() {
	./floods.py "$1" "$2" >"$TMP/flood"
	same "$(capped -r "$TMP/flood" --count)" "$3"
	capped -r "$TMP/flood" >/dev/null
	capped -r "$TMP/flood" --report >/dev/null
	capped -r "$TMP/flood" -w "$TMP/copy.erf"
	same "$(capped -r "$TMP/copy.erf" --count)" "$3"
}

many_files() {
	mkdir "$TMP/many"
	./floods.py backwards 5000 | split -a 4 -b 72 - "$TMP/many/"
	same "$(ulimit -n 64 && capped -r "$TMP/many" --count)" 5000
}

compressed() {
	./floods.py same 100000 | gzip -1 >"$TMP/part"
	same "$(for _ in {1..40}; do cat "$TMP/part"; done | capped -r - --count)" 4000000
}

# expression PATTERN TEXT COUNT
expression() {
	{ yes "$2" || :; } | head -n "$3" | tr -d '\n' >"$TMP/filter"
	echo rc >>"$TMP/filter"
	fails 1 "$1" capped -d -F "$TMP/filter"
}

filters() {
	expression 'limit is 64' '(' 60000
	expression 'limit is 65536 bytes' '!' 1000000
	expression 'limit is 4096 instr' 'lid 1 or ' 7000
	expression 'limit is 1 MiB' ' ' 1048576
	fails 1 'limit is 1 MiB' capped -d -F /dev/zero
	seq -f 'QP %.0f' 100000 >"$TMP/filter"
	fails 2 'limit is 65536 bytes' capped -d -F "$TMP/filter"
}

check "endless zeros" fails 1 'not a|no capture' capped -r /dev/zero
check "a pcapng block that claims 4 GiB" refuses block 0xfffffff0 'block'
check "one that claims as much as it may" refuses block 0x1000000 'cut|trunc'
check "a pcap record that claims 4 GiB" refuses pcap 0xfffffff0 'record|packet'
check "too many interfaces" refuses interfaces 65537 'interfaces'
check "as many as may be" copes interfaces 65536 0
check "many sections" copes sections 200000 0
check "many ports" copes ports 5000 5000
check "too many ports" refuses ports 1000000 'ports'
check "one packet again and again" copes same 200000 200000
check "time that runs backwards" copes backwards 200000 200000
check "more files than descriptors" many_files
check "a compressed stream of 288 MB" compressed
check "filters" filters
finish
