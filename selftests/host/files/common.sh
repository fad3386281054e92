# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What this collection's tests share. Each case starts in an empty folder.

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=../lib/lib.sh
. "$HERE/../lib/lib.sh"
export PYTHONPATH=$PYTHONPATH:$HERE TZ=UTC
export PYTHONPYCACHEPREFIX=$TMP/.pycache PYTHONDONTWRITEBYTECODE=
SAMPLE=$TMP/sample.erf
# Past any wrapper script, which can take longer to start than Python does.
PYTHON=$(python3 -c "import sys; print(sys.executable)")

# py CODE: with packets.py and captures.py at hand.
py() {
	"$PYTHON" -S -c "from packets import *; from captures import *
$1"
}

numbers() {
	"$PYTHON" -S -m captures numbers "$@"
}

comments() {
	"$PYTHON" -S -m captures comments "$@"
}

opasnc() {
	"$OPASNC" "$@"
}

# has PATTERN COMMAND...: a line of its output matches.
has() {
	local pattern=$1 output

	shift
	output=$("$@")
	grep -Eq -- "$pattern" <<<"$output" && return
	printf 'no match for %s in:\n%s\n' "$pattern" "$(head -n 20 <<<"$output")" >&2
	return 1
}

in_new_folder() {
	cd "$(mktemp -d -p "$TMP")" || return
	"$@"
}

# try DESCRIPTION COMMAND...
try() {
	check "$1" in_new_folder "${@:2}"
}

# feed ARG...: start the tool on a pipe that descriptor 3 writes to, and give it
# the sample. $! is the tool, and its messages go to err.
feed() {
	mkfifo pipe
	env --default-signal "${FEED_AS:-$OPASNC}" "$@" -r - <pipe 2>err &
	exec 3>pipe
	cat "$SAMPLE" >&3
}

# Ask the fed tool for its counts, to see if it has had the whole sample.
has_read_all() {
	grep -q '^1000 packets captured' err && return
	catches_signals "$1" && kill -USR1 "$1"
	return 1
}

holds_sample() {
	[ "$(numbers "$1" 2>/dev/null)" = 0-999 ]
}

catches_signals() {
	local term=$((1 << 14))

	(("0x$(awk '/^SigCgt/ { print $2 }' "/proc/$1/status")" & term))
}

py "write('$SAMPLE', sample())"
