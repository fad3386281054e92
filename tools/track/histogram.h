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
void histogram_free(struct histogram *h);

/* One of the times, and at most 3% high. */
u64 histogram_percentile(const struct histogram *h, unsigned int percent);

#endif /* TRACK_HISTOGRAM_H */
