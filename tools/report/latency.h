/* SPDX-License-Identifier: GPL-2.0 */
/* How long management requests took to be answered. */
#ifndef REPORT_LATENCY_H
#define REPORT_LATENCY_H

#include "base/table.h"

#define LATENCY_STEP_BITS 5 /* 32 steps to each doubling: within 3% */
#define LATENCY_STEPS (40 << LATENCY_STEP_BITS)

/* From under 10 microseconds to over a second. */
#define LATENCY_DECADES 7

/**
 * struct latency - of one class and attribute; times are in nanoseconds
 * @entry: in the table
 * @class: the management class
 * @attribute: the attribute
 * @served: timed where the request arrived, and so without the fabric
 * @count: answers
 * @worst: the slowest
 * @worst_place: its request
 * @decades: a histogram
 * @steps: a finer one, with the slowest answer of each step
 */
struct latency {
	struct table_entry entry;
	u8 class;
	u16 attribute;
	bool served;
	u64 count;
	u64 worst;
	u64 worst_place;
	u64 decades[LATENCY_DECADES];
	struct {
		u64 count;
		u64 slowest;
	} steps[LATENCY_STEPS];
};

struct latencies {
	struct table table;
	u64 left_out; /* answers for which the table had no row */
	struct latency **sorted; /* slowest first */
};

void latencies_init(struct latencies *all);
void latencies_free(struct latencies *all);

/* NULL if there is no room, which is counted. */
struct latency *latency_of(struct latencies *all, u8 class, u16 attribute,
			   bool served);
void latency_add(struct latency *latency, u64 ns, u64 place);
u64 latency_percentile(const struct latency *latency, unsigned int percent);

/* Served, and as many were timed where they were asked, which says more. */
bool latency_is_echo(const struct latencies *all,
		     const struct latency *latency);
void latencies_sort(struct latencies *all);

#endif /* REPORT_LATENCY_H */
