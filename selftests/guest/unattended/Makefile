# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := live.sh
TEST_GEN_FILES := network_fs.so
TEST_FILES := after-tshark.sh settings

include ../../common.mk

$(OUTPUT)/network_fs.so: network_fs.c
	$(CC) -O2 -Wall -shared -fPIC -o $@ $<
