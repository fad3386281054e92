#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Hosts' names: where they come from, filters on them, and what files carry.
# shellcheck disable=SC2317 source=common.sh
. "$(dirname "$0")/common.sh"

# capture FILE RECORDS: a Python list, with hosts.py at hand.
capture() {
	py "from hosts import *; write('$1', $2)"
}

BUSY=$TMP/busy.erf
capture "$BUSY" 'busy()'

# hosts ARG...: the two hosts of each RC packet, without repeats in a row.
hosts() {
	opasnc "$@" | sed -En 's/.* (in |out) ([^ ]+) > ([^ ]+) qp .*RC Send.*/\2>\3/p' | uniq | xargs
}

json() {
	opasnc "${@:2}" --json | "$PYTHON" -S -c "import json, sys
all = [json.loads(line) for line in sys.stdin]; r = all[-1]; print($1)"
}

lists() {
	local list

	capture a '[node(), send(1), send(2, dlid=5), send(3, dlid=9), send(4, dlid=0x10002)]'
	cat >extracted <<-'END'
		0x0011750101000001;1;FI;alpha hfi1_0;0x0001
		0x0011750101000002;1;FI;beta.example.org hfi1_0;0x0002
		0x0011750101000004;1;FI;gamma hfi1_1;0x0005
		0x0011750102000009;0;SW;edge 1;a;0x0009
	END
	cat >reported <<-'END'
		Getting All Node Records...
		LID Summary
		   LID(Range) NodeGUID          Port Type Name
		0x0001        0x0011750101000001   1 FI alpha hfi1_0
		0x0002        0x0011750101000002   1 FI beta hfi1_0
		0x0005-0x0005 0x0011750101000004   1 FI gamma hfi1_1
		0x0009        0x0011750102000009   0 SW edge 1;a
		4 Reported LID(s)
	END
	printf 'LID: 0x%08x Type: %s  Name: %s\nPorts: 1 PortNum: 1\n-----\n' 1 FI 'alpha hfi1_0' \
		2 FI 'beta hfi1_0' 5 FI 'gamma hfi1_1' 9 SW 'edge 1;a' >queried
	sed 's/$/\r/' reported | iconv -t UTF-16 >windows
	sed -E '1s/^/\xef\xbb\xbf/; s/;/","/; s/;/","/; s/;/","/; s/;0x/","0x/; s/0x.*/"&"/' extracted >sheet
	sed 's/;/\t/; s/;/\t/; s/;/\t/; s/;0x/\t0x/; s/$/\t/' extracted >tabbed
	sed 's/^/fm1: /' queried >prefixed
	for list in extracted reported queried windows sheet tabbed prefixed; do
		same "$(hosts -r a --names $list)" 'alpha>beta alpha>gamma alpha>edge_1_a alpha>0x10002'
	done
	same "$(hosts -r a --names <(cat extracted) -n)" '1>2 1>5 1>9 1>0x10002'
	echo '0x0004-0x0007 0x0011750101000004   1 FI gamma hfi1_1' >range
	same "$(hosts -r a --names range 'lid 5')" 'cn1>gamma(5)'

	fails 1 'none: No such file' opasnc -r a --names none
	fails 1 'a names no LID' opasnc -r a --names a -w out
	[ ! -e out ]
	head -c 30 extracted >>range
	fails 0 'skipping what is not a whole entry' opasnc -r a --names range --count
}

packets() {
	capture a '[node(), psm_connect(0, 2, b"cn2"), psm_connect(0, 3, b"opx", 9),
ip_from(0, 4, "10.0.0.4"), ip_from(0, 5, "8.8.8.8", 57), *handshake(0, 6, 8, 9, 987),
arrives(0, packet(0x64, deth(), arp(1, "10.0.0.7", "10.0.0.1"), slid=7, dlid=0xc000, qp=0xffffff)),
arrives(0, mad_packet(smp(REPLY, 0x10, lay(64, {0: b"cn8 hfi1_0"})), slid=8, dlid=1)),
swept(0, [1, 4], 0x10, b"x" * 64), swept(0, [1, 5], 0x10, lay(64, {0: b"cn10"})),
swept(0, [1, 5], 0x15, lay(200, {0: be(10, 4)})), swept(0, [1, 4], 0x15, lay(200, {0: be(9, 4)})),
*(send(1, dlid=lid) for lid in range(2, 11))]'
	same "$(hosts -r a | sed 's/cn1>//g')" \
		"cn2 3 10.0.0.4 5 10.0.0.6 10.0.0.7 cn8 $(printf 'x%.0s' {1..64}) cn10"
}

