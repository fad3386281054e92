# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What this collection's tests share. A case is
#
#	begin; traffic...; end; equal; took PATH...; shows FILTER...

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"
need_lab
need_tap
PATH=$PATH:$LIB:$(realpath "$(dirname "$0")")

# shellcheck disable=SC2120
capture_both() {
	capture_start both -i hfi1_0 -i hfi1_1 -B "${RING:-16384}" -w "$TMP/both.erf" "$@"
}

# shellcheck disable=SC2120
begin() {
	[ ! -e "$TMP/.rules" ] || cable_clear
	wire_quiet
	"$OPASNC" --status >"$TMP/before"
	capture_both "$@"
	wire_begin
}

end() {
	wire_end
	capture_stop both
	"$OPASNC" --status >"$TMP/after"
}

# compare UNIT [WIRECMP-OPTION...]: see verdict.
compare() {
	wire_equal "$1" -i "$@" "$TMP/both.erf" >"$TMP/verdict$1"
}

# shellcheck disable=SC2120
equal() {
	compare 0 "$@"
	compare 1 "$@"
	same "$(capture_count both lost)" 0
}

# verdict UNIT NAME: a figure of the last comparison.
verdict() {
	[[ $(<"$TMP/verdict$1") =~ $2\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

# took PATH...: between begin and end, each adapter took each of these paths.
# It reads what path_count would, with one program where that would start dozens.
took() {
	awk -v paths="$*" '
		$1 == "adapter" { adapter = $2 }
		{ count[adapter, $1] += FILENAME == ARGV[1] ? -$2 : $2 }
		END {
			for (i = split(paths, path); i; i--)
				for (unit = 0; unit < 2; unit++)
					if (count["hfi1_" unit, path[i]] <= 0) {
						print "hfi1_" unit, "did not take", path[i]
						missed = 1
					}
			exit missed
		}' "$TMP/before" "$TMP/after"
}

job_is_listed() {
	[ "$("$OPASNC" --status | grep -c ^context)" = "$1" ]
}

has_received() {
	[ "$(grep -c user-receive "$LAB_WIRE/hfi1_1.paths")" -gt "$1" ]
}

# Let the job run for a few packets, and stop it.
job_step() {
	local before

	before=$(grep -c user-receive "$LAB_WIRE/hfi1_1.paths" || :)
	pkill -CONT -x fi_pingpong || :
	wait_for 120 has_received $((before + 20))
	pkill -STOP -x fi_pingpong
}

# A job that is older than the capture is listed, and its queues are read.
captures_running_job() {
	local job

	job_is_listed 0
	traffic psm2 1000 1000000 &
	job=$!
	job_step
	job_is_listed 2
	begin
	job_step
	end
	pkill -KILL -x fi_pingpong
	wait $job || :
	equal -p -u
	took rx-user
	same "$(verdict 0 missing-in) $(verdict 1 missing-in)" '0 0'
	wait_for 30 job_is_listed 0
}

reload_tap() {
	rmmod opasnc_tap
	insmod "$OPASNC_MODULE"
}

# shows FILTER...: after-tshark.sh must find each of these in the capture, on
# both adapters.
shows() {
	cp "$TMP/both.erf" "$LAB_OUT/${FUNCNAME[1]}.erf"
	printf '%s\n' "$@" >"$LAB_OUT/${FUNCNAME[1]}.filters"
}

# cable RULE...: it lasts until the next begin.
cable() {
	: >"$TMP/.rules"
	lab cable "$@"
}

cable_clear() {
	lab cable clear
	rm -f "$TMP/.rules"
}
