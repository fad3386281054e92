#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The figures that watch.sh left, against the wire log.
# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
[ -e "$LAB_OUT/watched" ] || skip_all "watch.sh did not run"

check "the rows, the unseen and the metrics add up to the wire log" \
	python3 "$(dirname "$0")/rates.py" "$LAB_OUT"
finish
