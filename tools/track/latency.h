/* SPDX-License-Identifier: GPL-2.0 */
/* How long requests took to be answered. The figures can be read at any time. */
#ifndef TRACK_LATENCY_H
#define TRACK_LATENCY_H

#include "track/exchanges.h"
#include "track/histogram.h"

/* From under 10 microseconds to over a second. */
#define LATENCY_DECADES 7

/**
 * struct latency - of one operation; times are in nanoseconds
 * @entry: in the table
 * @protocol: its protocol
 * @operation: its number there
 * @served: timed where the request arrived, and so without the fabric
 * @times: of the answers
 * @worst_frame_ref: the slowest one's request
 * @decades: a coarse histogram
 */
struct latency {
	struct table_entry entry;
	const struct protocol *protocol;
	u32 operation;
	bool served;
	struct histogram times;
	u64 worst_frame_ref;
	u64 decades[LATENCY_DECADES];
};

struct latencies {
	struct table table;
	u64 left_out; /* answers for which the table had no row */
	struct latency **sorted; /* slowest first */
};

void latencies_init(struct latencies *all);
void latencies_free(struct latencies *all);

/* Count an exchange that has just been answered. */
void latencies_add(struct latencies *all, const struct exchange *exchange);

/* Served, and as many were timed where they were asked, which says more. */
bool latency_is_echo(const struct latencies *all,
		     const struct latency *latency);
void latencies_sort(struct latencies *all);

#endif /* TRACK_LATENCY_H */
