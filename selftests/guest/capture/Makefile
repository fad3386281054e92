# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := wire.sh basic.sh errors.sh driver.sh
TEST_FILES := after-tshark.sh settings

include ../../common.mk
