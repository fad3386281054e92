# SPDX-License-Identifier: GPL-2.0

SCRIPTS := limits.sh load.sh upheaval.sh

include ../abuse/abuse.mk
