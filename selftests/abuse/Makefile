# SPDX-License-Identifier: GPL-2.0

SCRIPTS := limits.sh

include ../abuse/abuse.mk
