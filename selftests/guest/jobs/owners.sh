#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whose packets are whose, with real cgroups.
# shellcheck disable=SC2317 source=jobs.sh
. "$(dirname "$0")/jobs.sh"

SLURM=$TMP/cgroup/system.slice/slurmstepd.scope
mkdir "$TMP/cgroup" "$TMP/freezer"
mount -t cgroup2 none "$TMP/cgroup"
mount -t cgroup -o freezer none "$TMP/freezer"
chmod 755 "$TMP"
chmod 666 /dev/hfi1_[01] /dev/infiniband/uverbs*

# as_task JOB TASK COMMAND...: become that command, as slurmstepd would start it.
as_task() {
	local group=$SLURM/job_$1/step_0/user/task_$2

	mkdir -p "$group"
	echo $BASHPID >"$group/cgroup.procs"
	exec "${@:3}"
}

# hold NAME COMMAND...: start it, and wait until it has printed its number.
hold() {
	"${@:2}" >"$TMP/$1.number" &
	wait_for 300 eval "[ -s $TMP/$1.number ] || [ ! -e /proc/$! ]"
	[ -s "$TMP/$1.number" ]
}

# selects FILE COUNT EXPRESSION
selects() {
	same "$("$OPASNC" -r "$TMP/$1" --count "$3") $3" "$2 $3"
}

was_sent() {
	[ "$(took 1 pio)" -ge "$1" ]
}

older_than_the_capture() {
	local hung verbs

	hold hung as_task 4711 3 env SLURM_JOB_ID=666 SLURM_PROCID=7 PMI_RANK=8 \
		setpriv --reuid nobody "$HERE/stalled"
	hung=$!
	hold verbs env SLURM_JOB_ID=4712 SLURM_PROCID=5 "$HERE/holder" 300
	verbs=$!
	kill -STOP $hung

	"$OPASNC" --status | grep -v '^ ' >"$TMP/status"
	grep -x "context $(<"$TMP/hung.number") on hfi1_1, process $hung (stalled), user nobody, job 4711, rank 3" "$TMP/status"
	grep "^qp $(<"$TMP/verbs.number") on hfi1_1, process $verbs (holder), user root, job 4712, rank 5, peer LID 1 qp 0x7" "$TMP/status"
	same "$(grep -c "process $verbs " "$TMP/status")" 300

	wire_quiet
	mark
	capture_start c -B 4096 -i hfi1_1 -w "$TMP/old.erf"
	kill -USR1 $verbs
	capture_start live -B 4096 -i hfi1_1 -Z daemon --count job 4712 and rank 5
	kill -USR1 $verbs
	"$HERE/stalled" 5 0 "$(<"$TMP/hung.number")"
	wait_for 30 was_sent 2
	capture_stop live
	capture_stop c
	same "$(<"$TMP/live.out") $(capture_count c lost)" '1 0'
	selects old.erf 5 "job 4711 and rank 3 and pid $hung and user nobody and user 65534"
	selects old.erf 2 "job 4712 and pid $verbs and user root"
	selects old.erf 0 'job 666 or rank 7 or rank 8'

	"$OPASNC" -r "$TMP/old.erf" --mask -w "$TMP/masked.erf"
	selects masked.erf 5 'job 4711'
	same "$(grep -ac 'nobody\|stalled\|holder' "$TMP/masked.erf")" 0
}

pester() {
	while kill -USR1 "$1"; do :; done
}

# The capture is stopped meanwhile, so /proc has nothing left to tell it. Signals
# must not cut short its wait for the users' names.
only_for_a_moment() {
	local first second

	wire_quiet
	capture_start c -B 4096 -i hfi1_1 -Z daemon -w -
	kill -STOP "$(capture_pid c)"
	first=$(as_task 21 0 "$HERE/stalled" 3 0)
	second=$(as_task 22 1 setpriv --reuid nobody "$HERE/stalled" 4 0)
	same "$first" "$second"
	(SLURM=$TMP/freezer/slurm/uid_0 as_task 23 2 "$LIB/exchange" rc-send:64 ud-send:64)
	pester "$(capture_pid c)" &
	kill -CONT "$(capture_pid c)"
	capture_stop c
	selects c.out 3 'job 21 and rank 0 and user root'
	selects c.out 4 'job 22 and rank 1 and user nobody'
	selects c.out 6 'job 23 and rank 2'
	selects c.out 6 'rc or ud and not mad'
}

# The driver counts its QPs up in twos, and only a fresh one starts again.
qp_is_used_again() {
	lab driver unload
	lab driver load
	fabric_up
	wire_quiet
	mark
	capture_start c -B 4096 -i hfi1_1 -w "$TMP/later.erf"
	hold again as_task 31 0 "$HERE/holder" $(($(<"$TMP/verbs.number") / 2))
	same "$(<"$TMP/again.number")" "$(<"$TMP/verbs.number")"
	kill -USR1 $!
	wait_for 30 was_sent 1
	capture_stop c
	"$OPASNC" -r "$TMP/old.erf" -r "$TMP/later.erf" -w "$TMP/both.erf"
	selects both.erf 2 'job 4712'
	selects both.erf 1 'job 31'
}

both_ends_listed() {
	"$OPASNC" --status >"$TMP/status"
	[ "$(grep -c 'port 4420' "$TMP/status")" = 2 ]
}

connection_has_its_addresses() {
	lab sm resume
	lab ipoib up
	ip netns exec peer rping -s -a 10.0.0.2 -p 4420 &
	wait_for 60 eval 'rdma -d res show cm_id | grep -q LISTEN'
	rping -c -a 10.0.0.2 -p 4420 &
	wait_for 60 both_ends_listed
	pkill -STOP -x rping
	grep 'on hfi1_0, process .*(rping).*, NVMe, peer LID 2 .*, 10.0.0.2 port 4420$' "$TMP/status"
	grep 'on hfi1_1, process .*(rping).*, NVMe, peer LID 1 .*, 10.0.0.1 to port 4420 here$' "$TMP/status"
	grep 'on hfi1_0, module ib_ipoib, IPoIB$' "$TMP/status"
	pkill -KILL -x rping
	wait
	lab ipoib down
}

check "a hung job and QPs that are older than the capture" older_than_the_capture
check "jobs that live for a moment, two of them in one context" only_for_a_moment
check "--status gives services, addresses and modules" connection_has_its_addresses
check "a QP's number is used again by another job" qp_is_used_again
umount "$TMP/cgroup" "$TMP/freezer"
lab sm resume
finish
