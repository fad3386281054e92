# SPDX-License-Identifier: GPL-2.0
# Each collection's Makefile ends by including this. KSRC is a kernel source
# tree, and TOOL_DIR where the tool was built.

TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
KSRC ?= $(shell $(TOP)/selftests/lab/setup path source)
TOOL_DIR ?= $(TOP)/tools

CFLAGS += -std=gnu11 -O2 -g -Wall -I$(KSRC)/tools/testing/selftests \
	-I$(TOP)/include -I$(TOP)/include/uapi -I$(TOP)/tools

# For a test that links the tool's own code.
TOOL_ARCHIVE = $(TOOL_DIR)/libopasnc.a
TOOL_LIBS = $(shell $(MAKE) -s -C $(TOP)/tools print-TOOL_LIBS)

# Open MPI is in the lab's guest, not on the host.
MPI = $(shell $(TOP)/selftests/lab/setup path guest)/usr/lib/x86_64-linux-gnu/openmpi
MPI_CFLAGS = -I$(MPI)/include
MPI_LIBS = $(MPI)/lib/libmpi.so -Wl,--allow-shlib-undefined -Wl,-rpath-link=$(MPI)/..

include $(KSRC)/tools/testing/selftests/lib.mk
