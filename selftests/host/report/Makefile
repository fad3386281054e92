# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := management.py transport.py mpi.py ports.py fabric.py output.py \
	scale.py storage.py causes.py connections.py ipoib.py manager.py owners.py \
	top.py metrics.py
TEST_GEN_PROGS := slurm unseen
TEST_PROGS += real_jobs.py
TEST_FILES := captures.py watching.py
TEST_GEN_FILES := flood

include ../../common.mk

$(TEST_GEN_PROGS): $(TOOL_ARCHIVE)
$(TEST_GEN_PROGS): LDLIBS += $(TOOL_LIBS)
