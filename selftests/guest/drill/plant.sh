# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# How each fault of the table is planted. $victim and $peer are adapters, 0 or 1.
# If there is a mend_NAME, it runs once the captures have ended.

# The program meets the fault, and so must fail.
suffers() {
	! "$@" || return 1
}

lid() {
	echo $(($1 + 1))
}

address() {
	echo "10.0.0.$(($1 + 1))"
}

# on UNIT COMMAND...: with that adapter's IP interface.
on() {
	if [ "$1" = 0 ]; then
		"${@:2}"
	else
		ip netns exec peer "${@:2}"
	fi
}

# Verbs

prepare_verbs() {
	lab sm resume
	lab wait quiet
}

healthy_verbs() {
	"$LIB/exchange" -n 3 ud-send:100 uc-write:100 rc-send:100 rc-read:40000 rc-write:40000
}

# fail_at_victim FAULT JOB: the peer sends, and the victim's QP has that fault.
fail_at_victim() {
	suffers "$LIB/exchange" -u "$peer" -t 14 -e "$1" "$2"
}

peer_gone() {
	fail_at_victim gone rc-send:1000
}

mtu_mismatch() {
	suffers "$LIB/exchange" -u "$peer" -m 5 -e mtu rc-write:100-8292/8192
}

wrong_rkey() {
	fail_at_victim rkey rc-write:1000
}

short_buffer() {
	fail_at_victim short rc-send:2000
}

no_buffers() {
	fail_at_victim empty rc-send:1000
}

# The cable takes 20 ms, and the sender waits for a tick or two.
short_timeout() {
	lab cable hold from="$victim" opcode=4 count=3
	"$LIB/exchange" -u "$victim" -t 8 -n 3 rc-send:100
}

some_dropped() {
	lab cable drop from="$victim" opcode=7 skip=$((RANDOM % 9)) every=11 count=2
	"$LIB/exchange" -u "$victim" -m 3 -n 8 rc-write:8000
}

acks_dropped() {
	lab cable drop from="$victim" opcode=0x11 skip=$((1 + RANDOM % 5))
	suffers "$LIB/exchange" -u "$peer" -t 14 -n 9 rc-write:1000
}

dead_one_way() {
	lab cable drop from="$victim"
	suffers "$LIB/exchange" -u "$victim" -t 14 rc-write:1000
}

bit_errors() {
	lab cable corrupt from="$peer" opcode=7 skip=$((RANDOM % 9)) count=1
	"$LIB/exchange" -u "$peer" -m 3 -n 4 rc-write:8000
}

congestion_marks() {
	lab cable fecn from="$victim" opcode=4 skip=$((RANDOM % 4)) count=3
	"$LIB/exchange" -u "$victim" -n 8 rc-send:100
}

no_credits() {
	lab raise "$victim" xmit-wait 50000000
}

discards() {
	lab raise "$victim" xmit-discards $((1 + RANDOM % 9))
}

# IPoIB

prepare_ipoib() {
	lab sm resume
	lab ipoib up
	on 1 ping -qc1 10.0.0.1
	lab wait quiet
}

healthy_ipoib() {
	on "$peer" ping -c 3 -i 0.2 -s 20000 "$(address "$victim")"
	on "$victim" busybox nc -l -p 5000 </dev/null &
	wait_for 30 listens "$victim" 5000
	knock tcp 5000
	wait $!
}

listens() {
	on "$1" ss -Hltn "sport = $2" | grep -q .
}

# knock tcp|udp PORT: from the peer, on the victim's door.
knock() {
	on "$peer" timeout 5 bash -c "echo >/dev/$1/$(address "$victim")/$2"
}

wrong_address() {
	suffers on "$victim" ping -c 1 -W 3 10.0.0.9
}

ping_ignored() {
	on "$victim" sysctl -qw net.ipv4.icmp_echo_ignore_all=1
	suffers on "$peer" ping -c 2 -i 0.2 -W 1 "$(address "$victim")"
	on "$victim" sysctl -qw net.ipv4.icmp_echo_ignore_all=0
}

tcp_closed() {
	suffers knock tcp 988
}

tcp_blocked() {
	on "$victim" ip rule add ipproto tcp blackhole
	suffers knock tcp 988
	on "$victim" ip rule delete ipproto tcp blackhole
}

udp_closed() {
	knock udp 111
}

no_listener() {
	suffers on "$peer" timeout 60 rping -c -a "$(address "$victim")" -p 4420 -C 1
}

no_such_group() {
	suffers on 1 ping -c 1 -W 1 -I ib1 239.1.1.1
}

# Management

prepare_management() {
	lab sm resume
	lab ipoib down
	lab wait quiet
}

# ask PROGRAM ARGUMENT...: the peer asks the victim.
ask() {
	timeout 20 "$1" -h $((peer + 1)) -l "$(lid "$victim")" "${@:2}"
}

healthy_management() {
	opasaquery -h 2
	opasaquery -h 2 -o path
	ask opasmaquery -o portinfo
	ask opapmaquery -m 1
}

query_dropped() {
	lab cable drop from="$victim" opcode=0x64 qp=1
	suffers ask opapmaquery -m 1
}

smp_reply_dropped() {
	lab cable drop from=1 opcode=0x64 qp=0
	suffers timeout 20 opasmaquery -h 1 -o nodeinfo 1
}

wrong_port() {
	suffers ask opapmaquery -m 5
}

path_flood() {
	"$HERE/ask-paths" 3000
}

mend_path_flood() {
	lab wait quiet
}

manager_hangs() {
	lab sm pause
	suffers timeout 6 opasaquery -h 2
}

mend_manager_hangs() {
	lab sm resume
	lab wait quiet
}

bounce() {
	opaportconfig -h $((victim + 1)) bounce
	sleep 1
}

port_flaps() {
	for _ in 1 2; do
		bounce
		lab wait active
		sleep 1
	done
}

manager_gone() {
	lab sm stop
	suffers opasaquery -h 2
}

no_manager() {
	lab sm stop
	bounce
	lab wait init
}

mend_no_manager() {
	lab sm start
	lab wait active
}
