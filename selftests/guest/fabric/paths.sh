#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The paths of 9B packets: sizes, IPoIB, damage and congestion.

# shellcheck source=selftests/guest/fabric/fabric.sh
. "$(dirname "$0")/fabric.sh"

rhf=opa.snc.rhf
# An odd step ends at every place in a block of the chip's. "make test-kernels"
# also runs with a step of 1.
step=${STEP:-61}

iommu_is_as_asked() {
	local type=/sys/class/infiniband/hfi1_0/device/iommu_group/type

	case $(</proc/cmdline) in
	*iommu=pt*) same "$(<$type)" identity ;;
	*intel_iommu=on*) grep ^DMA $type ;;
	*) [ ! -e $type ] ;;
	esac
}

sizes() {
	begin
	exchange rc-send:0-300 "rc-write:301-8192/$step" {rc,uc}-send:8189-8197 \
		ud-send:0-70 ud-send:8189-8192 rc-read:1-20000/997 \
		uc-write:1-20000/997
	end
	equal
	took rx-verbs pio pio-segmented sdma
	same "$(verdict 0 cut)" 0
}

# With more pieces than descriptors, the driver copies the last ones together.
many_pieces() {
	begin
	exchange -p 96 {rc,ud}-send:90-250/9 {rc-write,uc-send}:96-20000/1999
	exchange -p 31 {rc,ud}-send:31-8192/907 rc-read:9001
	end
	equal
	took pio-segmented sdma
}

grh() {
	begin
	exchange -g 0 {rc-send,uc-write,ud-send,rc-read,multicast-send}:0-4000/199
	end
	equal
	shows 'opa.grh && opa.bth.opcode == '{0x04,0x10,0x11,0x2a,0x64} \
		'opa.grh && opa.9b.dlid == 0xc123'
}

ipoib_up() {
	lab ipoib up "$@"
	echo 0 0 >/proc/sys/net/ipv4/ping_group_range
}

ipoib_datagrams() {
	begin
	ipoib_up
	echoes 28 10236 "$step"
	echoes 10229 10240 1
	# The peer has not had to ask for an address yet, which is a multicast.
	ip netns exec peer sh -ec 'ip neighbour flush all; ping -c 1 10.0.0.1'
	lab ipoib down
	end
	equal
	took rx-ipoib rx-verbs sdma
	shows 'opa.snc.direction == '{0,1}' && '{'frame.len == 10288','opa.9b.dlid >= 0xc000'}
}

# Debian's kernels lack opa_vnic; Enterprise Linux has it. The driver deadlocks
# or receives nothing unless IPoIB is up, and it drops what the model delivers,
# so the datagrams go one way.
virtual_ethernet() {
	local unit size

	modprobe -q opa_vnic || return "$KSFT_SKIP"
	begin
	ipoib_up
	for unit in 0 1; do
		vnic $((unit + 1))
		ip address add 10.1.$unit.1/24 dev veth$unit
		ip link set veth$unit mtu 9000 up
		ip neighbour add 10.1.$unit.2 dev veth$unit lladdr 2:0:0:$((2 - unit)):0:0
	done
	for unit in 0 1; do
		for size in {1..24} 1472 4099 8972; do
			dd if=/dev/urandom bs="$size" count=1 status=none >/dev/udp/10.1.$unit.2/9
		done
	done
	ip link set veth0 down
	ip link set veth1 down
	rmmod opa_vnic
	lab ipoib down
	end
	equal
	took rx-vnic sdma
	shows 'opa.snc.rhf.rcvtype == 4 && frame[24] == 78 && frame.cap_len > 9000'
}

ipoib_connected() {
	begin
	ipoib_up connected
	echoes 28 65000 3001
	lab ipoib down
	end
	equal
	took rx-verbs pio sdma
	shows 'opa.bth.opcode == '{0,1,2,4}
}

