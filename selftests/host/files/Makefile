# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := formats.sh reading.sh merging.sh overlaps.sh rotation.sh recorder.sh \
	failures.sh usage.sh export.sh names.sh
TEST_FILES := captures.py common.sh hosts.py settings release-0.1.txt

include ../../common.mk
