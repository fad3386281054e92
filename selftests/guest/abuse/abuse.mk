# SPDX-License-Identifier: GPL-2.0
# The abuse and stress collections run these SCRIPTS, at different scales.

ABUSE := ../abuse
TEST_PROGS := $(addprefix $(ABUSE)/,$(SCRIPTS))
TEST_FILES := $(ABUSE)/common.sh settings
TEST_GEN_FILES := misuse
OVERRIDE_TARGETS := 1

include ../../common.mk

$(OUTPUT)/misuse: $(wildcard $(ABUSE)/*.[ch]) $(TOOL_ARCHIVE)
	$(CC) $(CFLAGS) -Wno-unused-result -Wno-nonnull -o $@ \
		$(shell pkg-config --cflags libnl-3.0) \
		$(filter-out %.h,$^) $(TOOL_LIBS)
