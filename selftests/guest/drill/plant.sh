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
	lab wait quiet
}

# MPI: one job of four ranks, two on each adapter, which steps.c describes.

job=$TMP/job

prepare_mpi() {
	wait_for 60 eval '! pgrep -x mpirun'
	rm -f "$job".{0..3}
	mkfifo "$job".{0..3}
	: >"$job.done"
	RANKS=4 JOB=4711 TRAFFIC_TIMEOUT=1500 setsid -f traffic mpi "$HERE/steps" "$job" \
		>"$LAB_OUT/mpi.log" 2>&1
	echo >"$job.orders"
	job_is_done
	order once
	job_is_done
}

order() {
	tee -a "$job".{0..3} <<<"$1" >>"$job.orders"
}

ranks_have_answered() {
	sleep 0.2
	[ "$(wc -l <"$job.done")" -ge $((4 * $(wc -l <"$job.orders"))) ]
}

job_is_done() {
	wait_for 400 ranks_have_answered
}

# signal_ranks SIGNAL PATTERN
signal_ranks() {
	sed -n "1,4s/^$2 //p" "$job.done" | xargs kill "-$1"
}

resume_job() {
	signal_ranks CONT .
	job_is_done
}

healthy_mpi() {
	order work
	job_is_done
}

late_rank() {
	order late
	job_is_done
}

stopped_rank() {
	signal_ranks STOP $((3 * victim))
	order once
	sleep 6
}

mend_stopped_rank() {
	resume_job
}

stopped_in_flood() {
	signal_ranks STOP 3
	order flood
	sleep 6
}

mend_stopped_in_flood() {
	resume_job
}

slow_reader() {
	"$HERE/stalled" 3000 0
}

wrong_tag() {
	order deadlock
	sleep 6
}

mend_wrong_tag() {
	signal_ranks KILL .
	prepare_mpi
}

# The launcher is held, or it would end the other ranks at once.
killed_rank() {
	order once
	job_is_done
	pkill -STOP -x mpirun
	signal_ranks KILL 3
	sleep 2
}

mend_killed_rank() {
	signal_ranks KILL '[012]'
	pkill -CONT -x mpirun
}

# Storage: the server is on adapter 0.

nfs=/mnt/nfs3

prepare_storage() {
	storage serve
	storage mount 3
	storage connect
}

# write_to FILE KIB
write_to() {
	dd if=/dev/zero of="$1" bs="$2K" count=1 oflag=direct conv=fsync
}

healthy_nfs() {
	write_to $nfs/file 256
	dd if=$nfs/file of=/dev/null bs=256K iflag=direct
	suffers stat $nfs/missing
	rm $nfs/file
}

healthy_nvme() {
	write_to /dev/nvme0n1 256
	dd if=/dev/nvme0n1 of=/dev/null bs=256K count=1 iflag=direct
}

while_frozen() {
	storage freeze
	"$@" &
	sleep $((3 + RANDOM % 3))
	storage thaw
	wait $!
}

nfs_frozen() {
	while_frozen mkdir $nfs/folder
}

nfs_full() {
	fallocate -l 64M /srv/disk/filler || :
	suffers write_to $nfs/file 512
	rm /srv/disk/filler
}

nfs_stale() {
	echo data >$nfs/doomed
	{
		rm /srv/disk/export/doomed
		exportfs -f
		suffers dd of=/dev/null bs=4K iflag=direct
	} <$nfs/doomed
}

nvme_frozen() {
	while_frozen write_to /dev/nvme0n1 4
}

# connect_nvme PORT NAME
connect_nvme() {
	echo "transport=rdma,traddr=10.0.0.1,host_traddr=10.0.0.2,trsvcid=$1,nqn=nqn.2024-01.org.example:$2" \
		>/dev/nvme-fabrics
}

nvme_wrong_name() {
	suffers connect_nvme 4420 other
}

nvme_wrong_port() {
	suffers connect_nvme 4421 lab
}
