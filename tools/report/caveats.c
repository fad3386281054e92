// SPDX-License-Identifier: GPL-2.0
/* What keeps a report with no findings from being an all-clear. */
#include "report/results.h"

static const struct {
	const char *name;
	const char *words;
} caveats[NR_CAVEATS] = {
	[CAVEAT_NO_PACKETS] = { "no-packets", "there are no packets" },
	[CAVEAT_UNREAD] = { "unread-file", "a file could not be read whole" },
	[CAVEAT_LOSS] = { "capture-loss", "the capture lost packets" },
	[CAVEAT_UNKNOWN_LOSS] = { "unknown-loss",
				  "the capture's loss is unknown" },
	[CAVEAT_GAP] = { "missing-packets", "packets may be missing" },
	[CAVEAT_FILTER] = { "filter", "the capture was filtered" },
};

const char *caveat_name(enum caveat caveat)
{
	return caveats[caveat].name;
}

const char *caveat_words(enum caveat caveat)
{
	return caveats[caveat].words;
}

static u32 port_caveats(const struct coverage *coverage)
{
	u32 found = 0;

	if (coverage_lost(coverage))
		found |= BIT(CAVEAT_LOSS);
	if (!counts_complete(&coverage->counts))
		found |= BIT(CAVEAT_UNKNOWN_LOSS);
	else if (coverage->counts.gap.to || coverage->port->stripped)
		found |= BIT(CAVEAT_GAP);
	if (coverage_is_filtered(coverage))
		found |= BIT(CAVEAT_FILTER);
	return found;
}

u32 results_caveats(const struct results *results)
{
	u32 found = 0;

	if (!results_packets(results))
		found |= BIT(CAVEAT_NO_PACKETS);
	if (results->unread)
		found |= BIT(CAVEAT_UNREAD);
	for (unsigned int i = 0; i < results->coverages.count; i++)
		if (results->coverages.at[i]->announced)
			found |= port_caveats(results->coverages.at[i]);
	return found;
}

bool results_loss_is_exact(const struct results *results)
{
	const struct coverages *all = &results->coverages;

	for (unsigned int i = 0; i < all->count; i++)
		if (all->at[i]->announced &&
		    !coverage_loss_is_exact(all->at[i]))
			return false;
	return all->count && !results->unread;
}
