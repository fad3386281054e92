# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := mpi.sh psm2.sh owners.sh
TEST_GEN_FILES := talk scribble stalled holder
TEST_FILES := jobs.sh settings

include ../../common.mk

$(OUTPUT)/holder: LDLIBS += -libverbs

# Open MPI is in the lab's guest, not on the host.
MPI := $(shell ../../lab/setup path guest)/usr/lib/x86_64-linux-gnu/openmpi
$(OUTPUT)/talk: CFLAGS += -I$(MPI)/include
$(OUTPUT)/talk: LDLIBS += $(MPI)/lib/libmpi.so -Wl,--allow-shlib-undefined \
	-Wl,-rpath-link=$(MPI)/..
