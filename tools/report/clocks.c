// SPDX-License-Identifier: GPL-2.0
/*
 * A packet's delay, as two clocks see it, is its time on the way plus their
 * offset. The quickest packet each way therefore bounds the offset from one
 * side, as in NTP. Queues and polling only lengthen a delay, and do no harm.
 * Bounds for parts of the capture that do not overlap prove a step or a drift.
 */
#include <stdlib.h>

#include "base/alloc.h"
#include "report/clocks.h"

#define MAX_LINKS BIT(16)
#define DRIFT_SHIFT 13 /* clocks part by up to 122 parts in a million */
#define LONGEST_TRIP ERF_SECOND
#define SLEW_SHIFT 10 /* and NTP moves each by up to 500 */
#define FIRST_WINDOW_SHIFT 24 /* about 4 ms */

/* Two ports whose clocks can be compared. The best edges are used first. */
struct edge {
	enum { SAME_FILE, BOTH_WAYS, SAME_HOST, ONE_WAY } basis;
	u32 from;
	u32 to;
	s64 offset; /* of @to from @from */
	u64 error;
	struct clock_course course; /* of @to against @from */
};

/* What one window says of the offset. */
struct estimate {
	s64 offset;
	u64 error;
	u32 window;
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

struct port_pair *port_pairs_find(const struct table *port_pairs, u32 from,
				  u32 to)
{
	const struct table_key key = { min(from, to), max(from, to) };

	return table_find(port_pairs, key);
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

static void delays_add(struct delays *delays, u64 sent, u64 arrived)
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
	delays->slower = distance(delay, delays->recent) > LONGEST_TRIP / 2 ?
				 delays->slower + 1 :
				 0;
	if (delays->slower > 2)
		delays->recent = delay;
	vote(delays, delay);
}

static void window_add(struct port_pair *p, bool way, u32 window, s64 delay)
{
	if (!(p->used[way] & BIT(window)) || delay < p->windows[way][window])
		p->windows[way][window] = delay;
	p->used[way] |= BIT(window);
}

static void widen_windows(struct port_pair *p)
{
	for (int way = 0; way < 2; way++) {
		u32 used = p->used[way];

		p->used[way] = 0;
		for (u32 i = 0; i < CLOCK_WINDOWS; i++)
			if (used & BIT(i))
				window_add(p, way, i / 2, p->windows[way][i]);
	}
	p->shift++;
}

void port_pair_add(struct port_pair *p, u32 from, u32 to, u64 sent, u64 arrived)
{
	bool way = from > to;
	u64 time = way ? arrived : sent, since;

	if (unlikely(!p->shift)) {
		p->start = time;
		p->shift = FIRST_WINDOW_SHIFT;
	}
	since = time_before(time, p->start);
	while (unlikely(since >> p->shift >= CLOCK_WINDOWS))
		widen_windows(p);
	window_add(p, way, since >> p->shift, arrived - sent);
	delays_add(&p->ways[way], sent, arrived);
}

static struct period arrival(struct port_pair *port_pair, u32 from, u32 to,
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

/* Clocks that no packet compares are taken to be right, more or less. */
struct period port_pairs_arrival(const struct table *port_pairs, u32 from,
				 u32 to, struct period sent)
{
	struct port_pair *port_pair = port_pairs_find(port_pairs, from, to);

	if (port_pair)
		return arrival(port_pair, from, to, sent);
	return (struct period){ time_before(sent.from, LONGEST_TRIP / 8),
				time_after(sent.to, LONGEST_TRIP) };
}

/* False if the window lacks a way, or contradicts itself: it has a step in it. */
static bool estimate_of(const struct port_pair *p, u32 window,
			struct estimate *e)
{
	s64 most = p->windows[0][window],
	    least = negated(p->windows[1][window]);
	bool both = p->ways[0].count && p->ways[1].count;

	if (!((both ? p->used[0] & p->used[1] : p->used[0] | p->used[1]) &
	      BIT(window)))
		return false;
	*e = (struct estimate){ p->ways[0].count ? most : least,
				LONGEST_TRIP / 4, window };
	if (!both)
		return true;
	e->error = distance(most, least) / 2;
	e->offset = sum(min(most, least), e->error);
	return most >= least || e->error <= BIT_ULL(p->shift - SLEW_SHIFT);
}

static struct period span_of(const struct port_pair *p, u32 first, u32 last)
{
	return (struct period){ p->start + ((u64)first << p->shift),
				p->start + ((u64)(last + 1) << p->shift) };
}

static bool add_step(struct clock_course *course, const struct port_pair *p,
		     const struct estimate *before,
		     const struct estimate *after)
{
	struct period when = span_of(p, before->window, after->window);
	u64 slewed = (when.to - when.from) >> SLEW_SHIFT;

	if (distance(before->offset, after->offset) <=
	    before->error + after->error + slewed + ERF_MILLISECOND)
		return false;
	if (course->nr_steps < ARRAY_SIZE(course->steps))
		course->steps[course->nr_steps++] = (struct clock_step){
			sum(after->offset, negated(before->offset)), when
		};
	return true;
}

/* The drift is taken from the longest stretch that has no step. */
static void add_drift(struct clock_course *course, const struct port_pair *p,
		      const struct estimate *first, const struct estimate *last,
		      u32 *longest)
{
	u32 windows = last->window - first->window;

	if (windows <= *longest ||
	    distance(first->offset, last->offset) <=
		    4 * (first->error + last->error) + ERF_MILLISECOND / 100)
		return;
	*longest = windows;
	course->drift = (double)sum(last->offset, negated(first->offset)) /
			(double)((u64)windows << p->shift);
}

static void follow(struct edge *edge, const struct port_pair *p)
{
	struct estimate first, since, last, next;
	u32 i = 0, longest = 0;

	while (!estimate_of(p, i, &first))
		if (++i == CLOCK_WINDOWS)
			return;
	since = first;
	last = first;
	while (++i < CLOCK_WINDOWS) {
		if (!estimate_of(p, i, &next))
			continue;
		if (add_step(&edge->course, p, &last, &next)) {
			add_drift(&edge->course, p, &since, &last, &longest);
			since = next;
		}
		last = next;
	}
	add_drift(&edge->course, p, &since, &last, &longest);
	if (!edge->course.nr_steps)
		return;
	edge->offset = first.offset;
	edge->error = edge->basis == BOTH_WAYS ? first.error : 0;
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
	follow(&edge, port_pair);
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

/* Give the edge's course to one of its ports: to @edge->to if @up. */
static void set_course(struct clock *clocks, const struct edge *edge, bool up)
{
	struct clock_course *course =
		&clocks[up ? edge->to : edge->from].course;

	if (!edge->course.nr_steps && !edge->course.drift)
		return;
	*course = edge->course;
	course->against = up ? edge->from : edge->to;
	if (up)
		return;
	course->drift = -course->drift;
	for (u32 i = 0; i < course->nr_steps; i++)
		course->steps[i].size = negated(course->steps[i].size);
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
	set_course(clocks, edge, up);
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
