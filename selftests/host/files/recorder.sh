#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder, and opapacketcapture's flags.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

record() {
	opasnc -r "$SAMPLE" -w t.erf -B 1024 "$@"
}

# windows WANTED: what each file holds, with commas between the files.
windows() {
	same "$(py "import glob
print(', '.join(numbers([path]) for path in sorted(glob.glob('t-*'))))")" "$1"
}

by_count() {
	record --trigger 'qp 9' --before 20 --after 5 2>err
	windows "280-305, 290-315, 680-705"
	grep '^62 packets captured' err
	has 'note text=triggered by a packet' comments t-00001.erf
	has 'counts lost=0 captured=26 final=1' comments t-00003.erf
}

by_time() {
	record --trigger 'qp 9' --before 255ms --after 0.155s
	windows "275-315, 675-715"
}

alone() {
	record --trigger 'qp 9' --before 0 --after 0
	windows "300, 310, 700"
}

storm() {
	record --trigger outbound --before 0 --after 1 --triggers 2 2>err
	grep 'stopping after 2 files, as --triggers asks' err
	windows "0-1, 2-3"
	record --trigger 'qp 9' --before 0 --after 0 --triggers 1
	windows "0-1, 2-3, 300"
}

# each FIRST LAST ARG...: a file for each of those packets.
each() {
	record --trigger "psn >= $1 and psn <= $2" --before 0 --after 0 "${@:3}" 2>err
}

overnight() {
	local first

	each 0 99
	first=$(seq -s ', ' 0 9)", $(seq -s ', ' 90 99)"
	windows "$first"
	same "$(grep -c 'removed t-000...erf, to keep to 20 files' err)" 80
	each 100 199 -z gzip
	windows "$first, $(seq -s ', ' 100 109), $(seq -s ', ' 190 199)"
	rm t-*
	each 0 99 --triggers 30
	windows "$(seq -s ', ' 0 29)"
}

bounded_over_runs() {
	each 0 99 -W 6
	windows "0, 1, 96, 97, 98, 99"
	each 100 100 -W 6
	windows "1, 96, 97, 98, 99, 100"
	each 200 299 -W 6
	windows "99, 100, 200, 201, 298, 299"
}

long_window() {
	py "import sys; sys.stdout.buffer.write(numbered(1, 0, size=8192) * 9000)" >in
	opasnc -r in -w t.erf -B 1024 --trigger 'psn == 1' --triggers 1 2>err
	grep 'after the trigger, at 64 MiB' err
	same "$(($(stat -c %s t-00001.erf) >> 20))" 64
	opasnc -r in -w t.erf -B 1024 --trigger 'psn == 1' --after 1s
	same "$(opasnc -r t-00002.erf --count)" 9000
}

several() {
	echo 'psn == 3' >a
	echo 'psn == 4' >b
	# shellcheck disable=SC2016
	record --trigger 'psn == 1' --trigger 'psn == 2 # two' --trigger-file a \
		--trigger-file b --before 0 --after 0 \
		--on-trigger 'echo "$OPASNC_FILE" >>one' --on-trigger 'echo >>two'
	windows "1, 2, 3, 4"
	same "$(sort one | xargs) $(wc -l <two)" "$(echo t-*) 4"
}

# rises NAME RISE: how many files the recorder writes, and findings the report has.
rises() {
	py "write('in', [port(), event('counter', 1, name='$1', value=$2, rise=$2)])"
	rm -f t-*
	opasnc -r in -w t.erf -B 1024 --trigger-port
	echo "$(find . -name 't-*' | wc -l) $(opasnc -r in --report | grep -c "$1")"
}

healthy_link() {
	same "$(rises local_link_integrity_errors 1)" "0 0"
	same "$(rises local_link_integrity_errors 5000)" "1 1"
	same "$(rises port_xmit_wait 3)" "0 0"
	same "$(rises port_xmit_wait 5000000)" "0 1"
	same "$(rises port_rcv_errors 1)" "1 1"
}

hung_commands() {
	"$OPASNC" -r "$SAMPLE" -w t.erf -B 1024 --trigger 'psn < 30' --before 0 --after 0 \
		--on-trigger 'timeout 60 sh -c "until [ -e go ]; do sleep 0.3; done"' 2>err &
	wait_for 30 test -e t-00030.erf
	touch go
	grep 'is not run on t-00017.erf' err
	wait $! || same $? 1
}

filtered() {
	record --trigger 'qp 9' --triggers 1 --before 2 --after 2 inbound
	windows "297 299 301 303"
}

