# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := planted.sh
TEST_FILES := settings

include ../../common.mk
