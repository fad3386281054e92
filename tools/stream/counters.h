/* SPDX-License-Identifier: GPL-2.0 */
/* What it means when one of a port's counters rises. */
#ifndef STREAM_COUNTERS_H
#define STREAM_COUNTERS_H

#include <opasnc/base.h>

enum counter_meaning {
	COUNTER_HEALTHY,
	COUNTER_WAITS, /* see counter_waits_are_many() */
	COUNTER_FAULT,
};

/* @rise is from one reading to the next, which is about a second. */
enum counter_meaning counter_meaning(const char *name, u64 rise);

/* Is it congestion, on a link that carried about @bytes meanwhile? */
bool counter_waits_are_many(u64 rise, u64 bytes);

#endif /* STREAM_COUNTERS_H */
