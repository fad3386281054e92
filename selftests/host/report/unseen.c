// SPDX-License-Identifier: GPL-2.0
/* Inbound packets that wait in a receive queue as an interval ends count once. */
#include <stdio.h>

#include "watch/interval.h"

#define LEN 4096

/* Of 100 packets, all cross in the first interval, and @seen come in each. */
static const struct {
	const char *name;
	const char *filter;
	u64 lost;
	int last;
	u64 seen[3];
	u64 unseen[3];
} cases[] = {
	{ "the last interval waits for none", NULL, 10, 0, { 90 }, { 10 } },
	{ "packets that wait", NULL, 0, 2, { 60, 40 }, {} },
	{ "and some never come", NULL, 0, 2, { 60, 30 }, { 0, 10 } },
	{ "under a filter that keeps them", "in", 0, 2, { 60, 40 }, {} },
	{ "under a filter that drops some", "in", 0, 2, { 60, 30 }, { 0, 10 } },
	{ "beside a loss", NULL, 10, 2, { 60, 30 }, { 0, 10 } },
};

static bool run(size_t nr)
{
	static struct results results;
	struct crossed crossed = { { 0, 100 }, { 0, 100 * LEN } };
	const struct port port = { .filter = cases[nr].filter };
	struct coverage coverage = { .port = &port,
				     .announced = true,
				     .hinted = cases[nr].lost };
	struct coverage *ports = &coverage;
	struct interval interval = {};
	const struct volume *unseen = &interval.overview.unseen[1];
	bool good = true;

	results.coverages = (struct coverages){ .at = &ports, .count = 1 };
	for (int i = 0; i <= cases[nr].last; i++) {
		u64 seen = cases[nr].seen[i];

		results.traffic.total[1] = (struct volume){ seen, seen * LEN };
		crossed.final = i == cases[nr].last;
		interval_read(&interval, &results, (struct period){ i, i + 1 },
			      &crossed);
		good &= unseen->packets == cases[nr].unseen[i] &&
			unseen->bytes == cases[nr].unseen[i] * LEN;
	}
	interval_free(&interval);
	return good;
}

int main(void)
{
	bool failed = false;

	printf("TAP version 13\n1..%zu\n", ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bool good = run(i);

		printf("%sok %zu %s\n", good ? "" : "not ", i + 1,
		       cases[i].name);
		failed |= !good;
	}
	return failed;
}
