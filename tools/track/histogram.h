/* SPDX-License-Identifier: GPL-2.0 */
/* Times in nanoseconds, for their percentiles. All zeros is an empty one. */
#ifndef TRACK_HISTOGRAM_H
#define TRACK_HISTOGRAM_H

#include <opasnc/base.h>

#define HISTOGRAM_DOUBLINGS 40

/**
 * struct histogram - it takes memory only for the doublings that it meets
 * @count: how many times
 * @worst: the longest
 * @doublings: the steps of each
 */
struct histogram {
	u64 count;
	u64 worst;
	struct histogram_step *doublings[HISTOGRAM_DOUBLINGS];
};

void histogram_add(struct histogram *h, u64 ns);
void histogram_merge(struct histogram *sum, const struct histogram *more);
void histogram_free(struct histogram *h);

/* How many took no longer than @ns, less any that were within 3% of it. */
u64 histogram_within(const struct histogram *h, u64 ns);

/* One of the times, and at most 3% high. */
u64 histogram_percentile(const struct histogram *h, unsigned int percent);

#endif /* TRACK_HISTOGRAM_H */
