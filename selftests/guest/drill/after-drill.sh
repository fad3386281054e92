#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
exec python3 -B "$(dirname "$0")/score.py"
