// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "stream/counters.h"

/*
 * The link replays what a bit error has damaged, and no packet is lost. This
 * many in a second is an error in 10^8 bits, where a good cable has one in 10^12.
 */
#define MANY_REPLAYS 1000
/* A sender waits for credits now and then even on a link that is nearly idle. */
#define MANY_WAITS 100

enum counter_meaning counter_meaning(const char *name, u64 rise)
{
	if (!strcmp(name, "port_xmit_wait"))
		return rise < MANY_WAITS ? COUNTER_HEALTHY : COUNTER_CONGESTION;
	if (!strcmp(name, "local_link_integrity_errors"))
		return rise < MANY_REPLAYS ? COUNTER_HEALTHY : COUNTER_FAULT;
	return rise ? COUNTER_FAULT : COUNTER_HEALTHY;
}
