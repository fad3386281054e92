#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What Wireshark makes of the captures that the guest left.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
cd "$LAB_OUT" || exit 1

from_pipe() {
	tshark -i - -T fields -e frame.interface_name -e opa.mad.attributeid \
		<extcap.pcapng | grep ':hfi1_0.0x0011$'
}

check "every rotated file opens, the empty ones too" capinfos -c rotated/*
check "tshark captures from the extcap's stream" from_pipe
finish
