#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On the host: tshark finds, on both adapters, the packets that each case was
# meant to make. See shows in fabric.sh.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

finds_all() {
	local filter filters=() found i

	while read -r filter; do
		filters+=("erf.flags.cap == "{0,1}" && $filter")
	done <"$1.filters"
	read -ra found < <(tshark -r "$1.erf" -qz \
		"io,stat,0$(printf ',COUNT(frame)frame && %s' "${filters[@]}")" |
		sed -n 's/.*<>[^|]*//; T; s/|/ /gp')
	for i in "${!filters[@]}"; do
		echo "${found[i]}: ${filters[i]}"
		[ "${found[i]}" -gt 0 ]
	done
}

shopt -s nullglob
for file in "$LAB_OUT"/*.filters; do
	file=${file%.filters}
	check "tshark finds the packets of ${file##*/}" finds_all "$file"
done
finish
