# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := mpi.sh psm2.sh owners.sh watch.sh ranks.sh
TEST_GEN_FILES := talk steps scribble stalled holder
TEST_FILES := jobs.sh after-watch.sh rates.py settings

TEST_FILES += after-ranks.sh ../../host/report/captures.py \
	../../host/report/real_jobs.py

include ../../common.mk

$(OUTPUT)/holder: LDLIBS += -libverbs

all: opx
opx:
	@../../lab/setup opx-1.17
.PHONY: opx

$(OUTPUT)/talk $(OUTPUT)/steps: CFLAGS += $(MPI_CFLAGS)
$(OUTPUT)/talk $(OUTPUT)/steps: LDLIBS += $(MPI_LIBS)
