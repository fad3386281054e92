#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Plant the faults of the table, each under a capture on either adapter, for
# score.py to judge on the host. DRILL is "all", or areas and faults with commas
# between; without it the quick ones run. SEED chooses the victims and the times.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
HERE=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=plant.sh
. "$HERE/plant.sh"
mkdir -p "$LAB_OUT/drill"
cd "$LAB_OUT/drill" || exit
echo "${SEED:=1}" >seed

# Each adapter is captured as a host of its own: node1 or node2.
start_node() {
	local name=node$(($1 + 1))

	# shellcheck disable=SC2016
	capture_spawn "$name" env --default-signal unshare --uts \
		sh -c 'echo "$0" >/proc/sys/kernel/hostname && exec "$@"' "$name" \
		"$OPASNC" -i "hfi1_$1" -B 4096 -w "$TMP/$name.erf"
}

# drill NAME VICTIM: the fault has $victim, $peer and $RANDOM.
drill() {
	local name=$1 victim=$2 peer node

	read -r RANDOM _ < <(cksum <<<"$SEED $name")
	[ "$victim" != "?" ] || victim=$((RANDOM / 16 % 2))
	# shellcheck disable=SC2034
	peer=$((1 - victim))
	mkdir "$name"
	start_node 0
	start_node 1
	for node in node1 node2; do
		wait_for 100 capture_settled $node
	done
	sleep "0.$((300 + RANDOM % 700))"
	"$name" 2>&1 | tee "$name/log"
	sleep 2.2 # for whatever is outstanding to become overdue
	kill -INT "$(capture_pid node1)" "$(capture_pid node2)"
	capture_wait node1
	capture_wait node2
	mv "$TMP"/node[12].erf "$name"
	echo "$victim" >"$name/victim"
}

# wanted AREA NAME
wanted() {
	case ,${DRILL:-}, in
	,,) [[ $2 = *\* ]] ;;
	,all, | *,$1,* | *,${2%\*},*) ;;
	*) return 1 ;;
	esac
}

prepared=
while read -r area name victim _ <&3; do
	if [[ $area = \#* ]] || ! wanted "$area" "$name"; then
		continue
	fi
	name=${name%\*}
	[ "$area" = "$prepared" ] || check "prepare for $area" "prepare_$area"
	prepared=$area
	check "plant $name" drill "$name" "$victim"
	lab cable clear
	! declare -F "mend_$name" >/dev/null || check "mend $name" "mend_$name"
done 3<"$HERE/faults"
finish
