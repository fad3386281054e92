#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Write errors, closed pipes and signals.

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

limited() {
	ulimit -f 50
	opasnc "$@"
}

write_error() {
	local captured

	fails 1 "a.$1: File too large" limited -r "$SAMPLE" -w "a.$1"
	captured=$(sed -n 's/ packets captured//p' "$TMP/.fails")
	same "$(numbers "a.$1")" "0-$((captured - 1))"
	test "$(stat -c %s "a.$1")" -gt 50000
	grep 'could not be written' "$TMP/.fails"
}

full_device() {
	fails 1 'No space left' opasnc -r "$SAMPLE" -w /dev/full
	fails 1 'No space left' opasnc -r "$SAMPLE" >/dev/full
	fails 1 'No space left' opasnc -r "$SAMPLE" --count >/dev/full
	fails 1 'No space left' opasnc -r "$SAMPLE" --report >/dev/full
}

closed_pipe() {
	opasnc -r "$SAMPLE" -w - 2>err | head -c 100 >/dev/null
	opasnc -r "$SAMPLE" -x 2>>err | head -n 1
	same "$(cat err)" ""
}

no_descriptors() {
	opasnc -r "$SAMPLE" -w a.erf --trigger 'psn == 999' -B 1024 <&- >&- 2>&-
	same "$(numbers a-00001.erf)" 0-999
	fails 1 'standard output' opasnc -r "$SAMPLE" -w - >&-
}

holds_sample() {
	[ "$(numbers "$1" 2>/dev/null)" = 0-999 ]
}

killed() {
	feed -w "a.$1"
	wait_for 60 holds_sample "a.$1"
	kill -KILL $!
	same "$(opasnc -r "a.$1" --count)" 1000
}

stopped() {
	feed -w a.erf
	wait_for 60 has_read_all $!
	kill -"$1" $!
	wait $!
	holds_sample a.erf
}

under_nohup() {
	FEED_AS="nohup" feed "$OPASNC" -w a.erf
	wait_for 60 catches_signals $!
	kill -HUP $!
	cat "$SAMPLE" >&3
	exec 3>&-
	wait $!
	same "$(numbers a.erf)" "0-999 0-999"
}

blocked_write() {
	mkfifo pipe
	opasnc -r "$SAMPLE" -w plain.pcapng
	"$OPASNC" -r "$SAMPLE" -w - >pipe 2>err &
	exec 3<pipe
	wait_for 60 catches_signals $!
	for _ in {1..20}; do
		kill -USR1 $!
		dd bs=5000 count=1 status=none <&3
	done >a.pcapng
	cat <&3 >>a.pcapng
	wait $!
	cmp a.pcapng plain.pcapng
}

existing_file() {
	head -c 1M /dev/zero >a.erf
	chmod 644 a.erf
	fails 2 nosuch opasnc -r "$SAMPLE" -w a.erf nosuch 3
	fails 1 'no user' opasnc -r "$SAMPLE" -w a.erf -Z no-such-user
	fails 1 . opasnc -i no-such-adapter -w a.erf
	same "$(stat -c '%s %a' a.erf)" "1048576 644"
	opasnc -r "$SAMPLE" -w a.erf
	same "$(stat -c %a a.erf)" 600
	holds_sample a.erf
}

on_terminal() {
	py "import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(['bash', '-c', '''$1'''])))"
}

shown() {
	on_terminal "$1" >&2
}

terminal() {
	fails 2 'is a terminal' shown "$OPASNC -r $SAMPLE -w -"
	fails 1 'is a terminal' shown "$OPASNC -r $SAMPLE -w /dev/tty"
}

progress() {
	on_terminal "(cat $SAMPLE
		for _ in {1..300}; do grep -q read out && break; sleep 0.1; done) |
		$OPASNC -r - -w a.erf" >out
	grep -E ' packets, .* written, [0-9.]+ kB read' out
	grep $'\e\\[K1000 packets captured' out
}

for format in erf pcap pcapng; do
	try "a write error leaves $format whole, and counts the rest" write_error $format
	try "kill -9 leaves $format readable" killed $format
done
try "a full device" full_device
try "messages stay out of the file when stderr is closed" no_descriptors
try "a closed pipe ends it quietly" closed_pipe
for signal in INT TERM HUP; do
	try "SIG$signal leaves a complete file" stopped $signal
done
try "SIGHUP stays ignored under nohup" under_nohup
try "signals during a blocked write damage nothing" blocked_write
try "an existing file is kept until the capture starts" existing_file
try "binary output to a terminal is refused" terminal
try "a long read shows progress on a terminal" progress
finish
