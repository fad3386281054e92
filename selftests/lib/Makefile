# SPDX-License-Identifier: GPL-2.0
# What the collections share. It holds no test.

TEST_GEN_FILES := $(basename $(wildcard *.c))
TEST_FILES := $(wildcard *.sh *.py)

include ../common.mk

$(OUTPUT)/exchange: LDLIBS += -libverbs
