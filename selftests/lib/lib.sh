# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What shell tests share. A test sources this, calls check for each case, and
# ends with finish.

LIB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
OPASNC=${OPASNC:-opasnc-capture}
TMP=$(mktemp -d)
export LIB OPASNC TMP PYTHONPATH=$LIB PYTHONDONTWRITEBYTECODE=1 LC_ALL=C.UTF-8
trap 'rm -rf "$TMP"' EXIT

# shellcheck source=/dev/null
. "$LIB/../kselftest/ktap_helpers.sh"
ktap_print_header

# check DESCRIPTION COMMAND...
# One case. COMMAND runs in a subshell under "set -e", which "! cmd" and all but
# the last of "a && b" escape: use fails. Status 4 skips. Its output is shown if
# it does not pass, and the captures that it left running are killed.
check() {
	local name=$1 status

	shift
	(
		set -eE -o pipefail
		trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
		trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || :' EXIT
		"$@"
	) >"$TMP/.check" 2>&1 </dev/null
	status=$?
	if [ "$status" != 0 ] || [ -n "${V:-}" ]; then
		tail -n 60 "$TMP/.check" | sed 's/^/# /'
	fi
	case $status in
	0) ktap_test_pass "$name" ;;
	"$KSFT_SKIP") ktap_test_skip "$name" ;;
	*) ktap_test_fail "$name" ;;
	esac
}

finish() {
	ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}

skip_all() {
	ktap_skip_all "$*"
	exit "$KSFT_SKIP"
}

# same GOT WANTED
same() {
	[ "$1" = "$2" ] && return
	printf 'got:    %s\nwanted: %s\n' "$1" "$2" >&2
	return 1
}

# fails STATUS PATTERN COMMAND...: it exits so, and its stderr matches.
fails() {
	local wanted=$1 pattern=$2 status=0

	shift 2
	"$@" 2>"$TMP/.fails" || status=$?
	cat "$TMP/.fails" >&2
	same "$status" "$wanted" && grep -Eq -- "$pattern" "$TMP/.fails"
}

# wait_for SECONDS COMMAND...
wait_for() {
	local end=$((SECONDS + $1))

	shift
	until "$@"; do
		if [ "$SECONDS" -gt "$end" ]; then
			echo "timed out waiting for: $*" >&2
			return 1
		fi
		sleep 0.05
	done
}

in_lab() {
	[ -n "${OPASNC_LAB:-}" ]
}

need_lab() {
	in_lab || skip_all "needs the lab's wire log"
}

# The module is loaded in the lab alone. Elsewhere that is the user's decision.
need_tap() {
	[ "$(id -u)" = 0 ] || skip_all "needs root"
	if in_lab && [ ! -d /sys/module/opasnc_tap ]; then
		insmod "$OPASNC_MODULE" || ktap_exit_fail_msg "cannot load the module"
	fi
	[ -c /dev/opasnc ] || skip_all "opasnc_tap is not loaded"
}

capture_settled() {
	grep -qs '^listening on' "$TMP/$1.err" || ! kill -0 "$(capture_pid "$1")"
}

# capture_spawn NAME COMMAND...: an earlier capture's messages must be gone before
# this returns, or they would say that the new one listens.
capture_spawn() {
	rm -f "$TMP/$1.err"
	"${@:2}" 2>"$TMP/$1.err" &
	echo $! >"$TMP/$1.pid"
}

# capture_start NAME ARG...: run the tool until it listens. Its output goes to
# $TMP/NAME.out and $TMP/NAME.err.
capture_start() {
	local name=$1

	shift
	capture_spawn "$name" env --default-signal "$OPASNC" "$@" >"$TMP/$name.out"
	wait_for 30 capture_settled "$name"
	grep -q '^listening on' "$TMP/$name.err" && return
	cat "$TMP/$name.err" >&2
	return 1
}

capture_pid() {
	cat "$TMP/$1.pid"
}

# capture_wait NAME: its exit status.
capture_wait() {
	local status=0

	wait "$(capture_pid "$1")" || status=$?
	cat "$TMP/$1.err" >&2
	return "$status"
}

# capture_stop NAME [SIGNAL]
capture_stop() {
	kill -"${2:-INT}" "$(capture_pid "$1")"
	capture_wait "$1"
}

# capture_count NAME captured|filtered|lost: a figure from its closing lines.
capture_count() {
	sed -En "s/^([0-9]+) packets? $2.*/\\1/p" "$TMP/$1.err" | tail -n 1
}

# capture_unseen NAME: how many packets crossed its port unseen, out and in.
capture_unseen() {
	sed -En 's/.*: ([0-9]+) outbound and ([0-9]+) inbound .* unseen$/\1 \2/p' \
		"$TMP/$1.err"
}

# path_count ADAPTER PATH: how often a way through the driver was taken.
path_count() {
	"$OPASNC" --status | awk -v adapter="$1" -v path="$2" '
		$1 == "adapter" { mine = $2 == adapter }
		mine && $1 == path { count = $2 }
		END { print count + 0 }'
}

# For a guest that was booted with --link-only.
fabric_up() {
	if in_lab && ! grep -qs ACTIVE /sys/class/infiniband/hfi1_1/ports/1/state; then
		lab sm start
		lab wait active
	fi
}

wire_sizes() {
	stat -c %s "$LAB_WIRE"/hfi1_[01].erf | xargs
}

# Stop the subnet manager, and wait until nothing crosses the cable. A trap is
# sent again and again until it gets its answer, so let the manager give one.
wire_quiet() {
	local before after looks=0

	lab sm pause 2>/dev/null || :
	after=$(wire_sizes)
	until [ "${before:-}" = "$after" ]; do
		before=$after
		if ((++looks % 8 == 0)) && lab sm resume 2>/dev/null; then
			sleep 1
			lab sm pause
		fi
		sleep 0.3
		after=$(wire_sizes)
	done
	echo "$after" >"$TMP/.quiet"
}

# A capture can only equal the wire log between two quiet moments:
#
#	wire_quiet; capture_start...; wire_begin
#	traffic
#	wire_end; capture_stop...; wire_equal...; lab sm resume
wire_begin() {
	wire_mark
	lab sm resume 2>/dev/null || :
}

# The same, with the subnet manager left stopped.
wire_mark() {
	wire_sizes >"$TMP/.begin"
	cp "$TMP/.quiet" "$TMP/.before"
}

wire_end() {
	wire_quiet
	wire_sizes >"$TMP/.end"
}

# wire_equal UNIT [WIRECMP-OPTION...] FILE...: see wirecmp.c.
wire_equal() {
	local unit=$1 before begin end

	shift
	read -ra before <"$TMP/.before"
	read -ra begin <"$TMP/.begin"
	read -ra end <"$TMP/.end"
	"$LIB/wirecmp" -w "$LAB_WIRE/hfi1_$unit.erf" -a "${before[unit]}" \
		-b "${begin[unit]}" -e "${end[unit]}" "$@"
}
