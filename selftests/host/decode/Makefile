# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := filter.sh files.sh print.sh explain.sh mask.sh tcpdump.sh wireshark.sh
TEST_FILES := $(wildcard *.py)
TEST_GEN_FILES := fenced

include ../../common.mk

$(OUTPUT)/fenced: $(TOOL_ARCHIVE)
$(OUTPUT)/fenced: LDLIBS += $(TOOL_LIBS)
