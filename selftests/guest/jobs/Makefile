# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := mpi.sh psm2.sh owners.sh
TEST_GEN_FILES := talk steps scribble stalled holder
TEST_FILES := jobs.sh settings

include ../../common.mk

$(OUTPUT)/holder: LDLIBS += -libverbs

all: opx
opx:
	@../../lab/setup opx-1.17
.PHONY: opx

# Open MPI is in the lab's guest, not on the host.
MPI := $(shell ../../lab/setup path guest)/usr/lib/x86_64-linux-gnu/openmpi
$(OUTPUT)/talk $(OUTPUT)/steps: CFLAGS += -I$(MPI)/include
$(OUTPUT)/talk $(OUTPUT)/steps: LDLIBS += $(MPI)/lib/libmpi.so -Wl,--allow-shlib-undefined \
	-Wl,-rpath-link=$(MPI)/..
