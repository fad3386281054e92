# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := management.py transport.py mpi.py ports.py fabric.py output.py \
	scale.py causes.py connections.py ipoib.py manager.py
TEST_FILES := captures.py
TEST_GEN_FILES := flood

include ../../common.mk
