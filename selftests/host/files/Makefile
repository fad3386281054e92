# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := formats.sh reading.sh merging.sh overlaps.sh rotation.sh recorder.sh \
	failures.sh usage.sh export.sh
TEST_FILES := captures.py common.sh settings release-0.1.txt

include ../../common.mk
