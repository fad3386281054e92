// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/alloc.h"
#include "track/histogram.h"

#define STEP_BITS 5
#define STEPS (1U << STEP_BITS) /* to each doubling */

struct histogram_step {
	u64 count;
	u64 slowest;
};

static u32 step_of(u64 ns)
{
	int shift = max(63 - __builtin_clzll(ns | 1) - STEP_BITS, 0);
	u32 step = (shift << STEP_BITS) + (ns >> shift);

	return min(step, HISTOGRAM_DOUBLINGS * STEPS - 1);
}

/* @count times, all in the step of @ns, which is the slowest of them. */
static void add_times(struct histogram *h, u64 ns, u64 count)
{
	u32 index = step_of(ns);
	struct histogram_step **doubling = &h->doublings[index / STEPS], *step;

	if (unlikely(!*doubling))
		*doubling = xzalloc(STEPS * sizeof(**doubling));
	step = *doubling + index % STEPS;
	step->count += count;
	step->slowest = max(step->slowest, ns);
	h->count += count;
	h->worst = max(h->worst, ns);
}

void histogram_add(struct histogram *h, u64 ns)
{
	add_times(h, ns, 1);
}

void histogram_merge(struct histogram *sum, const struct histogram *more)
{
	for (u32 i = 0; i < HISTOGRAM_DOUBLINGS; i++) {
		const struct histogram_step *steps = more->doublings[i];

		for (u32 step = 0; steps && step < STEPS; step++)
			if (steps[step].count)
				add_times(sum, steps[step].slowest,
					  steps[step].count);
	}
}

u64 histogram_within(const struct histogram *h, u64 ns)
{
	u64 count = 0;

	if (h->worst <= ns)
		return h->count;
	for (u32 i = 0; i <= step_of(ns) / STEPS; i++) {
		const struct histogram_step *steps = h->doublings[i];

		for (u32 step = 0; steps && step < STEPS; step++)
			count += steps[step].slowest <= ns ? steps[step].count :
							     0;
	}
	return count;
}

void histogram_free(struct histogram *h)
{
	for (u32 i = 0; i < HISTOGRAM_DOUBLINGS; i++)
		free(h->doublings[i]);
}

u64 histogram_percentile(const struct histogram *h, unsigned int percent)
{
	u64 seen = 0;

	for (u32 i = 0; i < HISTOGRAM_DOUBLINGS; i++) {
		const struct histogram_step *steps = h->doublings[i];

		for (u32 step = 0; steps && step < STEPS; step++) {
			seen += steps[step].count;
			if (seen * 100 >= h->count * percent)
				return steps[step].slowest;
		}
	}
	return h->worst;
}
