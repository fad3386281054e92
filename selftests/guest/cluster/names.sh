#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Two hosts' names in real traffic. As in ./node, a node is a host name and one
# adapter of this guest: cn042 is hfi1_0, and oss03 is hfi1_1.

# shellcheck disable=SC2016,SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
export TRAFFIC_TIMEOUT=100
mkdir -p "$LAB_OUT/names"
cd "$LAB_OUT/names" || exit

# on HOST NAME ARG...: start the capture NAME there.
on() {
	local tool=$OPASNC

	OPASNC=unshare capture_start "$2" --uts sh -c 'hostname "$0" && exec "$@"' \
		"$1" "$tool" -B 4096 "${@:3}"
}

# pairs ARG...: who sent packets to whom.
pairs() {
	"$OPASNC" "$@" -t | awk '$4 == ">" { print $3 ">" $5 }' | sort -u | xargs
}

is_described() {
	opasaquery -h 2 -o node >list && grep -q 'Name: oss03 hfi1_1' list &&
		grep -q 'Name: cn042 hfi1_0' list
}

rename() {
	on cn042 sweep -i hfi1_0 -w sweep.erf
	echo -n 'cn042 hfi1_0' >/sys/class/infiniband/hfi1_0/node_desc
	echo -n 'oss03 hfi1_1' >/sys/class/infiniband/hfi1_1/node_desc
	wait_for 100 is_described
	opapmaquery -l 2 -m 1 >/dev/null
	capture_stop sweep
	same "$(pairs -r sweep.erf 'mad.mgmtclass 4' | grep -o 'cn042>oss03')" 'cn042>oss03'
}

# With the manager paused, since its sweep would name both hosts.
talk() {
	local name

	lab ipoib up
	ping -c 1 10.0.0.2
	lab sm pause
	lab wait quiet
	on cn042 client -i hfi1_0 -w client.erf
	on oss03 server -i hfi1_1 -w server.pcapng
	on cn042 parts -i hfi1_0 --names list -s 128 -C 4k -w part.erf rc
	on cn042 named -i hfi1_0 --names list -w named.erf dst host oss03
	on cn042 address -i hfi1_0 -w address.erf src host 10.0.0.2
	ip neighbour flush dev ib0
	ping -c 2 -i 0.2 10.0.0.2
	"$LIB/exchange" -n 30 rc-send:100
	traffic psm2 8 1
	for name in client server parts named address; do
		capture_stop $name
	done
}

each_names_the_other() {
	same "$(pairs -r client.erf rc)" '10.0.0.2>cn042 cn042>10.0.0.2'
	same "$(pairs -r client.erf -r server.pcapng rc)" 'cn042>oss03 oss03>cn042'
	same "$(pairs -r client.erf --names list rc)" 'cn042>oss03 oss03>cn042'
	same "$(pairs -r client.erf -n rc)" '1>2 2>1'
}

# The job ran under the guest's own name.
psm2_names_its_sender() {
	same "$(pairs -r client.erf 'inbound and opcode 0xce')" "$(hostname -s)>cn042"
}

rotated_files_need_no_list() {
	local parts=(part*) part

	[ ${#parts[@]} -gt 2 ]
	for part in "${parts[@]}"; do
		same "$(pairs -r "$part" | sed 's/cn042>oss03//; s/oss03>cn042//' | xargs)" ''
	done
}

# selects FILE EXPRESSION: it has the RC and ICMP packets that this takes of all.
selects() {
	local wanted

	wanted=$("$OPASNC" -r client.erf --count "(rc or icmp) and $2")
	[ "$wanted" -gt 2 ]
	same "$("$OPASNC" -r "$1" --count 'rc or icmp')" "$wanted"
	same "$("$OPASNC" -r "$1" --count "not $2")" 0
}

live_filters() {
	selects named.erf 'dlid 2'
	selects address.erf 'slid 2'
	fails 2 'unknown host "oss03".*--names' "$OPASNC" -i hfi1_0 host oss03
}

check "the fabric manager's packets name a node" rename
check "capture on two nodes" talk
check "lines name hosts by address, by each other's files and by a list" each_names_the_other
check "a PSM2 connect names its sender" psm2_names_its_sender
check "rotated files need no list" rotated_files_need_no_list
check "host filters, live" live_filters
lab sm resume
lab ipoib down
finish
