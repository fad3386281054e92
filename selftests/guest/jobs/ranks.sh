#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Four-rank jobs that go well and badly, over each library. The captures are
# left in $LAB_OUT/ranks, for after-ranks.sh. ALL=1 adds the slow cases, and
# OPX names the release.
# shellcheck disable=SC2317 source=jobs.sh
. "$(dirname "$0")/jobs.sh"

OPX=${OPX:-opx-1.17}
mkdir -p "$LAB_OUT/ranks"

# These act on the job $job.
launch() {
	mkfifo "$TMP/$job".{0..3}
	: >"$TMP/$job.done"
	# With PSM2's usual credits, two senders cannot fill a queue.
	JOB=$job RANKS=4 LIBRARY=$1 TRAFFIC_TIMEOUT=900 PSM2_FLOW_CREDITS=2048 \
		setsid -f traffic mpi "$HERE/steps" "$TMP/$job" \
		>"$LAB_OUT/ranks/$job.log" 2>&1
	settle
}

settled() {
	[ "$(wc -l <"$TMP/$job.done")" -ge 4 ]
}

settle() {
	wait_for 90 settled
	cp "$TMP/$job.done" "$TMP/$job.pids"
}

order() {
	: >"$TMP/$job.done"
	echo "$1" | tee "$TMP/$job".{0..3} >/dev/null
}

perform() {
	order "$1"
	settle
}

pid_of() {
	awk -v rank="$1" '$1 == rank { print $2 }' "$TMP/$job.pids"
}

launcher() {
	ps -o ppid= -p "$(pid_of 0)"
}

# keep NAME
keep() {
	cp "$TMP/${1}0.erf" "$LAB_OUT/ranks/$library-$1-0.erf"
	cp "$TMP/${1}1.erf" "$LAB_OUT/ranks/$library-$1-1.erf"
}

# record NAME COMMAND...
record() {
	begin "$1"
	"${@:2}"
	capture_stop "${1}0"
	capture_stop "${1}1"
	keep "$1"
}

healthy() {
	begin healthy
	launch "$library"
	perform work
	perform even
	perform apart
	end healthy
	keep healthy
	complete healthy
}

# paused STEP SECONDS
paused() {
	kill -STOP "$(pid_of 3)"
	order "$1"
	sleep "$2"
	kill -CONT "$(pid_of 3)"
	settle
	perform once
}

# The opcode is data in both libraries. A lost acknowledgment would cost nothing.
lossy() {
	lab cable drop from=0 opcode=0xc2 skip=2 every=5 count=3
	perform work
	lab cable clear
}

faults() {
	record late perform late
	record stopped paused once 3
	[ -n "${ALL:-}" ] || return 0
	record slow paused flood 2
	record lossy lossy
}

two_jobs() {
	job=4711 order work
	job=4712 perform work
	job=4711 settle
}

# The launcher is held, or it would end the other ranks at once.
killed() {
	perform once
	kill -STOP "$(launcher)"
	kill -STOP "$(pid_of 3)"
	order once
	kill -KILL "$(pid_of 3)"
	wait_for 30 eval "! '$OPASNC' --status | grep -qw 'process $(pid_of 3)'"
	sleep 3
}

short_life() {
	# libfabric loads the connection manager, which each port announces.
	lab sm resume
	launch "$library"
	record brief perform work
	record killed killed
}

# backlog NAME ARG...
backlog() {
	local unit

	for unit in 0 1; do
		capture_start "$1$unit" -B 16384 -i hfi1_$unit --backlog \
			-w "$TMP/$1$unit.erf" "${@:2}"
	done
	sleep 1
	capture_stop "${1}0"
	capture_stop "${1}1"
	keep "$1"
}

deadlock() {
	record deadlock eval 'order deadlock; sleep 3'
	backlog hung --headers
}

stop_job() {
	local pid

	pid=$(launcher)
	awk '{ print $2 }' "$TMP/$job.pids" | xargs kill -KILL 2>/dev/null || :
	kill -CONT "$pid"
	wait_for 60 test ! -e "/proc/${pid// /}"
}

# ends_by COMMAND...
ends_by() {
	"$@"
	stop_job
}

for job in 4711 4712; do
	library=psm2
	[ $job = 4711 ] || library=$OPX
	check "$library: a job is complete across the two ends" healthy
	check "$library: a rank or the cable is at fault, and the job goes on" faults
done
library=both check "two jobs at once" record jobs two_jobs
job=4711 library=psm2 check "psm2: a wrong tag" ends_by deadlock
job=4712 library=$OPX check "$OPX: a wrong tag" ends_by deadlock
[ -n "${ALL:-}" ] || finish
for job in 4713 4714; do
	library=ofi-psm2
	[ $job = 4713 ] || library=$OPX
	check "$library: a killed rank" ends_by short_life
done
finish
