# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := live.sh
TEST_FILES := examples.sh after-files.sh settings

include ../../common.mk