sa_tables() {
	local version

	for version in 0x80 1; do
		capture a "[node(), *node_records(0, [b'n%d hfi1_0' % n for n in range(2, 60)], $version),
*(send(1, dlid=lid) for lid in range(2, 61))]"
		same "$(hosts -r a)" "$(echo cn1\>n{2..59}) cn1>60"
	done
}

ambiguous() {
	capture a '[node("localhost.localdomain"), psm_connect(0, 2, b"twin"), psm_connect(0, 3, b"TWIN"),
psm_connect(0, 4, b"7"), psm_connect(0, 5, b"a\x1b[2J > \"b\xff"),
*(send(1, dlid=lid) for lid in range(2, 6))]'
	same "$(hosts -r a)" '1>twin(2) 1>TWIN(3) 1>7(4) 1>a__2J____b_'
	same "$(hosts -r a host twin)" '1>twin(2) 1>TWIN(3)'
	same "$(json 'r.get("from"), r["to"]' -r a)" 'None a__2J____b_'
	fails 2 'any node may have that name' opasnc -r a host localhost
	opasnc -r a -w b 'rc and lid 2'
	same "$(hosts -r b)" '1>twin(2)'
}

# cn2 moves from LID 2 to 7, and cn9 comes up at 2.
moves() {
	local wanted='cn1>cn2 cn1>2 cn1>cn2 cn1>cn9'

	mkdir in
	capture in/1 '[node(), send(1), send(4), send(5, dlid=7), send(8), end(9, 4)]'
	capture in/2 '[node("cn2", 2, 0, 0xa2), event("state", 3, 0xa2, logical=4, lid=7), end(9, 0, 0xa2)]'
	capture in/9 '[node("cn9", 2, 6, 0xa9, GUID + 9), end(9, 0, 0xa9)]'
	same "$(hosts -r in)" "$wanted"
	same "$(opasnc -r in -tt host cn2 | grep -o '^[0-9]*.* out' | cut -c 10 | xargs)" '1 5'
	same "$(json '[(h["dlid"], h.get("to")) for h in r["traffic"]["hosts"]]' -r in --report)" \
		"[(2, 'cn2'), (2, None), (7, 'cn2'), (2, 'cn9')]"
	echo '0x0011750101000002;1;FI;old hfi1_0;0x0002' >list
	same "$(hosts -r in --names list)" "${wanted//cn2/old}"
	opasnc -r in --names list -w all
	same "$(hosts -r all)" "${wanted//cn2/old}"
	mkdir out
	opasnc -r in -G 2 -w out/%Y%m%d-%H%M%S
	same "$(for f in out/*; do hosts -r "$f"; done | xargs)" "$wanted"
}

# cn1's file says that LID 2 changed hands, as a job there had its own host name.
container() {
	capture a '[node(), psm_connect(1, 2, b"cn2"), send(2), psm_connect(3, 2, b"box"), send(4), end(5, 4)]'
	capture b '[node("cn2", 2, 0, 0xa2), end(5, 0, 0xa2)]'
	opasnc -r a -w saved 'rc or psm'
	same "$(hosts -r saved) $(hosts -r saved -r b)" 'cn1>cn2 cn1>box cn1>cn2'
}

container_on_known_host() {
	capture a '[node(), event("host", 1, 0xa1, lid=2, name="cn2", guid=GUID + 2), send(2),
		psm_connect(3, 2, b"box"), send(4), end(5, 3)]'
	same "$(hosts -r a)" 'cn1>cn2'
}

later_file() {
	capture a '[node(), send(1), end(2, 1)]'
	capture b '[node("cn2", 2, 5, 0xa2), end(6, 0, 0xa2)]'
	same "$(hosts -r a) $(hosts -r a -r b)" 'cn1>2 cn1>cn2'
	opasnc -r a -r b -w both
	same "$(hosts -r both)" 'cn1>cn2'
}

filters() {
	same "$(hosts -r "$BUSY" host nfs3)" 'cn1>nfs3'
	same "$(hosts -r "$BUSY" 'dst host OSS2.example.org or cn4')" 'cn1>oss2 cn1>cn4'
	same "$(opasnc -r "$BUSY" --count src host cn4)" 1
	same "$(hosts -r "$BUSY" 'src cn1 and not host 10.0.0.2')" 'cn1>nfs3 cn1>cn4'
	same "$(opasnc -r "$BUSY" --count ip host 10.0.0.2)" 0
	fails 2 'no host "cn5".*--names' opasnc -r "$BUSY" --count host cn5
	fails 2 'unknown host "cn5".*--names' opasnc -d host cn5
	fails 2 'write "lid 5"' opasnc -d host 5
	echo '0x0011750101000005;1;FI;cn5 hfi1_0;0x0005' >list
	diff <(opasnc -d --names list src host cn5) <(opasnc -d slid 5)
}

