#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The fuzzers' seeds, and each input that once found a fault.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
shopt -s nullglob

check "the seeds are made" ./seeds.py "$TMP"
for target in files print report expression rules storage; do
	check "$target" env FUZZ_TARGET=$target "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0" \
		./replay "$TMP/$target"/* found/"$target"-*
done
finish
