#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The clock, the link and the driver change under a capture. This comes last.
# shellcheck disable=SC2317 source=common.sh
. "$(dirname "$0")/common.sh"

DRIVER=/sys/bus/pci/drivers/hfi1
SECOND=0000:00:02.0

ask() {
	ping -qc1 -W60 10.0.0.2
}

steps_noted() {
	[ "$(grep -c 'wall clock stepped' "$TMP/c.out")" -ge "$1" ]
}

# It starts in 1970. Packet times must rise, and stay within that hour.
clock_stepped() {
	local now steps=0 time

	now=$(date +%s)
	date -s "@$(($(cut -d. -f1 /proc/uptime) + 100000))"
	start c -i hfi1_0 -l -tt
	for time in "$now" $((now - 86400)) "$now"; do
		ask
		date -s "@$time"
		wait_for 60 steps_noted $((++steps))
	done
	ask
	capture_stop c
	cut -d' ' -f1 "$TMP/c.out" >"$TMP/times"
	sort -cn "$TMP/times"
	awk 'NR == 1 { first = $1 } END { exit !(NR >= 8 && $1 < first + 3600) }' \
		"$TMP/times"
}

ftrace_disabled() {
	local switch=/proc/sys/kernel/ftrace_enabled

	start c -i hfi1_0 -w /dev/null
	fails 1 busy tee $switch <<<0
	capture_stop c
	echo 0 >$switch
	fails 1 ftrace_enabled "$OPASNC" -i hfi1_0 -w /dev/null || :
	echo 1 >$switch
	grep ftrace_enabled "$TMP/.fails"
	misuse blocks
}

bounce() {
	opaportconfig -h 2 bounce
	lab wait active
	wait_for 120 ask
}

link_bounced() {
	local careless

	start c -i any -w "$TMP/c.erf"
	misuse careless $((100 * SCALE)) &
	careless=$!
	with_pings bounce
	wait $careless
	capture_stop c
	file_is_whole c
	witnessed checked_round
}

# hfi1 frees its table of QPs before it stops receiving, so a packet that comes
# late crashes it, tap or no tap. An open verbs device holds the removal up
# between the tap's part and that, which gives time to cut the cable.
unbind() {
	local verbs=("$DRIVER/$SECOND"/infiniband_verbs/*)

	{
		tee $DRIVER/unbind <<<$SECOND 8<&- &
		fails 1 'hfi1_1 went away' capture_wait goes
		lab cable drop
	} 8<"/dev/infiniband/${verbs[0]##*/}"
	wait $!
	lab cable clear
}

# The other adapter's capture must not notice.
unbound() {
	start stays -i hfi1_0 -w "$TMP/stays.erf"
	start goes -i any -w "$TMP/goes.erf"
	ask
	with_pings unbind
	file_is_whole goes
	echo $SECOND >$DRIVER/bind
	lab wait active
	lab ipoib up
	capture_stop stays
	file_is_whole stays
}

# That would also hold the driver, so here packets are only sent.
unloaded() {
	start c -i any -w "$TMP/c.erf"
	ask
	lab cable drop
	with_pings lab driver unload
	lab cable clear
	fails 1 'went away' capture_wait c
	file_is_whole c
	lab driver load
	lab wait init
	fabric_up
	lab ipoib up
	witnessed checked_round
}

locked_down() {
	busybox mount -t securityfs security /sys/kernel/security
	misuse lockdown
}

check "packet times ignore steps of the wall clock, which are noted" clock_stepped
check "ftrace cannot be turned off under a capture" ftrace_disabled
if [ "$SCALE" -gt 1 ]; then
	check "the link bounces under careless readers" link_bounced
	check "an adapter is unbound, and bound again" unbound
	check "hfi1 is unloaded, and loaded again" unloaded
fi
if [ -d /sys/kernel/security ]; then
	check "under lockdown it captures, but takes no layout" locked_down
fi
finish_with_debug_checks
