# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2317,SC2034
#
# The manual's example commands, and what they take for granted.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

SAMPLE=${LAB_OUT:-$TMP}/sample.erf
NEEDS_NO_ADAPTER=' (-r|-d|--explain|--list-fields|--help|--version)( |$)'

# Every indented command that runs one of our programs, once, as PAGE:COMMAND.
# --layout needs a build of the driver, so the collection "layout" runs that.
examples() (
	cd "$OPASNC_TOP" || exit
	shopt -s nullglob
	awk '/^[ \t]/ {
		while (sub(/\\$/, "") && getline more > 0)
			$0 = $0 more
		gsub(/[ \t]+/, " ")
		sub(/^ ([$#] )?(sudo )?(tools\/)?/, "")
		sub(/ & .*| # .*/, "")
		if (/^((ssh|clush) .* )?opasnc-(capture|check)( |$)/ &&
		    !/--layout/ && !seen[$0]++)
			print FILENAME ":" $0
	}' README* Documentation/*.rst
)

# This machine stands in for the other nodes, and our reader for Wireshark.
ssh() {
	"${@:2}"
}

clush() {
	"${@:3}"
}

wireshark() {
	"$OPASNC" -r - --count
}

# In a folder of its own, where the files that it names exist.
run_example() {
	local rest=$1 name

	mkdir -p "$TMP/$KTAP_TESTNO/captures"
	cd "$TMP/$KTAP_TESTNO" || return
	while [[ $rest =~ \ (-r|-F|--trigger-file|--names)\ ([^ ]+)(.*) ]]; do
		name=${BASH_REMATCH[2]//\*/a} rest=${BASH_REMATCH[3]}
		case ${BASH_REMATCH[1]}:$name in
		-r:-) ;;
		-r:*.*) install -D "$SAMPLE" "$name" ;;
		-r:*) install -D "$SAMPLE" "$name/node.erf" ;;
		--names:*) echo '0x0011750101000002;1;FI;oss03 hfi1_0;0x0002' >"$name" ;;
		*) echo 'DLID 2' >"$name" ;;
		esac
	done
	eval "$1"
}

# check_examples GREP-OPTION...: a case for each example that grep selects.
check_examples() {
	local all example

	mapfile -t all < <(examples | grep -E "$@")
	check "the manual has such examples" test ${#all[@]} -ge 10
	for example in "${all[@]}"; do
		check "${example#Documentation/}" run_example "${example#*:}"
	done
}