reports() {
	same "$(json '[(h["to"], h["service"], h.get("job"), h["packets"])
for h in r["traffic"]["hosts"][:4]]' -r "$BUSY" --report)" \
		"[('oss2', 'Lustre', None, 301), ('nfs3', 'NFS', None, 301), ('cn4', 'RC', 4712, 150), ('cn4', 'RC', 4711, 150)]"
	has 'cn1 > cn4 +RC, job 4711 .* 150 packets' opasnc -r "$BUSY" --report
	has 'LID 1 > LID 2 +Lustre' opasnc -r "$BUSY" --report -n
	capture a '[node(), psm_connect(0, 2, b"cn2"), send(1, dlid=0xc003),
arrives(1, packet(0x11, aeth(0x61), slid=2, dlid=1)), end(2, 3)]'
	same "$(json '[(f["from"], f["to"]) for f in r["findings"] if f["kind"] == "nak"]' \
		-r a --report)" "[('cn2', 'cn1')]"
	has 'cn1 > LID 0xc003 ' opasnc -r a --report
	has '^ +dlid 0xc003$' opasnc -r a -v
}

# facts FILE: what it is told, in a word each.
facts() {
	comments "$1" | sed -En 's/^opasnc host .*name=([^ ]*).*/\1/p
		s/^opasnc connection .*server_port=([0-9]*).*/\1/p
		s/^opasnc owner .*job=([0-9]*).*/\1/p' | sort | xargs
}

# reads_the_same FILE: each of its RC packets has the line that it has in the whole.
reads_the_same() {
	same "$(comm -23 <(opasnc -r "$1" -tt rc | grep -v trigger | cut -d ' ' -f 2- | sort) \
		<(opasnc -r "$BUSY" -tt rc | cut -d ' ' -f 2- | sort))" ''
}

filtered() {
	local format

	for format in erf pcap pcapng; do
		opasnc -r "$BUSY" -w a.$format 'rc and lid 3'
		same "$(facts a.$format)" '20049 cn1 nfs3'
		reads_the_same a.$format
		has 'cn1 > nfs3 +NFS' opasnc -r a.$format --report
	done
	opasnc -r a.erf -w copy.erf
	same "$(comments copy.erf)" "$(comments a.erf)"
}

rotated() {
	local file

	opasnc -r "$BUSY" -w a.erf -C 9k
	for file in a*; do
		reads_the_same "$file"
		(($(stat -c %s "$file") <= 9000))
	done
	same "$(facts "$file")" '4712 cn1 cn4'
	diff <(opasnc -r . -t rc) <(opasnc -r "$BUSY" -t rc)
}

# With so little memory, what was told has long left the history.
triggered() {
	py "from hosts import *
all = list(busy())
filler = [record(packet(0x24, payload=bytes(4000), dlid=50), time=0.5)] * 200
write('long', all[:9] + filler + all[9:])"
	opasnc -r long -w a.erf --memory 256 --trigger 'psn 85 and lid 4' --triggers 1 \
		--before 20 --after 20
	same "$(facts a-*)" '4711 4712 cn1 cn4'
	reads_the_same a-*
}

masked() {
	opasnc -r "$BUSY" -w a --mask
	same "$(grep -ac 'alice\|lmp\|bob\|wrf' a || :)" 0
	same "$(opasnc -r "$BUSY" --mask -v | grep -c 'alice\|lmp' || :)" 0
	reads_the_same a
}

try "lists of names, as the fabric's tools print them and people save them" lists
try "names and addresses from packets" packets
try "node records that straddle segments" sa_tables
try "names that are shared, stock or hostile" ambiguous
try "a LID that moves and is used again" moves
try "a file names the hosts of one that began earlier" later_file
try "a captured port keeps its name, whatever a job there calls itself" container
try "so does a host whose GUID is known" container_on_known_host
try "filters on hosts" filters
try "the report, and one spelling of a LID" reports
try "a filtered file has its own facts and no others" filtered
try "so has each of a rotation" rotated
try "so has a triggered one" triggered
try "--mask removes users and commands" masked
finish
