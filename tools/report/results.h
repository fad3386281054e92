/* SPDX-License-Identifier: GPL-2.0 */
/* All that a report says, and the two ways of saying it. */
#ifndef REPORT_RESULTS_H
#define REPORT_RESULTS_H

#include "report/askers.h"
#include "report/clocks.h"
#include "report/jobs.h"
#include "report/outages.h"
#include "report/sweeps.h"
#include "report/traffic.h"
#include "track/latency.h"
#include "track/operations.h"

struct results {
	struct coverages coverages;
	struct findings findings;
	struct traffic traffic;
	struct jobs jobs;
	struct latencies latencies;
	struct askers askers;
	struct sweeps *sweeps;
	struct outages *outages;
	struct operations operations;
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
u32 results_caveats(const struct results *results);
const char *caveat_name(enum caveat caveat);
const char *caveat_words(enum caveat caveat);

/* Is results_lost() all that was lost? */
bool results_loss_is_exact(const struct results *results);

void results_screen(struct text *out, const struct results *results);

/* The member "findings", or the whole object. */
void results_json_findings(struct text *out, const struct results *results);
void results_json(struct text *out, const struct results *results);

/* The members "packets" and "bytes". */
void json_volume(struct text *out, struct volume volume);

/* By the captures themselves. */
static inline u64 results_lost(const struct results *results)
{
	u64 lost = 0;

	for (unsigned int i = 0; i < results->coverages.count; i++)
		lost += coverage_lost(results->coverages.at[i]);
	return lost;
}

static inline u64 results_packets(const struct results *results)
{
	const struct volume *total = results->traffic.total;

	return total[0].packets + total[1].packets;
}

static inline double results_loss_percent(const struct results *results)
{
	double lost = (double)results_lost(results);

	return 100 * lost / (lost + (double)results_packets(results));
}

#endif /* REPORT_RESULTS_H */
