#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One Open MPI job, which sends what it is told to, under several captures.
# shellcheck disable=SC2317 source=jobs.sh
. "$(dirname "$0")/jobs.sh"

job=$TMP/job

answered() {
	[ "$(wc -l <"$job.done")" -ge "$1" ]
}

# talk SIZE,COUNT,TAG...
talk() {
	local lines

	lines=$(wc -l <"$job.done")
	printf '%s\n' "$@" | tee "$job.0" >"$job.1"
	wait_for 200 answered $((lines + 2 * $#))
}

ranks() {
	head -n 2 "$job.done"
}

from_the_start() {
	mkfifo "$job".{0,1}
	: >"$job.done"
	begin start --poll-cpu 1
	cp "$TMP/.begin" "$TMP/job.begin"
	TRAFFIC_TIMEOUT=700 setsid -f traffic mpi "$HERE/talk" "$job" \
		>"$LAB_OUT/mpi.log" 2>&1
	wait_for 200 answered 2
	talk 1,2,100 9,2,200 4099,2,300 30001,2,400 70000,1,500 1048576,1,600
	"$OPASNC" --status >"$TMP/status"
	end start
	complete start
}

contexts_have_holders() {
	local pid

	"$OPASNC" --status >"$TMP/later"
	cat "$TMP/status" "$TMP/later"
	for pid in $(ranks); do
		grep -E "^context [0-9]+ on hfi1_[01], process $pid \(talk\)" "$TMP/status"
		grep -E "^context [0-9]+ on hfi1_([01]), process $pid \(talk\), user root, rank \1$" "$TMP/later"
	done
}

# attach ARG...
attach() {
	begin attach "$@"
	talk 1,50,1000 8000,20,2000 1048576,1,3000
	end attach
	complete attach
	same "$(grep -h 'at least' "$TMP"/attach*.err)" ''
	same "$("$OPASNC" -r "$TMP/attach1.erf" --count psm and not rank 1)" 0
}

no_user() {
	begin none --no-user
	talk 8,10,4000
	end none
	same "$(capture_count none1 captured)" 0
	same "$(capture_unseen none1)" "$(took 1 user-pio) $(took 1 user-receive)"
}

# backlog ORDER: the last packets come back, and nothing that was never sent.
backlog() {
	wire_quiet
	talk "$1"
	wire_quiet
	mark
	talk 2000,5,5000
	wire_end
	ranks | xargs kill -STOP
	capture_start c -B 32768 -i hfi1_1 --backlog -w "$TMP/backlog.erf"
	capture_stop c
	ranks | xargs kill -CONT

	"$OPASNC" -r "$TMP/backlog.erf" >"$TMP/lines"
	grep 'MPI tag 5004 from rank 0,.*from before the capture' "$TMP/lines"
	wire_equal 1 -m "$TMP/backlog.erf" >"$TMP/judged" 2>/dev/null || :
	grep ' missing-in 0 ' "$TMP/judged"
	cp "$TMP/job.begin" "$TMP/.begin"
	wire_equal 1 -m -c "$TMP/backlog.erf" | tee "$TMP/judged"
}

# More bytes than the eager ring holds, in fewer packets than the queue does.
backlog_overwritten() {
	backlog 8192,1500,10000
	same "$(capture_count c captured)" 2047
	grep -v ' cut 0$' "$TMP/judged"
}

# overrun MESSAGES: the poller shares a CPU with a loop that outweighs it.
overrun() {
	local poller

	wire_quiet
	capture_start c -B 16384 -i hfi1_1 --poll-cpu 1 -w "$TMP/overrun.erf"
	poller=$(pgrep opasnc-poll)
	taskset -c 1 nice -n -5 sh -c 'while :; do :; done' &
	chrt --idle -p 0 "$poller"
	mark
	talk "8,$1,20000"
	kill $!
	wire_end
	capture_stop c
	wire_equal 1 -m "$TMP/overrun.erf"
	[ "$(capture_count c lost)" -gt 0 ]
	counted=$(($(capture_count c captured) + $(capture_count c lost)))
}

few_laps() {
	overrun "$1"
	same "$counted" "$(took 1 user-receive)"
}

many_laps() {
	overrun 30000
	[ "$counted" = "$(took 1 user-receive)" ] && return
	[ "$counted" -lt "$(took 1 user-receive)" ]
	grep 'at least\|lower bound' "$TMP/c.err"
}

job_ends() {
	echo | tee "$job.0" >"$job.1"
	wait_for 60 eval '! pgrep -x mpirun'
	same "$(cat "$LAB_OUT/mpi.log")" ''
}

check "a job from its start is complete across the two ends" from_the_start
check "--status says who holds each context" contexts_have_holders
check "a running job is complete from the moment of attaching" attach --poll-cpu 1
check "so it is with a reader that sleeps" attach
check "--no-user leaves the job out, and counts it as unseen" no_user
check "--backlog gives a stopped job's last packets" backlog 8,600,6000
check "--backlog leaves out payloads that were overwritten" backlog_overwritten
check "a reader held back past one lap counts its loss exactly" few_laps 3500
check "so it does past several" few_laps 9000
check "past 13 laps the count is right or marked as a bound" many_laps
check "the job ends well" job_ends
finish
