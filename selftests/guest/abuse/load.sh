#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Readers, CPUs and the module come and go while checked traffic flows.
# shellcheck disable=SC2317 source=common.sh
. "$(dirname "$0")/common.sh"

TRACING=/sys/kernel/tracing

# The same functions and tracepoint, through ftrace's own tracer.
traced() {
	printf '%s\n' pio_copy 'seg_pio_copy_*' 'process_receive_*' \
		hfi1_ipoib_ib_rcv >$TRACING/set_ftrace_filter
	echo function >$TRACING/current_tracer
	echo 1 >$TRACING/events/hfi1_tx/hfi1_sdma_descriptor/enable
	"$@"
	echo 0 >$TRACING/events/hfi1_tx/hfi1_sdma_descriptor/enable
	grep -q hfi1_ipoib_ib_rcv $TRACING/trace
	echo nop >$TRACING/current_tracer
}

churn_and_careless() {
	noted misuse churn $((8 * SCALE))
	noted misuse careless $((1000 * SCALE))
	traced noted misuse churn $((4 * SCALE))
	misuse hotplug $((1 + SCALE / 5))
}

churn_and_reload() {
	noted misuse churn $((8 * SCALE))
	misuse reload $((4 * SCALE))
	noted echo "$((4 * SCALE)) loads"
}

set_online() {
	echo "$1" | tee /sys/devices/system/cpu/cpu[1-9]*/online >/dev/null
}

# The cable delivers packets in the middle of the receiver's own sends.
one_cpu() {
	local before nested

	before=$(path_count hfi1_1 pio-nested)
	set_online 0
	lab cable hold from=0 opcode=4
	"$LIB/exchange" -n $((10 * SCALE)) rc-send:200
	lab cable clear
	set_online 1
	nested=$(($(path_count hfi1_1 pio-nested) - before))
	noted echo "$nested nested sends"
	# A real-time kernel takes packets in a thread, which waits for the send.
	[ $nested -gt 0 ] || [ -e /sys/kernel/realtime ]
}

check "traffic is intact while hooks and the module come and go" \
	with_traffic churn_and_reload
check "a capture stays exact beside careless readers, a tracer and CPU hotplug" \
	witnessed with_traffic churn_and_careless
if [ "$SCALE" -gt 1 ]; then
	check "a capture stays exact with senders and interrupts on one CPU" \
		witnessed one_cpu
	check "a wrong layout harms nothing" \
		with_traffic noted misuse layouts $((19 + SCALE))
fi
finish_with_debug_checks
