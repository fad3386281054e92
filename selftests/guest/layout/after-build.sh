#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What only the module's build can show. This runs on the host.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

built=$OPASNC_TOP/build/6.12
headers=$("$OPASNC_TOP/selftests/lab/setup" path headers 6.12)

# probe FLAG...: into $TMP/kmod/probes.h
probe() {
	rm -f "$TMP/kmod/probes.h"
	make -s -C "$headers" M="$TMP" KCFLAGS="$*" kmod/hfi1/hook.o
}

warnings_change_nothing() {
	fails 2 Werror=padded probe -Wpadded -Werror -fmax-errors=1
	diff "$built/kmod/probes.h" "$TMP/kmod/probes.h"
}

# This breaks one header, which only one probe includes.
other_errors_stop_the_build() {
	fails 2 'probe IB_CLIENT_ADD_INT cannot be compiled' probe -Dib_client=1
	[ ! -e "$TMP/kmod/probes.h" ]
}

# parameters FILE FUNCTION: their types, without their names.
parameters() {
	pfunct -F dwarf -P "$1" |
		sed -En "s/.* $2\\((.*)\\);/\\1,/p" | sed -E 's/ ?\w+,/,/g' | sort -u
}

# kCFI would trap any difference, but needs a kernel that clang has built.
probe_has_its_type() {
	local wanted

	wanted=$(parameters "$(dirname "$0")/drivers.d/moved-trace.o" \
		__traceiter_hfi1_sdma_descriptor)
	[[ $wanted = *sdma_engine* ]]
	same "$(parameters "$built/kmod/hfi1/sdma.o" sdma_words_probe)" "$wanted"
}

cp -r "$OPASNC_TOP"/{Kbuild,kmod,include} "$TMP"
check "a warning under -Werror fails no compile probe" warnings_change_nothing
check "a probe that fails for another reason stops the build" \
	other_errors_stop_the_build
check "the SDMA probe has the tracepoint's type" probe_has_its_type
finish
