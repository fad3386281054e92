# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := drill.sh
TEST_FILES := after-drill.sh faults plant.sh score.py ../../host/report/captures.py
TEST_GEN_FILES := ask-paths stalled steps

include ../../common.mk

$(OUTPUT)/stalled: ../jobs/stalled.c ../jobs/queue.h
	$(LINK.c) $< -o $@

$(OUTPUT)/steps: ../jobs/steps.c
	$(LINK.c) $(MPI_CFLAGS) $< $(MPI_LIBS) -o $@
