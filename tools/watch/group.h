/* SPDX-License-Identifier: GPL-2.0 */
/* Adding rows together, and putting them in order. */
#ifndef WATCH_GROUP_H
#define WATCH_GROUP_H

#include "watch/interval.h"

enum grouping {
	BY_ALL, /* service, job and peer */
	BY_JOB,
	BY_PEER,
	BY_SERVICE,
	BY_CONNECTION,
	NR_GROUPINGS
};

enum order {
	ORDER_TRAFFIC,
	ORDER_IN,
	ORDER_OUT,
	ORDER_OPERATIONS,
	ORDER_LATENCY,
	ORDER_NAME,
	NR_ORDERS
};

/* Make @groups of the interval's rows, busiest first, and work out each p99. */
void rows_group(struct rows *groups, const struct interval *interval,
		enum grouping grouping);
void rows_sort(struct rows *rows, enum order order);

/* One row that stands for all from the @first on. */
struct row rows_rest(const struct rows *rows, u32 first);

#endif /* WATCH_GROUP_H */
