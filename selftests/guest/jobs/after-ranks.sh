#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
[ -d "$LAB_OUT/ranks" ] || exit 4
exec python3 -B "$(dirname "$0")/real_jobs.py" "$LAB_OUT/ranks"
