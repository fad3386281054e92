// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "track/latency.h"

#define MAX_ROWS 512

void latencies_init(struct latencies *all)
{
	all->table.size = sizeof(struct latency);
	all->table.limit = MAX_ROWS;
}

void latencies_free(struct latencies *all)
{
	for (u32 i = 0; i < all->table.count; i++) {
		struct latency *latency = table_at(&all->table, i);

		histogram_free(&latency->times);
	}
	free(all->sorted);
	table_free(&all->table);
}

static struct table_key key_of(const struct protocol *protocol, u32 operation,
			       bool served)
{
	return (struct table_key){ (uintptr_t)protocol,
				   pair(operation, served) };
}

static u32 decade_of(u64 ns)
{
	u32 decade = 0;

	for (ns /= 10000; ns && decade < LATENCY_DECADES - 1; ns /= 10)
		decade++;
	return decade;
}

static void latency_add(struct latency *latency, u64 ns, u64 frame_ref)
{
	if (!latency->times.count || ns > latency->times.worst)
		latency->worst_frame_ref = frame_ref;
	latency->decades[decade_of(ns)]++;
	histogram_add(&latency->times, ns);
}

void latencies_add(struct latencies *all, const struct exchange *exchange)
{
	u32 operation = exchange->request.operation;
	struct latency *latency =
		table_get(&all->table, key_of(exchange->protocol, operation,
					      exchange->inbound));

	if (!latency) {
		all->left_out++;
		return;
	}
	latency->protocol = exchange->protocol;
	latency->operation = operation;
	latency->served = exchange->inbound;
	latency_add(latency, exchange_ns(exchange), exchange->frame_ref);
}

bool latency_is_echo(const struct latencies *all, const struct latency *latency)
{
	const struct latency *asked =
		table_find(&all->table, key_of(latency->protocol,
					       latency->operation, false));

	return latency->served && asked &&
	       asked->times.count >= latency->times.count;
}

static int slowest_first(const void *a, const void *b)
{
	const struct latency *x = *(struct latency *const *)a;
	const struct latency *y = *(struct latency *const *)b;

	if (x->times.worst != y->times.worst)
		return x->times.worst < y->times.worst ? 1 : -1;
	return (x > y) - (x < y);
}

void latencies_sort(struct latencies *all)
{
	all->sorted = table_sorted(&all->table, slowest_first);
}
