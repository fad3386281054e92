# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := builds.sh
TEST_GEN_FILES := drivers.d misfits.d
TEST_FILES := after-build.sh ../fabric/fabric.sh

include ../../common.mk

$(OUTPUT)/%.d: % FORCE
	./$< $@

FORCE:
