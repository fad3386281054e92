#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
[ -e "$LAB_OUT/drill" ] || exit 4
exec python3 -B "$(dirname "$0")/score.py"
