#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Rotation, the flight recorder, the safeguards and the other faces, live.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
HERE=$(cd "$(dirname "$0")" && pwd)
cd "$TMP" || exit 1
wire_quiet

start() {
	capture_start "$1" -i hfi1_0 -B 1024 "${@:2}"
}

# A request and its answer, for the attribute that is named.
ask() {
	opasmaquery -l 2 -o "${1:-nodeinfo}" >/dev/null
}

count() {
	"$OPASNC" --count -r "$@"
}

holds() {
	[ "$(count "$1" 2>/dev/null)" = "$2" ]
}

files_exceed() {
	[ "$(find "$1" -type f | wc -l)" -gt "$2" ]
}

rotated() {
	mkdir r
	start c -C 20k -G 1 -w r/%s.erf
	wire_begin
	"$LIB/exchange" -n 50 ud-send:1024
	wire_end
	wait_for 60 files_exceed r "$(find r -type f | wc -l)"
	capture_stop c
	wire_equal 0 r/*
	files_exceed r 5
	same "$(find r -size +20k -type f)" ""
	same "$(count r)" "$(capture_count c captured)"
	cp -r r "$LAB_OUT/rotated"
}

triggered() {
	start all -w all.erf
	start c --trigger 'outbound and mad.attributeid == 0x10' --before 3 \
		--after 2 --triggers 2 -w t.erf --on-trigger 'echo >>fired'
	for what in nodeinfo nodeinfo desc nodeinfo nodeinfo desc nodeinfo; do
		ask $what
	done
	capture_wait c
	capture_stop all
	same "$(wc -l <fired)" 2
	"$OPASNC" -r all.erf -t mad | grep ' > ' >all
	mapfile -t at < <(grep -n 'Get .*NodeDesc' all | cut -d : -f 1)
	same "${#at[@]}" 2
	for i in 0 1; do
		"$OPASNC" -r t-0000$((i + 1)).erf -t | grep ' > ' |
			diff - <(sed -n "$((at[i] - 3)),$((at[i] + 2))p" all)
	done
}

# The reader sleeps through more than the ring holds.
lossy_window() {
	capture_start c -i hfi1_0 -B 64 --trigger-signal --after 0 --triggers 1 \
		--memory 1M -w lossy.erf
	kill -STOP "$(capture_pid c)"
	"$LIB/exchange" -n 100 ud-send:1024
	kill -USR2 "$(capture_pid c)"
	capture_stop c CONT
	[ "$(capture_count c lost)" -gt 0 ]
	grep -ax "lost=$(capture_count c lost)" lossy-00001.erf
	same "$(($(count lossy-00001.erf) + $(capture_count c lost)))" 200
}

restarted() {
	mkdir again
	start c -C 20k -W 4 -w again/r.erf
	ask
	wait_for 60 holds again 2
	kill -KILL "$(capture_pid c)"
	capture_wait c || :
	start c -C 20k -W 4 -w again/r.erf
	ask desc
	capture_stop c
	holds again/r-00000.erf 2
	holds again 4
}

# Two recorders stand for two nodes, each with the manual's command.
no_chain() {
	local -A fires=([a]='outbound and mad.attributeid == 0x10' [b]=error)
	local name

	for name in a b; do
		# shellcheck disable=SC2016
		start $name --trigger "${fires[$name]}" \
			--after 0 -w $name.erf \
			--on-trigger 'echo >>sent; kill -USR2 $(cat a.pid b.pid)'
	done
	ask desc
	wait_for 60 test -e a-00002.erf -a -e b-00001.erf
	sleep 1
	capture_stop a
	capture_stop b
	same "$(echo [ab]-*.erf) $(wc -l <sent)" "a-00001.erf a-00002.erf b-00001.erf 1"
}

# Each file holds the whole history, so the disk has room for about four.
small_disk() {
	mkdir -p small
	mount -t tmpfs -o size=512k none small
	start c --trigger 'outbound and mad.attributeid == 0x10' --after 0 -W 7 \
		-w small/t.erf
	"$LIB/exchange" -n 50 ud-send:1024
	for n in {1..6}; do
		ask desc
		wait_for 60 grep -qas final=1 "small/t-0000$n.erf"
	done
	capture_stop c
	grep 'removed small/t-00003.erf, for want of space' c.err
	same "$(count small/t-00001.erf ud and not mad)" 100
	umount small
}

behind_a_pipe() {
	mkfifo stuck
	exec 3<>stuck
	capture_spawn c "$OPASNC" -i hfi1_0 -B 1024 --print -x -w behind.erf >stuck
	wait_for 60 capture_settled c
	"$LIB/exchange" -n 50 ud-send:1024
	wait_for 60 grep -q pipe_w "/proc/$!/wchan"
	kill -INT $!
	sleep 0.2
	fails 1 'standard output' capture_stop c TERM
	holds behind.erf 100
	grep -a final=1 behind.erf
}

counts_and_user() {
	mkdir -m 777 open
	chmod 755 .
	start c -Z nobody -Q in -G 1h -w open/%s.pcapng
	grep -E '^CapEff:\s0+$' "/proc/$(capture_pid c)/status"
	ask
	kill -USR1 "$(capture_pid c)"
	wait_for 60 grep -q 'packets lost' c.err
	capture_stop c
	same "$(stat -c %U open/*)" nobody
	same "$(count open outbound)" 0
	same "$(count open)" "$(capture_count c filtered)"
}

for_a_while() {
	"$OPASNC" -i hfi1_0 -B 1024 --duration 0.5 -w timed.erf
	grep -a final=1 timed.erf
}

killed() {
	start c -w killed.pcap
	ask
	wait_for 60 holds killed.pcap 2
	kill -KILL "$(capture_pid c)"
	holds killed.pcap 2
}

closed_pipe() {
	"$OPASNC" -i hfi1_0 -B 1024 -w - 2>pipe.err | head -c 100 >/dev/null
	same "$(grep -c opasnc-capture: pipe.err)" 0
}

full_disk() {
	mkdir -p small
	mount -t tmpfs -o size=128k none small
	start c -w small/a.erf
	"$LIB/exchange" -n 100 ud-send:1024
	fails 1 'almost no space left' capture_wait c
	holds small/a.erf "$(capture_count c captured)"
	[ "$(capture_count c captured)" -gt 50 ]
	[ "$(stat -f -c %a small)" -gt 0 ]
	grep -ax "lost=$(capture_count c lost)" small/a.erf
	umount small
}

no_memory() {
	mkdir -p small
	mount -t tmpfs none small
	echo 'MemAvailable: 8 kB' >meminfo
	mount --bind meminfo /proc/meminfo
	fails 1 'no space left in the memory' "$OPASNC" -B 1024 -w small/a.erf
	umount /proc/meminfo small
}

on_lustre() {
	LD_PRELOAD=$HERE/network_fs.so ASAN_OPTIONS=verify_asan_link_order=0 \
		"$OPASNC" -i hfi1_0 -B 1024 --duration 1ms -w lustre.erf "$@"
}

network_fs() {
	fails 1 'on Lustre' on_lustre
	fails 1 'on Lustre' on_lustre -s 65535 -C 1
	[ ! -e lustre.erf ]
	on_lustre --headers
	on_lustre -C 1 -W 2
}

# through_ssh ADDRESS ARG...: as sshd and sudo would run it, reached at ADDRESS.
through_ssh() {
	SSH_CONNECTION="10.0.0.2 40000 $1 22" bash -c 'env -u SSH_CONNECTION "$@" | cat' - \
		"$OPASNC" -B 1024 --duration 1ms -w - "${@:2}" 2>&1 >/dev/null |
		grep -c 'leaving out' || :
}

# streamed sshd|ssh COMMAND: a shell of that name has descriptor 3 to the peer.
streamed() {
	ln -sf "$BASH" "$1"
	rm -f streamed.err
	ip netns exec peer busybox nc -l -p 2222 -e dd of=streamed.pcapng status=none &
	wait_for 30 eval 'ip netns exec peer ss -ltn | grep -q :2222'
	{
		wait_for 30 grep -qs '^listening' streamed.err
		ping -qc 2 -i 0.5 -s 30000 10.0.0.2
		sleep 1
		pkill -INT -x opasnc-capture
	} &
	eval "$2" 2>streamed.err
	wait
	grep 'leaving out .* 10.0.0.1 port [0-9]* to 10.0.0.2 port 2222' streamed.err
	"$OPASNC" -r streamed.pcapng not mad and not arp | tee lines
	same "$(grep -c ' TCP ' lines)" 0
	same "$(grep -c 'echo re' lines)" 4
}

over_ipoib() {
	local connect='exec 3<>/dev/tcp/10.0.0.2/2222'
	local capture="$OPASNC -i hfi1_0 -B 1024 -U -w -"

	lab sm resume
	lab ipoib up
	same "$(through_ssh 10.0.0.1 -i hfi1_0)" 1
	same "$(through_ssh 10.0.0.1 -i hfi1_1)" 0
	same "$(through_ssh 10.0.0.1 --with-ssh)" 0
	same "$(through_ssh 127.0.0.1)" 0
	streamed sshd "./sshd -c '$connect; $capture >&3; :'"
	lab ipoib up connected
	streamed ssh "$capture | ./ssh -c '$connect; cat >&3; :'"
	# Each ping is four packets and an ACK, and nothing else follows from them.
	same "$(grep -c 'RC Send' lines)" 16
	[ "$(grep -c 'RC Ack' lines)" -le 4 ]
	lab ipoib down
	wire_quiet
}

past_the_snap_length() {
	start c -s 16 --trigger 'outbound and mad.attributeid == 0x10' --before 0 \
		--after 0 --triggers 1 -w cut.erf
	grep '16 bytes of each packet' c.err
	ask
	ask desc
	wait_for 60 grep -qas final=1 cut-00001.erf
	capture_wait c
	same "$("$OPASNC" -r cut-00001.erf --json | grep -o '"captured":[0-9]*,' | head -n 1)" \
		'"captured":16,'
}

extcap() {
	local tool

	"$OPASNC" --extcap-interfaces | grep '{value=hfi1_1}'
	mkfifo fifo
	cat fifo >extcap.pcapng &
	"$OPASNC" --capture --extcap-interface hfi1_0 --fifo fifo --buffer-size 1024 \
		--extcap-capture-filter inbound 2>extcap.err &
	tool=$!
	wait_for 60 test -s extcap.pcapng
	ask
	wait_for 60 holds extcap.pcapng 1
	kill $tool
	wait $tool
	same "$(cat extcap.err)" ""
	cp extcap.pcapng "$LAB_OUT"
}

vendor() {
	ln -s "$OPASNC" opapacketcapture
	echo 'ATTRID 0x10' >rules
	OPASNC=./opapacketcapture capture_start c -d /dev/hfi1_diagpkt0 -t rules -l 1 \
		-- -B 1024 --memory 1M
	ask
	ask desc
	capture_wait c
	holds packetDump.pcap 4
}

port_faults() {
	start c --trigger-port --after 0 --triggers 2 -w p.erf
	lab raise 0 xmit-wait 1000
	lab raise 0 rcv-errors 3
	wait_for 60 grep -qas final=1 p-00001.erf
	opaportconfig -h 2 bounce >/dev/null
	capture_wait c
	grep -a 'triggered by port_rcv_errors' p-00001.erf
	grep -a 'triggered by the link going down' p-00002.erf
	"$OPASNC" -r p-00002.erf | grep port_xmit_wait
}

check "rotated files equal the wire log, and a quiet link rotates" rotated
check "two triggers each give exactly their window" triggered
check "a triggered file counts what the ring could not hold" lossy_window
check "a rotation carries on after kill -9" restarted
check "recorders that signal each other come to rest" no_chain
check "a recorder goes on when its disk is small" small_disk
check "two signals end a capture behind a full pipe" behind_a_pipe
check "-Z, -Q and SIGUSR1" counts_and_user
check "--duration ends a quiet capture" for_a_while
check "kill -9 leaves a readable file" killed
check "a closed pipe ends a quiet capture" closed_pipe
check "a capture stops before the disk is full" full_disk
check "a capture stops before a diskless node is out of memory" no_memory
check "whole packets to a network file system are refused" network_fs
check "an ssh connection that carries the output is left out" over_ipoib
check "a trigger sees fields that -s cuts off" past_the_snap_length
check "a capture through the extcap's FIFO" extcap
check "opapacketcapture's flags" vendor
check "an error counter and a bounce fire --trigger-port" port_faults
finish
