#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
[ -e "$LAB_OUT/storage" ] || exit 4
exec python3 -B "$(dirname "$0")/judge-storage.py"
