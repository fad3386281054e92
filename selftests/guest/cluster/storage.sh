#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's own NFS and NVMe over Fabrics: healthy, with a frozen server, on a
# lossy cable and with a full disk. after-storage.sh judges the captures.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
fabric_up
mkdir "$LAB_OUT/storage"
cd "$LAB_OUT/storage" || exit
yes SECRETDATA | head -c 262144 >"$TMP/data"

# put FILE SIZE COUNT [OPERAND...], and get likewise: one request for each block.
put() {
	dd if="$TMP/data" of="$1" bs="$2" count="$3" oflag=direct status=none "${@:4}"
}

get() {
	dd if="$1" of=/dev/null bs="$2" count="$3" iflag=direct status=none
}

start() {
	capture_start "$1" -B 8192 -w "$TMP/$1.erf" "${@:2}"
}

stop() {
	local name

	for name; do
		capture_stop "$name"
		cp "$TMP/$name.erf" .
	done
}

use_nfs() {
	local dir=/mnt/nfs$1/SECRETDIR$1

	storage mount "$1"
	mkdir "$dir"
	put "$dir/SECRETBIG" 128k 2
	put "$dir/SECRETSMALL" 1000 3
	get "$dir/SECRETBIG" 128k 2
	get "$dir/SECRETSMALL" 64k 1
	fails 1 'No such file' cat "$dir/SECRETMISSING"
	fails 1 'not empty' rmdir "$dir"
	mv "$dir/SECRETSMALL" "$dir/SECRETNEW"
	rm -r "$dir"
}

healthy() {
	start whole -i hfi1_1
	start headers -i hfi1_1 --headers
	start masked -i hfi1_1 --mask
	start filtered -i hfi1_1 nfs
	use_nfs 3
	use_nfs 4.2
	storage connect
	put /dev/nvme0n1 4k 5
	put /dev/nvme0n1 128k 2
	get /dev/nvme0n1 64k 4
	sleep 2.1 # for whatever is outstanding to become overdue
	cp /proc/self/mountstats .
	stop whole headers masked filtered
}

# From here on, a capture begins long after the mount.
frozen() {
	local writer writers=()

	trap 'storage thaw 2>/dev/null || :; jobs -p | xargs -r kill -KILL 2>/dev/null || :' EXIT
	start frozen -i any --headers
	start held -i hfi1_1 --headers
	capture_start recorder -i hfi1_1 -B 8192 --headers --trigger-slow 2.5s \
		--triggers 1 --after 0.5s -w "$TMP/caught/event.erf"
	storage freeze
	mkdir /mnt/nfs3/folder &
	writers+=($!)
	put /mnt/nfs4.2/late 64k 1 &
	writers+=($!)
	put /dev/nvme0n1 64k 1 &
	writers+=($!)
	capture_wait recorder
	sleep 1
	stop held
	storage thaw
	for writer in "${writers[@]}"; do
		wait "$writer"
	done
	stop frozen
	cp "$TMP"/caught/*.erf caught.erf
	cp "$TMP/recorder.err" caught.txt
}

lossy() {
	trap 'lab cable clear; jobs -p | xargs -r kill -KILL 2>/dev/null || :' EXIT
	start lossy -i any --headers
	lab cable drop from=1 opcode=0xd count=1
	put /mnt/nfs4.2/late 64k 3
	lab cable drop from=0 opcode=0x17 count=1
	get /mnt/nfs4.2/late 64k 3
	lab cable drop from=0 opcode=7 count=1
	get /dev/nvme0n1 64k 3
	lab cable drop from=1 opcode=4 count=2
	put /dev/nvme0n1 4k 3
	stop lossy
}

full() {
	start full -i hfi1_1 --mask
	fallocate -l 100M /srv/disk/filler || :
	fails 1 'No space' put /mnt/nfs3/full 256k 1
	fails 1 'error writing' put /dev/nvme0n1 256k 1 seek=20
	stop full
}

mkdir "$TMP/caught"
check "start an NFS server and an NVMe target" storage serve
check "capture healthy storage" healthy
check "capture a frozen server, and catch it with the flight recorder" frozen
check "capture storage on a lossy cable" lossy
check "capture a full disk" full
finish
