#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# hfi1 comes and goes with a single adapter, in a guest that has no driver yet.
# With two, unloading it uses freed names of counters, and KASAN reports nothing
# after its first report.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
modprobe ib_core
need_tap

OVERRIDE=/sys/bus/pci/devices/0000:00:02.0/driver_override

reloads() {
	echo none >$OVERRIDE
	for _ in 1 2 3; do
		lab driver load
		capture_start c -B 1024 -i any -w "$TMP/c.erf"
		lab driver unload
		fails 1 'hfi1_0 went away' capture_wait c
		same "$("$OPASNC" -r "$TMP/c.erf" --count)" 0
	done
}

check "hfi1 is unloaded in mid-capture, and hooked afresh" reloads
echo >$OVERRIDE
finish
