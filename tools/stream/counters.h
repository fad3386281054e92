/* SPDX-License-Identifier: GPL-2.0 */
/* What it means when one of a port's counters rises. */
#ifndef STREAM_COUNTERS_H
#define STREAM_COUNTERS_H

#include <opasnc/base.h>

enum counter_meaning {
	COUNTER_HEALTHY,
	COUNTER_CONGESTION,
	COUNTER_FAULT,
};

/* @rise is from one reading to the next, which is about a second. */
enum counter_meaning counter_meaning(const char *name, u64 rise);

#endif /* STREAM_COUNTERS_H */