on_port() {
	record --trigger-port --before 2 --after 2
	windows "798-801, 898-901"
	has 'triggered by port_rcv_errors rising on hfi1_0' comments t-00001.erf
	has 'state logical=1' comments t-00002.erf
}

with_loss() {
	record --trigger 'psn in {510, 650}' --before 20 --after 0
	has 'counts lost=7 captured=21 .*final=1' comments t-00001.erf
	has 'counts lost=0 captured=21 final=1' comments t-00002.erf
}

short_history() {
	py "write('in', [numbered(n, size=4096) for n in range(1000)])"
	opasnc -r in -w t.erf --trigger 'psn == 900' --memory 1M --before 5s --after 0
	has 'only 2\.[0-9]+ s of the 5.000 s .*--memory' comments t-00001.erf
	has '^6[5-9][0-9]-900$' numbers t-00001.erf
	record --trigger 'psn == 3' --before 10
	has 'only 3 of the 10 packets' comments t-00002.erf
}

quiet_link() {
	py "write('in', [numbered(n, n * 3600.0, size=0) for n in range(4000)])"
	opasnc -r in -w t.erf --trigger 'psn == 3999' --memory 256k
	windows 0-3999
}

never() {
	record --trigger 'qp 77' 2>err
	grep 'never fired' err
	windows ""
	fails 1 'cannot write' opasnc -r "$SAMPLE" --trigger error -w no/t.erf
}

by_signal() {
	feed --trigger error --before 3 --after 0 -w t.erf --on-trigger 'touch ran'
	wait_for 60 has_read_all $!
	kill -USR2 $!
	wait_for 60 test -s t-00001.erf
	exec 3>&-
	wait $!
	test ! -e ran
	windows 997-999
}

as_vendor() {
	ln -sf "$OPASNC" opapacketcapture
	./opapacketcapture "$@" -- -r "$SAMPLE" --memory 1M
}

vendor_trigger() {
	printf '\xef\xbb\xbf# the odd one\r\n qp 9\r\n\r\n' >rules
	as_vendor -t rules
	same "$(numbers packetDump.pcap)" 0-310
	as_vendor -t rules -l 0 -o out
	has nsecpcap capinfos -Trt out
	same "$(numbers out)" 0-300
	echo 'psn == 5' >fifth
	as_vendor -t fifth -t rules -l 0 -o out
	same "$(numbers out)" 0-5
}

vendor_filter() {
	printf 'QP 9\n' >rules
	as_vendor -f rules -p 2 -o a
	as_vendor -a 0m2s -s 1 -o b
	same "$(numbers a b)" "300 310 0-199"
	same "$(as_vendor -f rules -vv | grep -ci 'qp 0x9')" 3
	same "$(opasnc -d -F rules)" "$(opasnc -d qp 9)"
}

vendor_mistakes() {
	fails 2 '-p takes' as_vendor -p 0
	fails 2 '-l takes' as_vendor -l -1
	fails 2 Usage as_vendor -q
	fails 1 'cannot write' as_vendor -o no/such
	echo 'COLOUR 3' >rules
	fails 1 rules as_vendor -f rules
}

vendor_signal() {
	ln -s "$OPASNC" opapacketcapture
	FEED_AS=./opapacketcapture feed -vv -- -l >printed
	wait_for 60 grep -qi 'psn \(999\|0x3e7\)' printed
	kill -"$1" $!
	wait $!
	same "$(numbers packetDump.pcap)" 0-999
}

try "windows by count, which may overlap" by_count
try "windows by time" by_time
try "a window of the trigger alone" alone
try "neither a storm nor a later run overwrites a file" storm
try "it goes on, with a run's first files and its latest" overnight
try "-W bounds the files of all runs" bounded_over_runs
try "a window has a bound in bytes, unless --after is given" long_window
try "every trigger and command that is given counts" several
try "what healthy links do is no trigger and no finding" healthy_link
try "commands that hang do not hold it up" hung_commands
try "the trigger sees what the filter rejects" filtered
try "--trigger-port: errors and a fall, but not waiting" on_port
try "a file counts the loss in its own window" with_loss
try "a file says when it holds less than was asked for" short_history
try "a quiet link does not shorten the history" quiet_link
try "no trigger, no file; a bad path fails at once" never
try "SIGUSR2 fires it, and runs no command that could send another" by_signal
try "opapacketcapture: -t and -l" vendor_trigger
try "opapacketcapture: -f, -p, -a and -v" vendor_filter
try "opapacketcapture: mistakes" vendor_mistakes
try "opapacketcapture: SIGUSR1 writes the file" vendor_signal USR1
try "opapacketcapture: so does SIGTERM" vendor_signal TERM
finish
