#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random bits show a misplaced field, where real traffic would have zeros.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

./corpus.py whole "$TMP/all.erf"
check "fields print and filter as in Wireshark" \
	"$LIB/wireshark.py" "$TMP/all.erf" 265
finish
