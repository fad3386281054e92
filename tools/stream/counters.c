// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "stream/counters.h"

/*
 * The link replays what a bit error has damaged, and no packet is lost. This
 * many in a second is an error in 10^8 bits, where a good cable has one in 10^12.
 */
#define MANY_REPLAYS 1000
/*
 * A wait is about as long as a flit of 8 bytes. A sender waits for credits now and
 * then even on a link that is nearly idle, and the more often the more it sends.
 * Waiting a hundredth of all the time is congestion, whatever it sends.
 */
#define FEW_WAITS 100
#define BYTES_PER_WAIT 80 /* a tenth of the time that it sends */
#define MANY_WAITS 8000000

bool counter_waits_are_many(u64 rise, u64 bytes)
{
	return rise >= FEW_WAITS &&
	       (rise >= MANY_WAITS || rise >= bytes / BYTES_PER_WAIT);
}

enum counter_meaning counter_meaning(const char *name, u64 rise)
{
	if (!strcmp(name, "port_xmit_wait"))
		return COUNTER_WAITS;
	if (!strcmp(name, "local_link_integrity_errors"))
		return rise < MANY_REPLAYS ? COUNTER_HEALTHY : COUNTER_FAULT;
	return rise ? COUNTER_FAULT : COUNTER_HEALTHY;
}
