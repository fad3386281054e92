# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := protocol many_cpus overrun
OVERRIDE_TARGETS := 1

include ../../common.mk
include shim/shim.mk

# ThreadSanitizer goes with no other sanitizer.
FLAGS = $(filter-out -fsanitize=% --coverage,$(CFLAGS)) $(SHIM_CFLAGS) \
	-DSHIM_SCHEDULED -fno-builtin
MERGE := $(TOP)/tools/live/blocks.c $(TOP)/tools/base/alloc.c

$(OUTPUT)/many_cpus: many_cpus.c $(SHIM_DEPS)
	$(CC) $(CFLAGS) $(SHIM_CFLAGS) -o $@ $(filter %.c,$^)

$(OUTPUT)/overrun: overrun.c $(SHIM_QUEUE) $(SHIM_DEPS)
	$(CC) $(CFLAGS) $(SHIM_CFLAGS) -o $@ $(filter %.c,$^)

$(OUTPUT)/fibers.o: fibers.c fibers.h $(SHIM_DEPS)
	$(CC) $(FLAGS) -c -o $@ $<

$(OUTPUT)/protocol: protocol.c $(OUTPUT)/fibers.o $(MERGE) $(SHIM_DEPS)
	$(CC) $(FLAGS) -fsanitize=thread -o $@ $(filter %.c %.o,$^)
