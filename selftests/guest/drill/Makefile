# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := drill.sh
TEST_FILES := after-drill.sh faults plant.sh score.py ../../host/report/captures.py
TEST_GEN_FILES := ask-paths

include ../../common.mk
