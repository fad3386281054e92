# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the scripts that measure share. run gives them:
#
#   BENCH          a folder for their results, with the programs in bin/
#   BENCH_CASES    the cases to measure
#   BENCH_PEERS    empty if the peers are to be left out
#   BENCH_PACKETS  the size of a native case

set -euo pipefail
shopt -s inherit_errexit

die() {
	echo "bench: $*" >&2
	exit 1
}

wanted() {
	[[ " $BENCH_CASES " == *" $1 "* ]]
}

# result CASE WHO FIGURE [NOTE]: WHO is "ours" or a peer. FIGURE may be a sum.
result() {
	local figure

	figure=$(awk "BEGIN { printf \"%.6g\", $3 }")
	printf '%s\t%s\t%s\t%s\n' "$1" "$2" "$figure" "${4:-}" >>"$BENCH/results"
	echo "bench: $1: $2 $figure ${4:-}" >&2
}

# arrived WHO GOT WANTED
arrived() {
	[ "$2" = "$3" ] || die "$1 has ${2:-no} packets of $3"
}
