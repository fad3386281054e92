# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := found.sh limits.sh
TEST_FILES := settings $(wildcard found *.py) ../decode/corpus.py
TEST_GEN_FILES := replay
OVERRIDE_TARGETS := 1

include ../../common.mk

TARGETS := targets.c wrap.c $(TOOL_ARCHIVE)
CFLAGS += $(patsubst %,-Xlinker --wrap=%,calloc free nearest_offer)

$(OUTPUT)/replay: replay.c $(TARGETS)
	$(CC) $(CFLAGS) -o $@ $^ $(TOOL_LIBS)

# For ./run, which needs clang.
$(OUTPUT)/fuzzer: $(TARGETS)
	clang $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)
