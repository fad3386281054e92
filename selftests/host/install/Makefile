# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := install.sh
TEST_FILES := settings

include ../../common.mk
