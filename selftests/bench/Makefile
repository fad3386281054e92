# SPDX-License-Identifier: GPL-2.0
# The benchmark's own programs. ./run builds them, into O.

TOP := ../..
O ?= $(TOP)/build/bench/bin
CFLAGS := -std=gnu11 -O2 -g -Wall -D_GNU_SOURCE

guest: $(addprefix $(O)/,feed_verbs feed_ether feed_queue fentry fentry.bpf.o)
native: $(O)/ring
files: $(O)/flood

OUTPUT := $(O)/..
include ../host/ring/shim/shim.mk

$(O)/ring: ring.c $(SHIM_QUEUE) $(SHIM_DEPS) $(TOP)/tools/libopasnc.a
	$(CC) $(CFLAGS) $(SHIM_CFLAGS) -I$(TOP)/include -I$(TOP)/include/uapi \
		-I$(TOP)/tools -o $@ $(filter %.c %.a,$^) \
		$(shell $(MAKE) -s -C $(TOP)/tools print-TOOL_LIBS)

$(O)/flood: ../host/report/flood.c
	$(CC) $(CFLAGS) -o $@ $<

$(O)/feed_verbs: LDLIBS := -libverbs
$(O)/fentry: LDLIBS := -lbpf

$(O)/%: guest/%.c guest/bursts.h
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)

$(O)/%.bpf.o: guest/%.bpf.c
	clang -target bpf -mcpu=v3 -O2 -g -Wall -D__TARGET_ARCH_x86 \
		-I/usr/include/$(shell $(CC) -print-multiarch) -c -o $@ $<

.PHONY: guest native files
