# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := filter.sh files.sh print.sh explain.sh mask.sh wireshark.sh
TEST_FILES := $(wildcard *.py)

include ../common.mk
