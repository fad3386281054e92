#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's pages, and its examples that need no adapter.
# shellcheck disable=SC2317 source=examples.sh
. "$(dirname "$0")/examples.sh"

opasnc-capture() {
	"$OPASNC" "$@"
}

# Debian's Python is the one that has docutils.
pages_parse() {
	/usr/bin/python3 -c 'if True:
		import sys
		from docutils.core import publish_doctree
		for page in sys.argv[1:]:
			publish_doctree(open(page).read(), page)
	' "$OPASNC_TOP"/Documentation/*.rst 2>"$TMP/warnings"
	same "$(<"$TMP/warnings")" ''
}

pages_exist() {
	local page

	cd "$OPASNC_TOP"
	grep -ohE '[a-z-]+\.rst' README* Documentation/*.rst | sort -u |
		while read -r page; do
			[ -e "$page" ] || ls "Documentation/$page"
		done
}

check "every page parses without a warning" pages_parse
check "every page that is named exists" pages_exist
check_examples "$NEEDS_NO_ADAPTER"
finish
