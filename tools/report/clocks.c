// SPDX-License-Identifier: GPL-2.0
/*
 * A packet's delay, as two clocks see it, is its time on the way plus their
 * offset. The quickest packet each way therefore bounds the offset from one
 * side, as in NTP. Queues and polling only lengthen a delay, and do no harm.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/clocks.h"

#define MAX_LINKS BIT(16)
#define DRIFT_SHIFT 13 /* clocks part by up to 122 parts in a million */
#define LONGEST_TRIP ERF_SECOND

/* Two ports whose clocks can be compared. The best edges are used first. */
struct edge {
	enum { SAME_FILE, BOTH_WAYS, SAME_HOST, ONE_WAY } basis;
	u32 from;
	u32 to;
	s64 offset; /* of @to from @from */
	u64 error;
};

/* Files can hold any time, so this arithmetic is allowed to wrap. */
static s64 sum(s64 a, s64 b)
{
	return (u64)a + b;
}

static s64 negated(s64 a)
{
	return -(u64)a;
}

static u64 distance(s64 a, s64 b)
{
	return (u64)max(a, b) - min(a, b);
}

void port_pairs_init(struct table *port_pairs)
{
	port_pairs->size = sizeof(struct port_pair);
	port_pairs->limit = MAX_LINKS;
}

struct port_pair *port_pair_of(struct table *port_pairs, u32 from, u32 to)
{
	const struct table_key key = { min(from, to), max(from, to) };

	return table_get(port_pairs, key);
}

/* Two different packets can look alike, and must not set the clock. */
static void vote(struct delays *delays, s64 delay)
{
	if (!delays->votes)
		delays->floor = delay;
	if (distance(delay, delays->floor) > LONGEST_TRIP) {
		delays->votes--;
		return;
	}
	delays->floor = min(delays->floor, delay);
	delays->votes++;
}

void delays_add(struct delays *delays, u64 sent, u64 arrived)
{
	u64 drift = time_before(sent, delays->recent_time) >> DRIFT_SHIFT;
	s64 delay = arrived - sent;

	if (!delays->count++) {
		delays->least = delay;
		delays->most = delay;
		delays->recent = delay;
	}
	delays->least = min(delays->least, delay);
	delays->most = max(delays->most, delay);
	delays->recent = min(sum(delays->recent, drift), delay);
	delays->recent_time = sent;
	vote(delays, delay);
}

struct period port_pair_arrival(struct port_pair *port_pair, u32 from, u32 to,
				struct period sent)
{
	const struct delays *forth = port_pair_way(port_pair, from, to);
	const struct delays *back = port_pair_way(port_pair, to, from);
	s64 soonest = sum(forth->least, negated(LONGEST_TRIP / 8));
	s64 latest = forth->most;

	/* Nothing arrives before it leaves, which packets coming back date. */
	if (back->count) {
		s64 offset = negated(back->least);

		soonest = forth->count ? min(offset, forth->least) : offset;
		soonest = sum(soonest, negated(10 * ERF_MILLISECOND));
		latest = forth->count ? max(offset, latest) : offset;
	}
	return (struct period){ sent.from + soonest,
				sent.to + latest + LONGEST_TRIP };
}

static struct edge link_edge(const struct port_pair *port_pair)
{
	const struct delays *up = &port_pair->ways[0],
			    *down = &port_pair->ways[1];
	struct edge edge = { ONE_WAY, port_pair->entry.key.a,
			     port_pair->entry.key.b };
	s64 most = up->floor, least = negated(down->floor);

	edge.offset = up->count ? most : least;
	if (up->count && down->count) {
		edge.basis = BOTH_WAYS;
		edge.error = distance(most, least) / 2;
		edge.offset = sum(min(most, least), edge.error);
	}
	return edge;
}

/* Join a port to the nearest before it of the same host. */
static bool host_edge(const struct coverages *coverages, u32 to,
		      struct edge *edge)
{
	const struct coverage *coverage = coverages->at[to];

	for (u32 from = to; from--;) {
		const struct coverage *other = coverages->at[from];

		if (port_node(other->port) != port_node(coverage->port))
			continue;
		*edge = (struct edge){ SAME_HOST, from, to };
		if (other->file == coverage->file)
			edge->basis = SAME_FILE;
		return true;
	}
	return false;
}

static int best_first(const void *a, const void *b)
{
	const struct edge *x = a, *y = b;

	if (x->basis != y->basis)
		return x->basis > y->basis ? 1 : -1;
	return (x->error > y->error) - (x->error < y->error);
}

/* Put the group with the higher reference under the other's. */
static void join(struct clock *clocks, u32 count, const struct edge *edge)
{
	bool up = clocks[edge->from].reference < clocks[edge->to].reference;
	const struct clock kept = clocks[up ? edge->from : edge->to];
	const struct clock moved = clocks[up ? edge->to : edge->from];
	s64 shift = up ? edge->offset : negated(edge->offset);

	if (kept.reference == moved.reference)
		return;
	shift = sum(shift, sum(kept.offset, negated(moved.offset)));
	for (struct clock *clock = clocks; clock < clocks + count; clock++) {
		if (clock->reference != moved.reference)
			continue;
		clock->reference = kept.reference;
		clock->offset = sum(clock->offset, shift);
		clock->error += kept.error + edge->error + moved.error;
		clock->one_way |= kept.one_way || moved.one_way ||
				  edge->basis == ONE_WAY;
	}
}

struct clock *clocks_solve(const struct table *port_pairs,
			   const struct coverages *coverages)
{
	u32 count = coverages->count, nr_edges = 0;
	struct clock *clocks = xzalloc((count + 1) * sizeof(*clocks));
	struct edge *edges = xreallocarray(NULL, port_pairs->count + count + 1,
					   sizeof(*edges));

	for (u32 i = 0; i < count; i++) {
		clocks[i].reference = i;
		nr_edges += host_edge(coverages, i, &edges[nr_edges]);
	}
	for (u32 i = 0; i < port_pairs->count; i++) {
		const struct port_pair *port_pair = table_at(port_pairs, i);
		u64 packets =
			port_pair->ways[0].count + port_pair->ways[1].count;

		clocks[port_pair->entry.key.a].packets += packets;
		clocks[port_pair->entry.key.b].packets += packets;
		edges[nr_edges++] = link_edge(port_pair);
	}
	qsort(edges, nr_edges, sizeof(*edges), best_first);
	for (u32 i = 0; i < nr_edges; i++)
		join(clocks, count, &edges[i]);
	free(edges);
	return clocks;
}
