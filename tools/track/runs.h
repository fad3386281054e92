/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most packets on a busy link are the middles of long RC messages, and differ only
 * in their PSNs. For those who only count, the last of a run can stand for all.
 */
#ifndef TRACK_RUNS_H
#define TRACK_RUNS_H

#include "track/knowledge.h"

/*
 * Move @rec to the last of the run that it begins in @batch, and tell @k that the
 * others have passed. Returns how many there are in all, which may be 1.
 */
u32 run_skip(struct knowledge *k, const struct batch *batch,
	     const struct record **rec);

#endif /* TRACK_RUNS_H */
