#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install, into a folder. The collection "packages" installs for real.
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

root="$TMP/a root"
prefix=$root/usr/local

# The runner has built the tool; the module is left to "packages".
top_make() {
	make -s -C "$OPASNC_TOP" -o tool "$@"
}

installs() {
	local link

	(umask 077 && top_make install-tool "DESTDIR=$root")
	"$prefix/bin/opasnc-capture" --version
	"$prefix/bin/opasnc-check" --help | grep ^Usage
	same "$(find "$root" ! -type l ! -perm -044)" ''
	same "$(cd "$prefix/share/doc/opasnc" && ls -- *.*)" \
		"$(ls "$OPASNC_TOP/Documentation")"
	for link in "$root"/usr/lib{/*,exec}/wireshark/extcap/opasnc-capture; do
		same "$(realpath "$link")" "$(realpath "$prefix/bin/opasnc-capture")"
	done
}

wireshark_looks_there() {
	local folder

	folder=$(tshark -G folders | sed -n 's/^\(Global \)\?Extcap path:\s*//p')
	"$root$folder/opasnc-capture" --extcap-interfaces | grep '^extcap '
}

header_stands_alone() {
	cc -Wall -Werror -fsyntax-only -I"$prefix/include" -xc - \
		<<<'#include <linux/opasnc.h>'
}

man_pages_are_current() {
	mkdir "$TMP/man"
	top_make man "MAN_OUT=$TMP/man"
	diff -r "$TMP/man" "$prefix/share/man/man8" ||
		same "a man page is stale" "run: make man"
}

# Each "$ opasnc-capture" of the pages, and then a line for each stretch of its
# output. A line of "..." stands for what is left out, and blanks do not count.
transcripts() {
	awk 'function flush() { if (shown) print shown; shown = "" }
		/^[^ ]/ || $1 == "$" { flush(); within = 0 }
		sub(/^ +\$ (tools\/)?opasnc-capture /, "$ ") { print; within = 1; next }
		!within { next }
		/^ +\.\.\.$/ { flush(); next }
		NF { $1 = $1; shown = shown " " $0 }
		END { flush() }' README ./*.rst
}

pages_show_real_output() {
	local line rest=''

	cd "$prefix/share/doc/opasnc"
	transcripts >"$TMP/shown"
	grep ' slow-reply .* head01 ' "$TMP/shown"
	while IFS= read -r line; do
		if [[ $line = '$ '* ]]; then
			line=${line//Documentation\//}
			rest=" $(eval "TZ=UTC \"\$prefix/bin/opasnc-capture\" ${line#?}" |
				tr -s ' \n' ' ')"
		else
			[[ $rest = *"$line "* ]] || same "$rest" "$line"
			rest=${rest#*"$line"}
		fi
	done <"$TMP/shown"
}

other_prefix() {
	local unit

	top_make install-tool "PREFIX=$TMP/opt"
	[ -x "$TMP/opt/lib/wireshark/extcap/opasnc-capture" ]
	for unit in "$TMP"/opt/lib/systemd/system/opasnc-{recorder,metrics}@.service; do
		grep "^ExecStart=$TMP/opt/bin/opasnc-capture " "$unit"
		same "$(systemd-analyze verify --man=no "$unit" 2>&1)" ''
	done
}

dkms_gets_only_sources() {
	top_make install-dkms "DESTDIR=$TMP/dkms"
	cd "$TMP"/dkms/usr/src/opasnc-*
	grep -x "PACKAGE_VERSION=\"${PWD##*-}\"" dkms.conf
	same "$(find . -type f ! -name '*.[ch]' | sort | xargs)" './Kbuild ./dkms.conf'
	[ ! -e kmod/probes.h ]
}

# offers WANTED WORD...: what completion offers for the last WORD.
offers() {
	local wanted=$1 COMP_WORDS=("$prefix/bin/opasnc-capture" "${@:2}")
	local COMP_CWORD=$(($# - 1)) COMPREPLY=()

	set +e
	trap - ERR
	_opasnc_capture "${COMP_WORDS[0]}" "${COMP_WORDS[-1]#\'}" "${COMP_WORDS[-2]}"
	set -e
	same "$(IFS=,; echo "${COMPREPLY[*]}")" "$wanted"
}

completes() {
	# shellcheck source=/dev/null
	. "$prefix/share/bash-completion/completions/opasnc-capture"
	offers --headers --head
	offers --relinquish-privileges --rel
	offers any -i an
	offers any --interface = an
	offers in,out -Q ''
	offers erf,pcap,pcapng --format ''
	offers infiniband -y in
	offers rhf --explain rh
	offers root -Z roo
	offers '' -c ''
	offers '' -w inb
	offers inbound --headers inb
	offers 'mad and outbound,mad and outbound ' --trigger "'mad and outb"
	offers 'mad.method == GetTableResp,mad.method == GetTableResp ' \
		"'mad.method == GetTableR"
}

uninstalls() {
	top_make uninstall "DESTDIR=$root"
	same "$(find "$root" ! -type d)" ''
}

check "make install fills DESTDIR, readable by all" installs
check "the extcap link is where Wireshark looks" wireshark_looks_there
check "the user API header compiles alone" header_stands_alone
check "the man pages are those of today's text" man_pages_are_current
check "the README and the pages show what the tool prints" pages_show_real_output
check "PREFIX holds everything, and systemd accepts the unit" other_prefix
check "DKMS gets the sources and nothing that was built" dkms_gets_only_sources
check "bash completes options, their arguments and filters" completes
check "make uninstall leaves no file" uninstalls
finish
