# SPDX-License-Identifier: GPL-2.0
# Builds opasnc-capture. O= puts the objects and the program elsewhere.

O ?= .
PKG_CONFIG ?= pkg-config
LIBRARIES := libnl-genl-3.0 libmnl libbpf libkmod libarchive zlib ncurses

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes \
	-Wstrict-prototypes -Wshadow -Wno-missing-field-initializers
TOOL_CPPFLAGS := -D_GNU_SOURCE -I. -I../include -I../include/uapi \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
TOOL_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -pthread

SOURCES := main.c $(wildcard */*.c decode/proto/*.c)
OBJECTS := $(SOURCES:%.c=$(O)/%.o)

$(O)/opasnc-capture: $(O)/main.o $(O)/libopasnc.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

# All but main(), which is also what the unit tests and fuzzers link.
$(O)/libopasnc.a: $(filter-out $(O)/main.o,$(OBJECTS))
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(TOOL_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
		-MMD -MP -c -o $@ $<

# The mark of a file that clang-tidy has passed. Its object stands for its headers.
$(O)/%.tidy: %.c $(O)/%.o ../.clang-tidy
	clang-tidy --quiet $< -- -std=gnu11 $(TOOL_CPPFLAGS) $(WARNINGS)
	touch $@

print-%:
	@echo $($*)

clean:
	$(RM) $(O)/opasnc-capture $(O)/libopasnc.a $(OBJECTS) $(OBJECTS:.o=.d) \
		$(OBJECTS:.o=.tidy)

.PHONY: clean
-include $(OBJECTS:.o=.d)
