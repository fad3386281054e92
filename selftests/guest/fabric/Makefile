# SPDX-License-Identifier: GPL-2.0

# bypass.sh leaves the subnet manager paused, so it comes last.
TEST_PROGS := paths.sh offloads.sh neighbours.sh bypass.sh
TEST_GEN_FILES := echoes fentry vnic
TEST_FILES := after-tshark.sh fabric.sh

include ../../common.mk

$(OUTPUT)/fentry: LDLIBS += -lbpf
