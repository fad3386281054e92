#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A capture that cannot start says why in one line, and harms no file.
# shellcheck disable=SC2317,SC2016 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap

old=$TMP/old.erf
chmod 777 "$TMP"

# refused PATTERN COMMAND...: "-w FILE" is added.
refused() {
	echo precious >"$old"
	chmod 666 "$old"
	fails 1 "$@" -w "$old"
	same "$(wc -l <"$TMP/.fails")" 1
	same "$(<"$old")" precious
}

no_module() {
	rmmod opasnc_tap
	"$OPASNC" -D | grep hfi1_1
	fails 1 'insmod opasnc_tap.ko' "$OPASNC" --status
	refused 'insmod opasnc_tap.ko' "$OPASNC" -i hfi1_0
}

unwritable() {
	fails 1 "$TMP/none/x.erf: No such file" "$OPASNC" -i hfi1_0 -w "$TMP/none/x.erf"
	same "$(wc -l <"$TMP/.fails")" 1
}

without_rawio() {
	rmmod opasnc_tap
	insmod "$OPASNC_MODULE"
	setpriv --bounding-set -sys_rawio "$OPASNC" -i hfi1_0 -B 2048 --duration 0.1 \
		-w /dev/null 2>"$TMP/err"
	same "$(grep -c 'MPI jobs' "$TMP/err")" 0
	grep '^listening on hfi1_0' "$TMP/err"
}

check "no module" no_module
need_tap
check "no device node" refused 'no /dev/opasnc .*container' \
	unshare -m sh -c 'mount -t tmpfs none /dev && exec "$@"' - "$OPASNC" -i hfi1_0
check "no privilege" refused 'CAP_NET_RAW.*root' \
	setpriv --bounding-set -net_raw "$OPASNC" -i hfi1_0
check "an unknown adapter" refused 'eth0: no such adapter.*hfi1_0, hfi1_1' \
	"$OPASNC" -i eth0
check "a buffer that would squeeze the node" refused 'half of the available memory' \
	"$OPASNC" -i hfi1_0 -B 8000000
check "a CPU that is not there" refused 'CPU 99 is not online' \
	"$OPASNC" -i hfi1_0 -B 2048 --poll-cpu 99
check "a layout file that is none" refused 'not BTF' \
	"$OPASNC" -i hfi1_0 --layout "$0"
check "a layout file that is missing" refused 'none.btf: No such file' \
	"$OPASNC" -i hfi1_0 --layout "$TMP/none.btf"
check "an unwritable path" unwritable
check "without CAP_SYS_RAWIO it captures, and leaves nothing out" without_rawio
finish
