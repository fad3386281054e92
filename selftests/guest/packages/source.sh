#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# git clone, make and make install, with no docutils.
# shellcheck disable=SC2317 source=node.sh
. "$(dirname "$0")/node.sh"

installs() {
	mount --bind /bin/false /usr/bin/python3
	git clone -q "file://$PARCEL/opasnc.git"
	export CFLAGS=-O0 KCFLAGS=-g0 # less work for the emulator
	make -s -C opasnc -j"$(nproc)"
	make -s -C opasnc install
	man -w opasnc-capture | grep ^/usr/local/
}

uninstalls() {
	make -s -C opasnc uninstall
	nothing_left
}

check "a clone builds and installs" installs
check "a capture loads the module, and equals the wire log" captures
check "make uninstall leaves nothing" uninstalls
finish
