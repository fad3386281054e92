#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The two .deb files, with DKMS building the module.
# shellcheck disable=SC2317 source=node.sh
. "$(dirname "$0")/node.sh"

installs() {
	dpkg -i "$PARCEL"/dkms_*.deb
	dpkg -i "$PARCEL"/opasnc{,-dkms}_*.deb
	dkms status opasnc | grep "$(uname -r).*: installed"
}

purges() {
	dpkg -P opasnc opasnc-dkms dkms
	nothing_left
}

check "the two packages install, and DKMS builds the module" installs
check "a capture loads the module, and equals the wire log" captures
check "purging them leaves nothing" purges
finish
