# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the lab's host-side scripts share.

lab=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
top=$(realpath "$lab/../..")
cache=$(realpath -m "${OPASNC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/opasnc}")
PATH=$PATH:/usr/sbin:/sbin

say()
{
	echo "lab: $*" >&2
}

die()
{
	say "$@"
	exit 1
}

# Print a file without its comments.
list()
{
	grep -v '^#' "$1"
}

# Print the script's leading comment, which is its manual.
manual()
{
	sed -n '4,/^$/s/^# \{0,1\}//p' "$0"
}

usage()
{
	manual >&2
	exit 2
}

digest()
{
	cat "$@" | sha256sum | cut -c-16
}

# once NAME KEY MESSAGE COMMAND...: run COMMAND, unless it has succeeded for
# this NAME and KEY. Its output goes to a log, which a failure shows.
once()
(
	stamp=$cache/steps/$1 key=$2 message=$3
	shift 3

	finished() { [ -e "$stamp" ] && [ "$(<"$stamp")" = "$key" ]; }
	finished && exit
	mkdir -p "$cache/steps"
	exec 9>"$stamp.lock"
	flock -n 9 || { say "waiting for another set-up: $message"; flock 9; }
	finished && exit

	"$lab/setup" packages
	say "$message"
	rm -f "$stamp"
	exec 8>&2
	trap 'tail -n 30 "$stamp.log" | cut -c-200 >&8; say "failed; see $stamp.log" 2>&8' EXIT
	"$@" >"$stamp.log" 2>&1
	trap - EXIT
	echo "$key" >"$stamp"
)
