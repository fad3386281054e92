#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Other builds of the driver, and another chip: the tap is right or it refuses.
# This is the one test that runs a changed driver. See "drivers" and "misfits".

# shellcheck source=selftests/guest/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

drivers=$(dirname "$0")/drivers.d
misfits=$(dirname "$0")/misfits.d
[ "$(modinfo -F vermagic "$drivers/moved.ko" | cut -d' ' -f1)" = "$(uname -r)" ] ||
	skip_all "the drivers are built for another kernel"

insert() {
	[ ! -d /sys/module/hfi1 ] || lab driver unload
	LAB_HFI1_ARGS=${*:2} lab driver insert "$drivers/$1.ko"
}

bring_up() {
	insert "$@" && lab wait init && lab sm start && lab wait active && return
	ktap_exit_fail_msg "$1.ko did not come up"
}

all_paths() {
	exchange -n 3 rc-send:100 ud-send:3000 rc-write:20000
}

# captures [OPTION...]
# shellcheck disable=SC2120
captures() {
	begin "$@"
	all_paths
	end
	equal
	took rx-verbs pio pio-segmented sdma
}

# The tap reads user contexts' queues through offsets that are not built in.
# shellcheck disable=SC2120
captures_user_queues() {
	begin "$@"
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

# A packet with no payload to check is read through the layout all the same.
far_pointer() {
	local file

	for file in "$misfits"/ebuf-????*.btf; do
		begin --layout "$file"
		cable icrc count=2
		all_paths
		fails 1 hfi1_packet.ebuf capture_wait both
		cat "$TMP/both.err" >>"$TMP/reasons"
	done
	grep 'ebuf lies outside memory' "$TMP/reasons"
}

# What jobs receive is left out, aloud, and the rest is captured.
leaves_jobs_out() {
	captures
	grep "cannot capture what MPI jobs receive: .*$1" "$TMP/both.err"
	begin
	traffic psm2 1000 3
	end
	same "$(path_count hfi1_0 rx-user) $(path_count hfi1_1 rx-user)" '0 0'
	fails 1 "$1" "$OPASNC" -i hfi1_0 --backlog -w "$TMP/none.erf"
}

records_no_sdma() {
	ends 'the SDMA tracepoint is not given what is in the ring'
	same "$(path_count hfi1_0 sdma) $(path_count hfi1_1 sdma)" '0 0'
}

with_ahg() {
	printf '%#x' $(($(</sys/module/hfi1/parameters/cap_mask) | 4)) \
		>/sys/module/hfi1/parameters/cap_mask
	begin
	exchange -m 4 {rc,uc}-write:30001
	end
	equal
	took sdma-ahg-{store,update}
}

# This lasts until the guest ends.
locked_down() {
	busybox mount -t securityfs security /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	captures_user_queues
	captures_running_job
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

bring_up vendor
check "a tracepoint that passes a pointer is followed" captures
check "so are its descriptors of header updates" with_ahg
check "user queues that have moved are found" captures_user_queues
check "so are those of a running job" captures_running_job
check "another build's layout is refused by the chip" \
	fails 1 'does not lead to the header queues' \
	"$OPASNC" -i hfi1_0 --layout "$drivers/moved.btf" -w "$TMP/none.erf"

bring_up eager
reload_tap
check "eager buffers of an unknown shape are left alone" \
	leaves_jobs_out 'eager buffers in an unknown way'

for driver in swapped-{words,array}; do
	bring_up "$driver"
	reload_tap
	check "a tracepoint with $driver ends the capture" records_no_sdma
done

bring_up stock-bare rcv_intr_timeout=0 rcv_intr_count=1 rcv_intr_dynamic=0 \
	hdrq_entsize=16 rcvhdrcnt=4096 eager_buffer_size=524288
check "the stock driver needs no description" captures
check "a running job is found with rcv_intr_timeout=0 and other sizes" \
	captures_running_job
check "a pointer beyond memory ends the capture" far_pointer
for misfit in ebuf-{8,16}:hfi1_packet.ebuf rcd{,_dd}-16:hfi1_packet.rcd \
	rhf_addr-48:hfi1_packet.r rsize-106:hfi1_packet.rsize \
	sde_dd-{8,next}:sdma_engine.dd {sc-{8,next},sc_dd-8}:pio_buf.sc; do
	check "a layout file with ${misfit%:*} ends the capture" \
		ends "${misfit#*:}" --layout "$misfits/${misfit%:*}.btf"
done
check "a layout that failed is forgotten" captures

insert no-function
check "a missing function is named" refuses 'no function seg_pio_copy_mid'
insert no-tracepoint
check "a missing tracepoint is named" refuses 'no tracepoint hfi1_sdma_descriptor'
insert six-arguments
check "a tracepoint of another form is named" refuses 'has 6 arguments'
check "an unknown chip is named" unknown_chip

lab identify 1 8086 24f0
lab driver unload
lab driver load && lab wait init && lab sm start && lab wait active
modprobe ib_cm
check "under lockdown, what jobs receive is captured" locked_down
finish
