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
