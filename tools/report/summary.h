/* SPDX-License-Identifier: GPL-2.0 */
/* All that a report says, and the two ways of saying it. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/clocks.h"
#include "report/traffic.h"
#include "track/latency.h"

struct summary {
	struct vantages vantages;
	struct findings findings;
	struct traffic traffic;
	struct latencies latencies;
	struct clock *clocks; /* by port index */
	u32 unread; /* files that could not be read to their end */
};

/* Why a fault may have gone unseen. */
enum caveat {
	CAVEAT_NO_PACKETS,
	CAVEAT_UNREAD,
	CAVEAT_LOSS,
	CAVEAT_UNKNOWN_LOSS,
	CAVEAT_GAP,
	CAVEAT_FILTER,
	NR_CAVEATS
};

/* A bit for each that applies. */
u32 summary_caveats(const struct summary *summary);
const char *caveat_name(enum caveat caveat);
const char *caveat_words(enum caveat caveat);

/* Is summary_lost() all that was lost? */
bool summary_loss_is_exact(const struct summary *summary);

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

static inline double summary_loss_percent(const struct summary *summary)
{
	double lost = (double)summary_lost(summary);

	return 100 * lost / (lost + (double)summary_packets(summary));
}

#endif /* REPORT_SUMMARY_H */
