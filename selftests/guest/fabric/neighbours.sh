#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Other tracers on the same functions. Neither they nor the tap may miss out.

# shellcheck source=selftests/guest/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

tracing=/sys/kernel/tracing
enabled=/proc/sys/kernel/ftrace_enabled
functions=(process_receive_ib pio_copy seg_pio_copy_{start,mid,end})
# Without BTF, a BPF program can only have the tracepoint.
for_bpf=("${functions[@]}")
[ -e /sys/kernel/btf/hfi1 ] || for_bpf=()

some_traffic() {
	exchange -n 3 rc-send:100 ud-send:3000
}

tracers_start() {
	local name

	for name in "${functions[@]}"; do
		echo "p:fabric/$name hfi1:$name" >>$tracing/kprobe_events
	done
	echo 1 >$tracing/events/fabric/enable
	echo 1 >$tracing/events/hfi1_tx/hfi1_sdma_descriptor/enable
	echo "${functions[@]/%/:mod:hfi1}" >$tracing/set_ftrace_filter
	echo function >$tracing/current_tracer
	rm -f "$TMP/fentry"
	fentry "${for_bpf[@]}" >"$TMP/fentry" &
	fentry=$!
	wait_for 60 test -s "$TMP/fentry"
}

tracers_all_ran() {
	local name trace

	trace=$(<$tracing/trace)
	for name in "${functions[@]}"; do
		[[ $trace = *": $name <-"* && $trace = *": $name: ("* ]]
	done
	[[ $trace = *hfi1_sdma_descriptor:* ]]
	same "$(cat "/proc/$fentry"/fdinfo/* | grep -c '^run_cnt:\s[1-9]')" \
		$((${#for_bpf[@]} + 1))
}

tracers_stop() {
	kill "$fentry"
	wait "$fentry" || :
	echo nop >$tracing/current_tracer
	: >$tracing/set_ftrace_filter
	echo 0 >$tracing/events/enable
	: >$tracing/kprobe_events
}

tracers_come_and_go() {
	begin
	tracers_start
	some_traffic
	tracers_all_ran
	tracers_stop
	some_traffic
	end
	equal
	took rx-verbs pio pio-segmented sdma
}

tap_comes_and_goes() {
	tracers_start
	begin
	some_traffic
	end
	equal
	: >$tracing/trace
	some_traffic
	tracers_all_ran
	tracers_stop
}

# The newest kernels no longer let anyone turn it off.
ftrace_off() {
	echo 0 >$enabled || return "$KSFT_SKIP"
	fails 1 ftrace_enabled "$OPASNC" -i hfi1_0 -w "$TMP/none.erf"
}

ftrace_stays_on() {
	begin
	fails 1 'busy|not supported' tee $enabled <<<0
	some_traffic
	end
	equal
}

check "kprobes, BPF and the function tracer come and go" tracers_come_and_go
check "the tap comes and goes beside them" tap_comes_and_goes
check "with kernel.ftrace_enabled=0 a capture is refused" ftrace_off
echo 1 2>/dev/null >$enabled
check "ftrace cannot be turned off under a capture" ftrace_stays_on
finish
