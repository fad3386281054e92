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
	py "write('more', map(numbered, range(1000, 2000)))"
	cat more >&3
	exec 3>&-
	wait $!
	same "$(numbers a.erf)" 0-1999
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

other_names() {
	echo kept | tee saved target >/dev/null
	chmod 600 saved
	ln saved a.erf
	ln -s target b.erf
	mkfifo c.erf
	cat c.erf >piped &
	for name in a.erf b.erf c.erf /dev/null /dev/stdout; do
		opasnc -r "$SAMPLE" -w $name >stdout
	done
	wait $!
	same "$(cat saved)" kept
	same "$(numbers a.erf target piped stdout)" "0-999 0-999 0-999 0-999"
	test -L b.erf -a -p c.erf -a -c /dev/null
	feed -w d.erf
	wait_for 60 holds_sample d.erf
	fails 1 'another capture' opasnc -r "$SAMPLE" -w d.erf qp 9
	holds_sample d.erf
}

other_owner() {
	[ "$(id -u)" = 0 ] || return "$KSFT_SKIP"
	chmod 1777 .
	echo kept | tee a.erf target shared.erf >/dev/null
	ln -s target b.erf
	chown -h nobody a.erf b.erf
	exec 4<a.erf
	opasnc -r "$SAMPLE" -w a.erf
	opasnc -r "$SAMPLE" -w b.erf
	same "$(stat -c '%U %a' a.erf b.erf | uniq)" "root 600"
	chmod 666 shared.erf
	fails 1 'belongs to another user' opasnc -r "$SAMPLE" -Z nobody -w shared.erf
	same "$(cat - target shared.erf <&4 | xargs)" "kept kept kept"
}

head_of_lines() {
	opasnc -r "$SAMPLE" -w a.erf --print -x 2>err | head -n 1
	holds_sample a.erf
	grep '^1000 packets captured' err
	fails 1 'No space left' opasnc -r "$SAMPLE" -w b.erf --print -x >/dev/full
	holds_sample b.erf
}

waits_in() {
	grep -Eq "$2" "/proc/$1/wchan"
}

has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# stop_twice PID WAIT STATUS: it outlasts one signal, but not two.
stop_twice() {
	local status=0

	wait_for 60 waits_in "$1" "$2"
	kill -INT "$1"
	sleep 0.7
	wait_for 5 waits_in "$1" "$2"
	kill -TERM "$1"
	wait_for 20 has_ended "$1"
	wait "$1" || status=$?
	same "$status" "$3"
}

# full_pipe ARG...: the FIFO "pipe" is open, and nobody reads it.
full_pipe() {
	mkfifo pipe
	exec 3<>pipe
	"$OPASNC" -r "$SAMPLE" "$@" >pipe 2>"${ERR:-err}" &
	stop_twice $! pipe_w 1
}

full_of_packets() {
	full_pipe -w "$1"
	grep 'gave up waiting' err
	grep 'could not be written' err
}

full_of_lines() {
	ERR=$1 full_pipe --print -x -w a.erf
	has '^0-[0-9]+$' numbers a.erf
}

slow_reader() {
	mkfifo pipe
	while read -r _; do sleep 0.002; done <pipe &
	"$OPASNC" -r "$SAMPLE" -xv >pipe 2>err &
	stop_twice $! pipe_w 1
	grep 'standard output' err
}

slow_command() {
	printf '#!/bin/sh\necho $$ >>pids\nexec sleep 60\n' >slow
	chmod +x slow
	"$OPASNC" -r "$SAMPLE" -w a.erf "$@" 2>err &
	stop_twice $! do_wait 0
	grep 'slow is left running' err
	xargs kill <pids
	has '^0-[0-9]+$' numbers a*.erf
}

silent_input() {
	mkfifo pipe
	exec 3<>pipe
	head -c "$1" "$SAMPLE" >&3
	"$OPASNC" -r - -w a.erf <pipe 2>err &
	wait_for 60 waits_in $! 'poll|pipe_r'
	kill -INT $!
	wait_for 20 has_ended $!
	[ "$1" = 0 ] || grep 'stopped before the end' err
	[ "$1" = 0 ] || has '^0-[0-9]+$' numbers a.erf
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
try "-w spares a hard link and a running capture; pipes work" other_names
try "-w leaves nothing to another user" other_owner
try "--print -w FILE | head finishes the file" head_of_lines
try "a second signal ends a wait for -w -" full_of_packets -
try "for a FIFO" full_of_packets pipe
try "for printed lines" full_of_lines err
try "for lines and messages" full_of_lines pipe
try "for a reader that trickles" slow_reader
try "for -z" slow_command -z ./slow
try "for --on-trigger" slow_command --trigger 'psn == 9' -B 1024 --on-trigger ./slow
try "one signal ends a wait for input that never begins" silent_input 0
try "or that stops inside a record" silent_input 30001
try "binary output to a terminal is refused" terminal
try "a long read shows progress on a terminal" progress
finish
