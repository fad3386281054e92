# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := live.sh
TEST_FILES := after-capture.sh filters settings

include ../../common.mk
