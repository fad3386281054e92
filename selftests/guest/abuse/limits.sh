#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the module refuses, and what it keeps to itself.
# shellcheck disable=SC2317 source=common.sh
. "$(dirname "$0")/common.sh"

charged() {
	busybox mount -t cgroup2 cgroup /sys/fs/cgroup
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	misuse cgroup
}

nothing_stale() {
	local status=0

	grep -qw init_on_alloc=0 /proc/cmdline
	misuse stale $((2 * SCALE)) || status=$?
	lab cable clear
	[ "$(lab cable hits | wc -l)" -gt 10 ]
	return $status
}

# As root in a container that has its own processes.
hidden_from_container() {
	start c -i hfi1_0 -w /dev/null
	"$OPASNC" --status | grep opasnc-capture
	unshare --pid --fork "$OPASNC" --status >"$TMP/status"
	capture_stop c
	same "$(grep -c opasnc-capture "$TMP/status")" 0
}

failing_allocations() {
	local setting

	for setting in fail{slab,_page_alloc}/{ignore-gfp-wait,verbose} \
		fail_page_alloc/{min-order,ignore-gfp-highmem} fail_usercopy/verbose; do
		echo 0 >"$DEBUG/$setting"
	done
	noted misuse no-memory
	misuse captures
}

check "sizes at their edges and calls out of turn" misuse arguments
check "filters that reach too far are refused" misuse filters
check "blocks given back twice, or never taken" misuse blocks
check "the number of captures is limited" misuse captures
check "a ring cannot be written" misuse protection
check "a mapping may be split, moved and copied" misuse mappings
check "a mapping that outlives its file holds the module" misuse pinned
check "a stalled reader adds loss, and recovers" misuse stall 100
check "no wake-up is lost" misuse wakeups $((10 * SCALE))
check "a ring is charged to its owner's cgroup" charged
check "a ring holds no stale or excluded byte" nothing_stale
check "a user, and root of a user namespace, get nothing" misuse stranger
check "descriptors passed to a user start and show nothing" misuse passed
check "each capability is needed for its own part" misuse capabilities
check "a container does not see the node's captures" hidden_from_container
if [ -d $DEBUG/failslab ]; then
	check "every allocation fails once" failing_allocations
fi
finish_with_debug_checks
