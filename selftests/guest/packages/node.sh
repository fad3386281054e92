# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Make the guest a node that has never seen opasnc, with its kernel's headers
# installed and the checkout out of sight. A test sources this in place of
# lib.sh, and is run again from a copy, in a mount namespace of its own.

NODE=/run/node
PARCEL=$NODE/packages/parcel

# The lab shares the modules read-only, and depmod would be slow to read all.
node_modules() {
	mkdir "$NODE/modules"
	(cd /lib/modules && cp --parents "$(uname -r)"/modules.{builtin*,order} \
		"$(uname -r)/kernel/drivers/infiniband/core/ib_core.ko" "$NODE/modules")
	ln -s "$(<"$PARCEL/kdir")" "$NODE/modules/$(uname -r)/build"
	mount --bind "$NODE/modules" /lib/modules
	depmod
}

# dpkg knows the host's packages, but not their files: reading those lists, and
# running their triggers, would take minutes.
node_dpkg() {
	mkdir -p "$NODE"/dpkg/{info,updates}
	cp /var/lib/dpkg/status "$NODE/dpkg"
	echo 1 >"$NODE/dpkg/info/format"
	(cd /var/lib/dpkg/info && echo ./*.list) | (cd "$NODE/dpkg/info" && xargs touch)
	mount --bind "$NODE/dpkg" /var/lib/dpkg
}

node_enter() {
	mkdir -p "$NODE"/{logs,home}
	cp -r "$(dirname "$0")"/../{lib,kselftest,packages} \
		"$OPASNC_TOP/selftests/lab/guest" "$NODE"
	node_modules
	node_dpkg
	mount --bind "$LAB_OUT" "$NODE/logs"
	mount -t tmpfs hidden "$OPASNC_TOP"
	cd "$NODE/home" || exit
	export PATH=$NODE/guest/bin:$PATH LAB_OUT=$NODE/logs LAB_WIRE=$NODE/logs
	unset OPASNC OPASNC_MODULE OPASNC_TOP
	exec "$NODE/packages/${0##*/}"
}

if [ -z "${OPASNC_LAB:-}" ]; then
	echo "1..0 # SKIP this installs packages, which is for the lab alone"
	exit 4
elif [ -n "${OPASNC_TOP:-}" ]; then
	[ -n "${NODE_UNSHARED:-}" ] || NODE_UNSHARED=1 exec unshare --mount "$0"
	mkdir -p "$NODE"
	mount -t tmpfs node "$NODE"
	node_enter
fi

# shellcheck source=../lib/lib.sh
. "$NODE/lib/lib.sh"

# With no insmod, and no modprobe.
captures() {
	[ ! -d /sys/module/opasnc_tap ]
	wire_quiet
	capture_start c -i hfi1_0 -w out.erf
	wire_begin
	opasaquery -h 2 >/dev/null
	traffic ib_write_bw -n 5 -s 65536 >/dev/null
	wire_end
	capture_stop c
	lab sm resume
	rmmod opasnc_tap
	wire_equal 0 out.erf
	[ "$(capture_count c captured)" -gt 80 ]
}

nothing_left() {
	same "$(find /lib/modules/ /usr/{,local/}bin -name 'opasnc*')" ''
	same "$(find /usr/src -maxdepth 1 -name 'opasnc*')" ''
	fails 1 'not found' modinfo opasnc_tap
}

prebuilt_deb() {
	dpkg -i "$PARCEL"/opasnc{_,-modules-}*.deb
}
