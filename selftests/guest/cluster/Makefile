# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := names.sh ../drill/drill.sh faults.sh storage.sh
TEST_FILES := after-report.sh after-storage.sh judge-storage.py judge.py node \
	../../host/report/captures.py \
	$(addprefix ../drill/,after-drill.sh faults plant.sh score.py)
TEST_GEN_FILES := step-clock

include ../../common.mk
