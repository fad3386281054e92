#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel that takes only signed modules.
# shellcheck disable=SC2317 source=node.sh
. "$(dirname "$0")/node.sh"

# refused TEXT: the message has it, and names a section that was installed.
refused() {
	fails 1 "$1.*\"Secure Boot\"" opasnc-capture -i hfi1_0 -w out.erf
	grep -x 'Secure Boot' /usr/share/doc/opasnc/install.rst
	[ ! -e out.erf ]
}

not_installed() {
	dpkg -i "$PARCEL"/opasnc_*.deb
	fails 1 'install it for this kernel' opasnc-capture -i hfi1_0 -w out.erf
}

# As a signed module would find the kernel under Secure Boot.
loaded_then_locked() {
	prebuilt_deb
	modprobe opasnc_tap
	mount -t securityfs security /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	opasnc-check -i hfi1_0 opasaquery -h 2
	rmmod opasnc_tap
}

enforced() {
	echo 1 >/sys/module/module/parameters/sig_enforce
	refused 'for its signature'
}

check "with no module, the tool says to install one" not_installed
check "a module that is loaded captures under lockdown" loaded_then_locked
check "lockdown refuses it unsigned, and the tool says why" refused signature
check "so does module.sig_enforce" enforced
finish