# Each rule hits one packet in each direction. Sound ones follow, which a tap
# that believed a false length would read into.
errors() {
	local rule skip=0 rules=(corrupt 'icrc type=3' 'length claim=16380'
		'length claim=8 type=3' ecc tid dc dc-uncorrectable kdeth-length
		'error type=3 rte=5' 'error type=6')

	begin
	for rule in "${rules[@]}"; do
		# shellcheck disable=SC2086
		cable $rule opcode=0x24 skip=$((skip += 4)) count=2
	done
	cable corrupt opcode=1 every=7 count=4
	exchange -m 3 -n 30 uc-send:501 rc-send:4000
	end
	equal
	took rx-verbs rx-error rx-invalid
	shows "$rhf."{icrc,len,ecc,tid,dc,dcunc,khdrlen}'err == 1' \
		"$rhf.pktlen == 4095 && frame.cap_len == 36" \
		"$rhf.pktlen == 2 && frame.cap_len == 36" \
		"$rhf.rcvtypeerr == 5" 'opa.aeth.syndrome == 0x60'
}

# These reach the handlers from IPoIB's poll, not from the receive interrupt.
# Byte 29 is the prefix of the QP, which tshark leaves out of a damaged packet.
ipoib_errors() {
	begin
	ipoib_up
	cable length claim=16380 opcode=0x64 skip=1 every=5
	cable icrc type=3 opcode=0x64 every=7
	ping -qc 30 -i 0.01 -W 0.1 -s 1001 10.0.0.2
	cable_clear
	lab ipoib down
	end
	equal
	took rx-ipoib rx-error
	shows "$rhf.lenerr == 1 && frame[29] == 81"
}

congestion() {
	begin
	cable fecn opcode=0x04
	cable fecn opcode=0x10
	cable fecn opcode=0x24
	exchange -n 4 rc-send:100 rc-read:100 uc-send:100
	end
	equal
	took pio
	shows 'opa.snc.direction == '{0,1}' && opa.bth.opcode == 0x80' \
		'opa.bth.opcode == 0x11 && opa.bth.bcn == 1' 'opa.bth.fcn == 1'
}

# The cable keeps a packet until its receiver is halfway through a send.
nested_acks() {
	local irq

	while IFS=: read -r irq _; do
		echo 0 >"/proc/irq/${irq// /}/smp_affinity_list"
	done < <(grep kctxt /proc/interrupts)
	begin
	cable hold opcode=4
	taskset -c 0 exchange -p 4 rc-send:150-250
	end
	cable_clear
	equal
	# A real-time kernel takes packets in a thread, which waits for the send.
	[ -e /sys/kernel/realtime ] || took pio-nested
}

make_persistent_memory() {
	local devices=/sys/bus/nd/devices

	modprobe -a nd_e820 dax_pmem device_dax
	wait_for 30 test -e $devices/dax0.0
	echo 4096 >$devices/dax0.0/align
	echo 6f70612d-6c61-4220-8000-000000000001 >$devices/dax0.0/uuid
	echo ram >$devices/dax0.0/mode
	echo namespace0.0 >$devices/dax0.0/namespace
	echo dax0.0 >/sys/bus/nd/drivers/dax_pmem/bind
	wait_for 30 test -c /dev/dax0.0
}

# Like a GPU's memory, it has pages but is not the kernel's RAM.
not_ram() {
	# A real-time kernel has no device DAX.
	modprobe -nq device_dax || return "$KSFT_SKIP"
	make_persistent_memory
	begin
	exchange -f /dev/dax0.0 -n 5 ud-send:5000
	end
	equal -c
	same "$(verdict 0 cut) $(verdict 1 cut)" '5 5'
	shows 'opa.snc.direction == 0 && frame.len > 5000 && frame.cap_len < 64' \
		'opa.snc.direction == 1 && frame.cap_len > 5000'
}

check "the IOMMU is in the mode that was asked for" iommu_is_as_asked
check "RC, UC and UD, of small, odd and full sizes" sizes
check "messages of many pieces" many_pieces
check "packets with a GRH, and multicast" grh
check "IPoIB datagrams up to 10 KiB" ipoib_datagrams
check "IPoIB in connected mode" ipoib_connected
check "virtual Ethernet" virtual_ethernet
check "receive errors of each kind" errors
check "receive errors on IPoIB's own contexts" ipoib_errors
check "congestion marks and notifications" congestion
check "an ACK inside a segmented send" nested_acks
check "a payload that is not in RAM is left out" not_ram
finish
