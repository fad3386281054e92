# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# How setup gets Debian's packages.

release=bookworm
newest_release=trixie
oldest_release=bullseye

install_packages()
{
	local package missing=() root=(env DEBIAN_FRONTEND=noninteractive)

	for package; do
		dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null |
			grep -x installed >/dev/null || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0

	say "installing on this machine: ${missing[*]}"
	[ "$EUID" = 0 ] || root=(sudo "${root[@]}")
	mkdir -p "$cache"
	flock "$cache" "${root[@]}" sh -ec 'apt-get -qq update
		apt-get -qqy --no-install-recommends install "$@"' \
		sh "${missing[@]}" >/dev/null
}

# The address that the host's apt uses for the archive with this label.
archive()
{
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sort -u |
		grep -m1 . || die "apt knows no $1 archive: run apt-get update"
}

sources()
{
	local main security

	main=$(archive Debian)
	echo "deb $main $1 main"
	[ "$1" = $oldest_release ] || echo "deb-src $main $1 main"
	case $1 in
	"$newest_release") echo "deb $main $1-backports main" ;;
	"$release")
		security=$(archive Debian-Security)
		echo "deb $security $1-security main"
		;;
	esac
}

# apt_get RELEASE ARG...: an apt of our own, which needs no privilege and
# takes nothing as installed.
apt_get()
{
	local dir=$cache/apt/$1

	shift
	apt-get -qy -o Dir::Etc::SourceList="$dir/sources.list" \
		-o Dir::Etc::SourceParts=- -o Dir::State="$dir" \
		-o Dir::State::Status=/dev/null -o Dir::Cache="$dir" \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 \
		-o APT::Update::Post-Invoke::= -o Acquire::Retries=3 \
		-o Acquire::Languages=none --no-install-recommends "$@"
}

read_index()
{
	mkdir -p "$cache/apt/$1"/{lists,archives}/partial
	sources "$1" >"$cache/apt/$1/sources.list"
	apt_get "$1" --error-on=any update
}

# Old versions leave the archive, so a download starts from today's index.
index()
{
	once "index-$1" "$(date +%F) $(sources "$1" | digest)" "reading the index of $1" read_index "$1"
}

# closure RELEASE ARG...: the packages that "apt-get install" would fetch.
closure()
{
	apt_get "$1" --simulate install "${@:2}" |
		sed -n 's/^Inst \([^ ]*\) [^(]*(\([^ ]*\) .*/\1=\2/p'
}

# unpack RELEASE DIR PACKAGE...: no package script runs.
unpack()
{
	local from=$1 dir=$2 deb link

	shift 2
	mkdir -p "$dir.debs" "$dir"/usr/{bin,sbin,lib,lib64}
	for link in bin sbin lib lib64; do
		ln -sfn "usr/$link" "$dir/$link"
	done
	[ $# = 0 ] || (cd "$dir.debs" && apt_get "$from" download "$@")
	for deb in "$dir.debs"/*.deb; do
		[ -e "$deb" ] || continue
		dpkg-deb --fsys-tarfile "$deb" |
			tar -xC "$dir" --keep-directory-symlink
	done
	rm -r "$dir.debs"
}
