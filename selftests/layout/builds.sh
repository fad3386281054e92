#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Other builds of the driver, and another chip: the tap is right or it refuses.
# This is the one test that runs a changed driver. See "drivers" and "misfits".

# shellcheck source=selftests/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

drivers=$(dirname "$0")/drivers.d
misfits=$(dirname "$0")/misfits.d
[ "$(modinfo -F vermagic "$drivers/moved.ko" | cut -d' ' -f1)" = "$(uname -r)" ] ||
	skip_all "the drivers are built for another kernel"

insert() {
	[ ! -d /sys/module/hfi1 ] || lab driver unload
	lab driver insert "$drivers/$1.ko"
}

bring_up() {
	insert "$1" && lab wait init && lab sm start && lab wait active && return
	ktap_exit_fail_msg "$1.ko did not come up"
}

all_paths() {
	exchange -n 3 rc-send:100 ud-send:3000 rc-write:20000
}

# captures [OPTION...]
captures() {
	begin "$@"
	all_paths
	end
	equal
	took rx-verbs pio pio-segmented sdma
}

# The tap reads user contexts' queues through offsets that are not built in.
captures_user_queues() {
	begin
	traffic psm2 1000 3
	end
	equal -p
	took rx-user
}

# ends PATTERN [OPTION...]: the first packet of a path that does not fit ends
# the capture, and what it has recorded until then is true.
ends() {
	local status=0

	begin "${@:2}"
	all_paths
	wait_for 30 grep -q "not laid out as expected: $1" "$TMP/both.err"
	capture_wait both || status=$?
	same $status 1
	wire_end
	compare 0 -m
	compare 1 -m
}

# refuses PATTERN [ADAPTER]
refuses() {
	fails 1 "$1" "$OPASNC" -i "${2:-hfi1_0}" -w "$TMP/none.erf"
	[ ! -e "$TMP/none.erf" ]
	"$OPASNC" --status | grep -E "$1"
}

# The stock driver takes any chip that it is told to.
unknown_chip() {
	insert stock-bare
	lab identify 1 434e 0001
	echo 434e 0001 >/sys/bus/pci/drivers/hfi1/new_id
	refuses 'chip 434e:0001 under hfi1' hfi1_1
	capture_start known -i hfi1_0 -w "$TMP/known.erf"
	capture_stop known
}

bring_up moved
check "moved structures, with BTF" captures
check "moved user queues, with BTF" captures_user_queues

bring_up moved-bare
check "moved structures, with no description, end the capture" ends ''
check "moved structures, with a layout file" captures --layout "$drivers/moved.btf"
check "moved user queues, with a layout file" captures_user_queues
check "the layout lasts while the driver does" captures

bring_up stock-bare
check "the stock driver needs no description" captures
for misfit in ebuf-{8,16}:hfi1_packet.ebuf rcd{,_dd}-16:hfi1_packet.rcd \
	rhf_addr-48:hfi1_packet.r rsize-106:hfi1_packet.rsize \
	sde_dd-8:sdma_engine.dd sc{,_dd}-8:pio_buf.sc; do
	check "a layout file with ${misfit%:*} ends the capture" \
		ends "${misfit#*:}" --layout "$misfits/${misfit%:*}.btf"
done
check "a layout that failed is forgotten" captures

insert no-function
check "a missing function is named" refuses 'no function seg_pio_copy_mid'
insert no-tracepoint
check "a missing tracepoint is named" refuses 'no tracepoint hfi1_sdma_descriptor'
check "an unknown chip is named" unknown_chip
finish
