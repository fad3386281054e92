/* SPDX-License-Identifier: GPL-2.0 */
/* All that a report says, and the two ways of saying it. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "clocks.h"
#include "latency.h"
#include "traffic.h"

struct summary {
	struct vantages vantages;
	struct findings findings;
	struct traffic traffic;
	struct latencies latencies;
	struct clock *clocks; /* by port index */
};

void summary_screen(struct text *out, const struct summary *summary);
void summary_json(struct text *out, const struct summary *summary);

/* By the captures themselves. */
static inline u64 summary_lost(const struct summary *summary)
{
	u64 lost = 0;

	for (unsigned int i = 0; i < summary->vantages.count; i++)
		lost += vantage_lost(summary->vantages.at[i]);
	return lost;
}

static inline u64 summary_packets(const struct summary *summary)
{
	const struct volume *total = summary->traffic.total;

	return total[0].packets + total[1].packets;
}

#endif /* REPORT_SUMMARY_H */
