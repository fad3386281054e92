# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := names.sh faults.sh storage.sh
TEST_FILES := after-report.sh after-storage.sh judge-storage.py judge.py node ../../host/report/captures.py
TEST_GEN_FILES := step-clock

include ../../common.mk
