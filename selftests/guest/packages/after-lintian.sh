#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 source=../lib/lib.sh
. "$(dirname "$0")/../lib/lib.sh"

check "lintian reports no error" \
	lintian --allow-root --fail-on error parcel/opasnc*.deb
finish
