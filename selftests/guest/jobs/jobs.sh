# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
HERE=$(cd "$(dirname "$0")" && pwd)
export HERE

# begin NAME ARG...: capture both adapters from a quiet moment.
begin() {
	local name=$1

	shift
	wire_quiet
	capture_start "${name}0" -B 16384 -i hfi1_0 -w "$TMP/${name}0.erf" "$@"
	capture_start "${name}1" -B 16384 -i hfi1_1 -w "$TMP/${name}1.erf" "$@"
	mark
}

mark() {
	wire_mark
	wc -l <"$LAB_WIRE/hfi1_0.paths" >"$TMP/.lines0"
	wc -l <"$LAB_WIRE/hfi1_1.paths" >"$TMP/.lines1"
}

# end NAME
end() {
	wire_end
	capture_stop "${1}0"
	capture_stop "${1}1"
}

# took UNIT PATH: how many packets the model saw go that way since the mark.
took() {
	tail -n +$(($(<"$TMP/.lines$1") + 1)) "$LAB_WIRE/hfi1_$1.paths" |
		grep -cw -- "$2" || :
}

# without_entry UNIT: packets whose header was suppressed, and any late one that
# found its context closed.
without_entry() {
	local peer=$((1 - $1))

	echo $(($(took $peer pio) + $(took $peer sdma) - $(took "$1" receive) -
		$(took "$1" dropped)))
}

# Each end lacks only what it sent by PIO, which the other end has, and what it
# received without a header, which the other end sent by SDMA. It says how many.
complete() {
	local unit

	for unit in 0 1; do
		wire_equal $unit -p "$TMP/$1$unit.erf" | tee "$TMP/judged"
		grep -q "missing-out $(took $unit user-pio) missing-in 0 " "$TMP/judged"
		[ "$(took $unit user-receive)" -gt 0 ]
		same "$(capture_count "$1$unit" lost)" 0
		same "$(capture_unseen "$1$unit")" \
			"$(took $unit user-pio) $(without_entry $unit)"
	done
}
