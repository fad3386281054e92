# SPDX-License-Identifier: GPL-2.0
# Tidy rst2man's output. Ask for tbl, and take the boxes off tables, which
# groff tears at the end of a page.
1i '\\" t
/^\.TS/,/^\.TE/ {
	/^center;$/d
	/^_$/d
	/^|.*|\.$/ { s/|/ /g; s/ \.$/x./ }
}
# An included page's title would repeat its section's.
/^\.\\" SPDX/ { N; N; s/\n\.SS .*// }
